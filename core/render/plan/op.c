#include "core/render/plan/op.h"

#include <string.h>

static struct op plain_op(enum op_kind kind, struct rect area, bool opaque)
{
    return (struct op){.kind = kind, .area = area, .blending.gain = {1, 1, 1, 1}, .opaque = opaque};
}

struct op op_of_node(struct node *node, int left, int top, enum texels texels, bool opaque)
{
    if (!node)
        return (struct op){0};
    struct op op =
        plain_op(OP_PICTURE, rect_at(left, top, node->picture.width, node->picture.height), opaque);
    op.picture.node = node;
    op.picture.texels = opaque ? texels & ~TEXELS_TIMES_ALPHA : texels;
    op.picture.left = left;
    op.picture.top = top;
    return op;
}

struct op op_of_paint(struct planner *planner, const struct paint *paint, struct rect area)
{
    if (!paint && !planner->failed)
        planner_check(planner, fail_memory(planner->error));
    if (!paint || planner->failed)
        return (struct op){0};
    struct op op = plain_op(OP_PAINT, area, paint->opaque);
    op.paint = paint;
    return op;
}

struct op op_of_fill(struct planner *planner, const struct fill *fill, struct rect box)
{
    return op_of_paint(planner, paint_of_fill(&planner->arena, fill, box, planner->scene->canvas.linear),
                       box);
}

struct op op_of_colour(struct planner *planner, struct colour colour, struct rect area)
{
    return op_of_fill(planner, &(struct fill){.colour = colour}, area);
}

static bool keeps_opaque(const struct blend *blend)
{
    const struct blend_term *alpha = &blend->alpha;
    if (blend->mode != BLEND_EQUATION)
        return blend_modes[blend->mode].traits & KEEPS_OPAQUE;
    return alpha->operation == OPERATION_ADD &&
           (alpha->dst == FACTOR_ONE ||
            (alpha->src == FACTOR_ONE && alpha->dst == FACTOR_ONE_MINUS_SRC_ALPHA));
}

/* Whether all of `area` is sure to be opaque afterwards, whatever the pictures hold. */
static bool leave_opaque(struct ops ops, struct rect area, bool opaque)
{
    for (int i = 0; i < ops.count; i++) {
        const struct op *op = &ops.items[i];
        enum blend_mode mode = op->blending.blend.mode;
        if (op->kind == OP_FADE)
            opaque = opaque && leave_opaque(op->inner.ops, area, true);
        else if (op->kind == OP_ADJUST)
            opaque = opaque && op->adjust.how.kind != ADJUST_LUMINANCE_TO_ALPHA;
        else if (op->opaque && op->blending.gain[3] == 1 && rect_holds(op->area, area) &&
                 (mode == BLEND_NORMAL || mode == BLEND_DESTINATION_OVER))
            opaque = true;
        else
            opaque = opaque && keeps_opaque(&op->blending.blend);
    }
    return opaque;
}

struct op op_of_group(struct ops ops)
{
    if (ops.count == 0)
        return (struct op){0};
    if (ops.count == 1 && op_is_plain(ops.items))
        return ops.items[0];
    struct rect area = {0};
    for (int i = 0; i < ops.count; i++)
        area = rect_around(area, ops.items[i].area);
    struct op op = plain_op(OP_GROUP, area, leave_opaque(ops, area, false));
    op.inner.ops = ops;
    return op;
}

struct op op_of_pair(struct planner *planner, struct op below, struct op above)
{
    struct ops ops = ops_of(planner, below);
    ops_append(planner, &ops, above);
    return op_of_group(ops);
}

static struct op op_of_fade(struct ops ops, struct ops coverage, float amount, struct rect area)
{
    struct op op = plain_op(OP_FADE, rect_overlap(area, op_of_group(ops).area), false);
    op.inner.ops = ops;
    op.inner.coverage = coverage;
    op.inner.amount = amount;
    return op;
}

bool op_blends_normally(const struct op *op)
{
    return op->kind != OP_FADE && op->kind != OP_ADJUST && op->blending.blend.mode == BLEND_NORMAL;
}

bool op_is_plain(const struct op *op)
{
    const float *gain = op->blending.gain;
    return op_blends_normally(op) && gain[0] == 1 && gain[1] == 1 && gain[2] == 1 && gain[3] == 1;
}

struct op op_clipped(struct op op, struct rect clip)
{
    op.area = rect_overlap(op.area, clip);
    return op;
}

struct op op_blending_by(struct op op, enum blend_mode mode)
{
    op.blending.blend.mode = mode;
    return op;
}

struct op op_padded(struct planner *planner, struct op op, struct rect area)
{
    if (rect_holds(op.area, area))
        return op;
    struct op padded = plain_op(OP_GROUP, area, false);
    padded.inner.ops = ops_of(planner, op);
    return padded;
}

struct op op_of_adjustment(struct adjustment how, struct rect area)
{
    struct op op = plain_op(OP_ADJUST, area, false);
    op.adjust.how = how;
    return op;
}

struct op op_adjusted(struct planner *planner, struct op op, struct adjustment how)
{
    return op_of_pair(planner, op, op_of_adjustment(how, op.area));
}

static void push(struct planner *planner, struct ops *ops, struct op op)
{
    if (op_is_empty(op))
        return;
    if (ops->count == ops->capacity) {
        int capacity = MAX(2, 2 * ops->count);
        struct op *items = planner_allocate(planner, capacity * sizeof *items);
        if (!items)
            return;
        ops->items = ops->count ? memcpy(items, ops->items, ops->count * sizeof *items) : items;
        ops->capacity = capacity;
    }
    ops->items[ops->count++] = op;
}

static void push_members(struct planner *planner, struct ops *ops, struct op op)
{
    if (op.kind != OP_GROUP || !op_is_plain(&op)) {
        push(planner, ops, op);
        return;
    }
    for (int i = 0; i < op.inner.ops.count; i++)
        push(planner, ops, op_clipped(op.inner.ops.items[i], op.area));
}

void ops_append(struct planner *planner, struct ops *ops, struct op op)
{
    bool associative = true;
    for (int i = 0; op.kind == OP_GROUP && i < op.inner.ops.count; i++)
        associative &= op_blends_normally(&op.inner.ops.items[i]);
    (associative ? push_members : push)(planner, ops, op);
}

struct ops ops_of(struct planner *planner, struct op op)
{
    struct ops ops = {0};
    push_members(planner, &ops, op);
    return ops;
}

void ops_append_faded(struct planner *planner, struct ops *ops, struct ops drawn, struct op coverage,
                      float amount)
{
    if (coverage.opaque && amount == 1) {
        for (int i = 0; i < drawn.count; i++)
            ops_append(planner, ops, op_clipped(drawn.items[i], coverage.area));
        return;
    }
    struct ops partial = coverage.opaque ? (struct ops){0} : ops_of(planner, coverage);
    ops_append(planner, ops, op_of_fade(drawn, partial, amount, coverage.area));
}
