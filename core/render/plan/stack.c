#include "core/render/plan/stack.h"

#include "core/render/run/walk.h"

/* Rough costs on one core, in nanoseconds. */
static const double NORMAL_PIXEL_NS = 0.15, OTHER_MODE_PIXEL_NS = 0.6, FETCHED_PIXEL_NS = 0.3,
                    LOOKED_UP_PIXEL_NS = 1, MIXED_SAMPLE_NS = 3, ADJUSTED_PIXEL_NS = 1, PACKED_PIXEL_NS = 0.4,
                    RUN_NS = 15, PASSED_OP_NS = 1;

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

static double adjusted_pixel_ns(struct adjustment how)
{
    static const double SWAP_NS = 0.3, URP_ACES_NS = 4;
    if (how.kind == ADJUST_TONE && how.tonemap == TONEMAP_URP_ACES)
        return URP_ACES_NS;
    bool swaps = how.kind == ADJUST_SWAP_STRAIGHT || how.kind == ADJUST_SWAP_PREMULTIPLIED;
    return ADJUSTED_PIXEL_NS + (swaps ? SWAP_NS * how.swaps->count : 0);
}

static double pixel_ns(const struct op *op)
{
    if (op->kind == OP_ADJUST)
        return adjusted_pixel_ns(op->adjust.how);
    double blending = op->blending.blend.mode == BLEND_NORMAL ? NORMAL_PIXEL_NS : OTHER_MODE_PIXEL_NS;
    if (op->kind != OP_PICTURE)
        return blending + FETCHED_PIXEL_NS;
    const struct warp *warp = op->picture.warp;
    if (!warp)
        return blending + (op->picture.texels & TEXELS_LINEARISED ? FETCHED_PIXEL_NS : 0);
    return blending +
           (warp_mixes(warp) ? MIXED_SAMPLE_NS * warp->samples * warp->samples : LOOKED_UP_PIXEL_NS);
}

static double estimate_ns(struct ops ops, struct rect clip)
{
    double ns = 0, spans_across = 1 + (double)rect_width(clip) / SPAN_PIXELS;
    for (int i = 0; i < ops.count; i++) {
        const struct op *op = &ops.items[i];
        struct rect area = rect_overlap(op->area, clip);
        ns += rect_pixels(area) * pixel_ns(op) + rect_height(area) * (RUN_NS + spans_across * PASSED_OP_NS);
        if (op->kind == OP_GROUP || op->kind == OP_FADE)
            ns += estimate_ns(op->inner.ops, area) + estimate_ns(op->inner.coverage, area);
    }
    return ns;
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
    double ns = estimate_ns(ops, op.area) + rect_pixels(op.area) * PACKED_PIXEL_NS;
    struct picture picture = picture_shaped(format, rect_width(op.area), rect_height(op.area));
    struct stack *stack =
        (struct stack *)planner_add_node(planner, sizeof *stack, &stack_type, picture, ns * 1e-9);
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
    return estimate_ns(ops, area) >
           1.5 * (rect_pixels(area) * (NORMAL_PIXEL_NS + FETCHED_PIXEL_NS) + rect_height(area) * RUN_NS);
}
