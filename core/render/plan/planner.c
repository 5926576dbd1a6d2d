#include "core/render/plan/planner.h"

#include <stdarg.h>
#include <stdio.h>

/* Long enough to dwarf the cost of handing a block out, short enough to share work evenly. */
static const double BLOCK_SECONDS = 150e-6;

struct holding {
    void *object;
    void (*release)(void *object);
    struct holding *next;
};

bool planner_check(struct planner *planner, bool succeeded)
{
    planner->failed |= !succeeded;
    return !planner->failed;
}

void *planner_allocate(struct planner *planner, size_t nbytes)
{
    if (planner->failed)
        return NULL;
    void *memory = arena_allocate(&planner->arena, nbytes);
    planner_check(planner, memory || fail_memory(planner->error));
    return memory;
}

bool planner_refuse(struct planner *planner, const char *key, const char *format, ...)
{
    if (planner->failed)
        return false;
    char detail[sizeof planner->error->detail], pointer[sizeof planner->error->pointer];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);

    fail(planner->error, STATUS_BAD_SCENE, "%s", detail);
    if (key && planner->layer->pointer) {
        snprintf(pointer, sizeof pointer, "%s/%s", planner->layer->pointer, key);
        fail_at(planner->error, pointer, planner->layer->name);
    }
    return planner_check(planner, false);
}

bool planner_admit_size(struct planner *planner, const char *what, double width, double height)
{
    const struct render_limits *limits = &planner->renderer->limits;
    if (planner->failed)
        return false;
    if (MAX(width, height) > limits->max_side)
        return planner_check(planner, fail_limit(planner->error, "max-side",
                                                 "%s is %.0f by %.0f pixels; no side may pass %d.", what,
                                                 width, height, limits->max_side));
    if (width * height > (double)limits->max_pixels)
        return planner_check(planner, fail_limit(planner->error, "max-pixels",
                                                 "%s is %.0f by %.0f pixels; it may have %.0f in all.", what,
                                                 width, height, (double)limits->max_pixels));
    return true;
}

bool planner_charge(struct planner *planner, double pixels, double seconds)
{
    const struct render_limits *limits = &planner->renderer->limits;
    if (planner->failed)
        return false;
    planner->pixels += pixels;
    planner->seconds += seconds;
    if (planner->pixels > (double)limits->max_total_pixels)
        return planner_check(
            planner, fail_limit(planner->error, "max-total-pixels",
                                "The images and intermediate pictures pass %.0f pixels together; use fewer "
                                "or smaller ones.",
                                (double)limits->max_total_pixels));
    if (planner->seconds > limits->max_work_seconds)
        return planner_check(planner, fail_limit(planner->error, "max-work",
                                                 "The scene would take more than %g seconds of work; use "
                                                 "fewer or smaller layers.",
                                                 limits->max_work_seconds));
    return true;
}

bool planner_hold(struct planner *planner, void *object, void (*release)(void *object))
{
    struct holding *holding = PLANNER_NEW(planner, struct holding);
    if (!holding) {
        release(object);
        return false;
    }
    *holding = (struct holding){object, release, planner->holdings};
    planner->holdings = holding;
    return true;
}

struct node *planner_add_node(struct planner *planner, size_t nbytes, const struct node_type *type,
                              struct picture picture, double seconds)
{
    planner_charge(planner, 0, seconds);
    struct node *node = planner_allocate(planner, nbytes);
    if (!node)
        return NULL;
    *node = (struct node){.type = type,
                          .picture = picture,
                          .block_rows = picture.height,
                          .seconds = seconds,
                          .older = planner->graph.root};
    return planner->graph.root = node;
}

int block_rows_for(const struct node *node, int step)
{
    double by_size = (double)BLOCK_NBYTES / MAX(node->picture.stride, 1);
    double by_time = node->type->serial ? by_size : node->picture.height * BLOCK_SECONDS / node->seconds;
    return ROUND_UP((int)MAX(MIN(by_size, by_time), 1), step);
}

bool planner_connect(struct planner *planner, struct node *reader, struct node *from, struct sweep sweep,
                     int top, int bottom)
{
    struct input *input = PLANNER_NEW(planner, struct input);
    if (!input)
        return false;
    *input = (struct input){from, sweep, top, bottom, reader->inputs};
    reader->inputs = input;
    return true;
}

struct sweep sweep_in_step(const struct node *from, int offset)
{
    return (struct sweep){.origin = offset, .step = 1, .high = from->picture.height, .reach = 1};
}

struct sweep sweep_of_all(const struct node *from)
{
    return (struct sweep){.high = from->picture.height, .reach = from->picture.height};
}

void planner_free(struct planner *planner)
{
    for (const struct holding *holding = planner->holdings; holding; holding = holding->next)
        holding->release(holding->object);
    arena_free(&planner->arena);
}
