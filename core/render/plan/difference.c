#include "core/render/plan/difference.h"

#include "core/render/plan/layer.h"
#include "core/render/plan/stack.h"
#include "core/runtime/costs.h"

/* Above the rounding of floats, and below one 16-bit code or one 8-bit code at the faintest alpha. */
static const float LEAST_DIFFERENCE = 4e-6f;

struct comparison {
    struct node node;
    atomic_ullong *changed_pixels;
};

static uint8_t difference_at(const float *a, const float *b, size_t plane)
{
    float most = 0;
    for (size_t i = 0; i < 4 * plane; i += plane)
        most = MAX(most, fabsf(a[i] - b[i]));
    return most < LEAST_DIFFERENCE ? 0 : (uint8_t)CLAMP(most * 255 + 0.5f, 1, 255);
}

static bool compare_rows(struct node *node, struct block *block, struct error *error)
{
    (void)error;
    const struct picture *first = &node->inputs->from->picture, *second = &node->inputs->next->from->picture;
    size_t plane = first->stride / 4 / sizeof(float), changed = 0;
    for (int y = block->top; y < block->bottom; y++) {
        const float *a = (const float *)picture_row(first, y), *b = (const float *)picture_row(second, y);
        uint32_t *to = (uint32_t *)picture_row(&block->picture, y);
        for (int x = 0; x < first->width; x++) {
            uint32_t grey = difference_at(a + x, b + x, plane);
            to[x] = 0xff000000U | grey * 0x010101;
            changed += grey > 0;
        }
    }
    *((struct comparison *)node)->changed_pixels += changed;
    return true;
}

struct op op_of_difference(struct planner *planner, const struct layout *layout)
{
    static const struct node_type type = {.stage = STAGE_BLEND, .make = compare_rows};
    const struct box *boxes = layout->stack.boxes;
    struct rect area = rect_around(boxes[0].outer, boxes[1].outer);
    planner_admit_size(planner, "The difference", area.right, area.bottom);
    planner_charge(planner, rect_pixels(area), 0);
    struct node *sides[2];
    for (int i = 0; i < 2; i++) {
        struct op alone =
            op_of_canvas(planner, &(struct layout){.canvas = area, .stack = {&boxes[i], 1}}, area);
        sides[i] = stack_node(planner, alone, PIXELS_FLOAT, (struct packing){0});
    }
    struct node *node = planner_add_node(planner, sizeof(struct comparison), &type,
                                         picture_shaped(PIXELS_RGBA8, area.right, area.bottom),
                                         rect_pixels(area) * COST_COMPARED_PIXEL);
    if (!node)
        return (struct op){0};
    ((struct comparison *)node)->changed_pixels = &planner->graph.changed_pixels;
    node->block_rows = block_rows_for(node, 1);
    for (int i = 0; i < 2; i++)
        planner_connect(planner, node, sides[i], sweep_in_step(sides[i], 0), 0, area.bottom);
    return op_of_node(node, 0, 0, TEXELS_AS_STORED, true);
}
