#include "core/render/plan/finish.h"

#include "core/render/plan/stack.h"
#include "core/runtime/costs.h"

struct sharpener {
    struct node node;
    struct sharpening how;
};

static bool sharpen_rows(struct node *node, struct block *block, struct error *error)
{
    (void)error;
    for (int y = block->top; y < block->bottom; y++)
        ISA_CHOSEN(sharpen_kernels)
            ->sharpen(&((struct sharpener *)node)->how, &node->inputs->from->picture, &block->picture, y,
                      block->scratch);
    return true;
}

struct op op_sharpened(struct planner *planner, struct op op, double amount)
{
    static const struct node_type type = {.stage = STAGE_FILTER, .make = sharpen_rows};
    op = op_flattened(planner, op);
    if (op_is_empty(op) || !planner_charge(planner, rect_pixels(op.area), 0))
        return (struct op){0};
    struct rect from = rect_moved(op.area, -op.picture.left, -op.picture.top);
    struct node *node = planner_add_node(planner, sizeof(struct sharpener), &type,
                                         picture_shaped(PIXELS_FLOAT, rect_width(from), rect_height(from)),
                                         rect_pixels(from) * COST_SHARPENED_PIXEL);
    if (!node)
        return (struct op){0};
    ((struct sharpener *)node)->how = (struct sharpening){from, op.picture.texels, (float)amount};
    node->block_rows = block_rows_for(node, 1);
    node->scratch_nbytes = sharpen_scratch_nbytes(rect_width(from));
    struct sweep rows = {from.top - SHARPEN_REACH, 1, from.top, from.bottom,
                         MIN(2 * SHARPEN_REACH + 1, rect_height(from))};
    planner_connect(planner, node, op.picture.node, rows, 0, rect_height(from));
    return op_of_node(node, op.area.left, op.area.top, TEXELS_AS_STORED, op.opaque);
}

struct op op_filtered(struct planner *planner, struct op op, const struct colour_filters *filters)
{
    struct colour_matrices *matrices = PLANNER_NEW(planner, struct colour_matrices);
    if (!matrices)
        return (struct op){0};
    *matrices = colour_matrices_of(filters);
    enum adjustment_kind kind = planner->scene->canvas.linear ? ADJUST_FILTER_LINEAR : ADJUST_FILTER;
    return matrices->count ? op_adjusted(planner, op, (struct adjustment){kind, .matrices = matrices}) : op;
}
