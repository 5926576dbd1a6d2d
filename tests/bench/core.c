/* Times the blend core beside pixman: eight translucent 1920x1080 layers onto nothing, as 8-bit pixels. */
#include <limits.h>
#include <pixman.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/render/plan/stack.h"
#include "core/render/run/schedule.h"
#include "core/runtime/buffer.h"

enum { WIDTH = 1920, HEIGHT = 1080, LAYERS = 8, ROUNDS = 15 };

static const struct contest {
    enum blend_mode mode;
    pixman_op_t op;
} contests[] = {
    {BLEND_NORMAL, PIXMAN_OP_OVER},
    {BLEND_MULTIPLY, PIXMAN_OP_MULTIPLY},
    {BLEND_SOFT_LIGHT, PIXMAN_OP_SOFT_LIGHT},
};

static struct picture layers[LAYERS], target;

static void require(bool condition)
{
    if (!condition) {
        fputs("The benchmark could not be set up.\n", stderr);
        exit(EXIT_FAILURE);
    }
}

/* Premultiplied noise, which is what pixman takes; no pixel is clear or opaque, so none can be skipped. */
static struct picture noise(unsigned seed)
{
    struct picture picture = picture_shaped(PIXELS_RGBA8, WIDTH, HEIGHT);
    uint8_t *bytes = buffer_acquire(picture_nbytes(&picture));
    require(bytes);
    for (size_t i = 0; i < picture_nbytes(&picture); i += 4) {
        int alpha = 16 + rand_r(&seed) % 224;
        for (int c = 0; c < 4; c++)
            bytes[i + c] = (uint8_t)(c == 3 ? alpha : rand_r(&seed) % alpha);
    }
    picture.pixels = bytes;
    return picture;
}

static pixman_image_t *for_pixman(const struct picture *picture)
{
    return pixman_image_create_bits(PIXMAN_a8r8g8b8, WIDTH, HEIGHT, (uint32_t *)picture->pixels,
                                    (int)picture->stride);
}

static double time_pixman(pixman_op_t op)
{
    pixman_image_t *result = for_pixman(&target);
    double started = seconds_now();
    for (int i = 0; i < LAYERS; i++) {
        pixman_image_t *layer = for_pixman(&layers[i]);
        pixman_image_composite32(i ? op : PIXMAN_OP_SRC, layer, NULL, result, 0, 0, 0, 0, 0, 0, WIDTH,
                                 HEIGHT);
        pixman_image_unref(layer);
    }
    double seconds = seconds_now() - started;
    pixman_image_unref(result);
    return seconds;
}

static void plan_stack(struct planner *planner, enum blend_mode mode)
{
    static const struct node_type ready_made = {.stage = STAGE_DECODE};
    struct ops ops = {0};
    for (int i = 0; i < LAYERS; i++) {
        struct node *node = planner_add_node(planner, sizeof *node, &ready_made, layers[i], 0);
        require(node);
        node->cached = true;
        struct op op = op_of_node(node, 0, 0, TEXELS_AS_STORED, false);
        ops_append(planner, &ops, op_blending_by(op, i ? mode : BLEND_NORMAL));
    }
    struct node *stack =
        stack_node(planner, op_of_group(ops), PIXELS_RGBA8, (struct packing){.alpha = OUTPUT_PREMULTIPLIED});
    require(stack);
    stack->needed = true;
    stack->picture = target;
}

static double time_blendd(enum blend_mode mode, struct pool *pool)
{
    struct renderer renderer = {.limits = {UINT16_MAX, UINT64_MAX, UINT64_MAX, INFINITY, INT_MAX, SIZE_MAX}};
    struct deadline never = {0};
    struct error error;
    struct account account = {.limits = &renderer.limits};
    struct planner planner = {
        .renderer = &renderer, .account = &account, .scene = &default_scene, .error = &error};
    double started = seconds_now(), stage_seconds[STAGE_COUNT] = {0};

    plan_stack(&planner, mode);
    struct graph *graph = &planner.graph;
    graph->workers = schedule_workers(graph, pool);
    graph->scratch_nbytes = graph->root->scratch_nbytes;
    graph->scratch = buffer_acquire(graph->scratch_nbytes * graph->workers);
    require(graph->scratch && schedule_run(graph, pool, &never, stage_seconds, &error));
    buffer_release(graph->scratch);
    planner_free(&planner);
    return seconds_now() - started;
}

/* The floor that memory sets: one word of each cache line, in the order that blending reads them. */
static double time_reading(void)
{
    double started = seconds_now();
    for (int y = 0; y < HEIGHT; y++)
        for (int i = 0; i < LAYERS; i++)
            for (int x = 0; x < WIDTH; x += 16)
                (void)((volatile uint32_t *)picture_row(&layers[i], y))[x];
    return seconds_now() - started;
}

static void run_contest(const struct contest *contest, struct pool *pool)
{
    double pixman = INFINITY, reading = INFINITY, alone[ISA_COUNT], together = INFINITY;
    enum isa best = isa_chosen();
    for (int round = 0; round < ROUNDS; round++) {
        pixman = round < ROUNDS / 3 ? fmin(pixman, time_pixman(contest->op)) : pixman;
        reading = fmin(reading, time_reading());
        for (enum isa isa = 0; isa <= best; isa++) {
            isa_choose(isa);
            alone[isa] = fmin(round ? alone[isa] : INFINITY, time_blendd(contest->mode, NULL));
        }
        together = fmin(together, time_blendd(contest->mode, pool));
    }
    printf("| %s | %.2f ms |", blend_modes[contest->mode].names[0], pixman * 1e3);
    for (enum isa isa = 0; isa <= best; isa++)
        printf(" %.1fx |", pixman / alone[isa]);
    printf(" %.1fx | %.2fx |\n", pixman / reading, alone[best] / together);
}

int main(void)
{
    struct pool *pool = pool_create(2);
    require(pool);
    for (int i = 0; i < LAYERS; i++)
        layers[i] = noise(i + 1);
    target = noise(0);

    printf("| Mode | pixman |");
    for (enum isa isa = 0; isa <= isa_chosen(); isa++)
        printf(" %s |", isa_names[isa]);
    printf(" Only reading | Two threads, against one |\n|---|---|---|---|");
    for (enum isa isa = 0; isa <= isa_chosen(); isa++)
        printf("---|");
    printf("\n");
    for (int i = 0; i < COUNT_OF(contests); i++)
        run_contest(&contests[i], pool);
    pool_free(pool);
    return 0;
}
