#include "core/render/plan/stack.h"

#include "core/render/run/walk.h"
#include "core/runtime/costs.h"

struct stack {
    struct node node;
    struct ops ops;
    struct rect area;
    struct packing packing;
};

static bool make_rows(struct node *node, struct block *block, struct error *error)
{
    (void)error;
    const struct stack *stack = (const struct stack *)node;
    walk_block(stack->ops, stack->area, stack->packing, block);
    return true;
}

static const struct node_type stack_type = {.stage = STAGE_BLEND, .make = make_rows};

static double adjusted_pixel_seconds(struct adjustment how)
{
    if (how.kind == ADJUST_TONE && how.tonemap == TONEMAP_URP_ACES)
        return COST_URP_ACES_PIXEL;
    bool swaps = how.kind == ADJUST_SWAP_STRAIGHT || how.kind == ADJUST_SWAP_PREMULTIPLIED;
    return COST_ADJUSTED_PIXEL + (swaps ? COST_SWAPPED_COLOUR * how.swaps->count : 0);
}

static double pixel_seconds(const struct op *op)
{
    if (op->kind == OP_ADJUST)
        return adjusted_pixel_seconds(op->adjust.how);
    double blending = op->blending.blend.mode == BLEND_NORMAL ? COST_NORMAL_PIXEL : COST_OTHER_MODE_PIXEL;
    if (op->kind != OP_PICTURE)
        return blending + COST_FETCHED_PIXEL;
    const struct warp *warp = op->picture.warp;
    if (!warp)
        return blending + (op->picture.texels & TEXELS_LINEARISED ? COST_FETCHED_PIXEL : 0);
    return blending +
           (warp_mixes(warp) ? COST_MIXED_SAMPLE * warp->samples * warp->samples : COST_LOOKED_UP_PIXEL);
}

static double estimate_seconds(struct ops ops, struct rect clip)
{
    double seconds = 0, spans_across = 1 + (double)rect_width(clip) / SPAN_PIXELS;
    for (int i = 0; i < ops.count; i++) {
        const struct op *op = &ops.items[i];
        struct rect area = rect_overlap(op->area, clip);
        seconds += rect_pixels(area) * pixel_seconds(op) +
                   rect_height(area) * (COST_RUN + spans_across * COST_PASSED_OP);
        if (op->kind == OP_PAINT)
            seconds += rect_height(area) * paint_row_seconds(op->paint, rect_width(area));
        if (op->kind == OP_GROUP || op->kind == OP_FADE)
            seconds += estimate_seconds(op->inner.ops, area) + estimate_seconds(op->inner.coverage, area);
    }
    return seconds;
}

static void connect_inputs(struct planner *planner, struct stack *stack, struct ops ops, struct rect clip)
{
    for (int i = 0; i < ops.count; i++) {
        const struct op *op = &ops.items[i];
        struct rect area = rect_overlap(op->area, clip);
        int top = area.top - stack->area.top, bottom = area.bottom - stack->area.top;
        if (rect_is_empty(area))
            continue;
        if (op->kind == OP_PICTURE) {
            struct node *from = op->picture.node;
            struct sweep sweep = op->picture.warp ? sweep_of_all(from)
                                                  : sweep_in_step(from, stack->area.top - op->picture.top);
            planner_connect(planner, &stack->node, from, sweep, top, bottom);
        } else if (op->kind == OP_ADJUST && op->adjust.unless_translucent) {
            struct node *from = op->adjust.unless_translucent;
            planner_connect(planner, &stack->node, from, sweep_of_all(from), top, bottom);
        } else if (op->kind == OP_GROUP || op->kind == OP_FADE) {
            connect_inputs(planner, stack, op->inner.ops, area);
            connect_inputs(planner, stack, op->inner.coverage, area);
        }
    }
}

struct node *stack_node(struct planner *planner, struct op op, enum pixel_format format,
                        struct packing packing)
{
    struct ops ops = ops_of(planner, op);
    double seconds = estimate_seconds(ops, op.area) + rect_pixels(op.area) * COST_PACKED_PIXEL;
    struct picture picture = picture_shaped(format, rect_width(op.area), rect_height(op.area));
    struct stack *stack =
        (struct stack *)planner_add_node(planner, sizeof *stack, &stack_type, picture, seconds);
    if (!stack)
        return NULL;
    stack->ops = ops;
    stack->area = op.area;
    stack->packing = packing;
    stack->node.block_rows = block_rows_for(&stack->node, 1);
    stack->node.scratch_nbytes = walk_scratch_nbytes(ops);
    connect_inputs(planner, stack, ops, op.area);
    return planner->failed ? NULL : &stack->node;
}

struct op op_flattened(struct planner *planner, struct op op)
{
    if (op_is_empty(op) || (op.kind == OP_PICTURE && !op.picture.warp && op_is_plain(&op)))
        return op;
    if (!planner_charge(planner, rect_pixels(op.area), 0))
        return (struct op){0};
    bool opaque = op.opaque && op_is_plain(&op);
    return op_of_node(stack_node(planner, op, PIXELS_FLOAT, (struct packing){0}), op.area.left, op.area.top,
                      TEXELS_AS_STORED, opaque);
}

bool flattening_pays(struct ops ops, struct rect area)
{
    return estimate_seconds(ops, area) > 1.5 * (rect_pixels(area) * (COST_NORMAL_PIXEL + COST_FETCHED_PIXEL) +
                                                rect_height(area) * COST_RUN);
}
