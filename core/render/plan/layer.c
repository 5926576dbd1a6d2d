#include "core/render/plan/layer.h"

#include "core/render/plan/content.h"
#include "core/render/plan/held.h"
#include "core/render/plan/looks.h"
#include "core/render/plan/transform.h"

static const struct colour WHITE = {1, 1, 1, 1};

/* Such a mode is given colour that is not multiplied by alpha. */
static bool wants_straight_colour(const struct blend *blend)
{
    return blend->mode == BLEND_OPAQUE ||
           (blend->mode == BLEND_EQUATION && blend->fragment == FRAGMENT_STRAIGHT);
}

static struct ops ops_of_members(struct planner *planner, const struct box *box, struct rect visible)
{
    const struct layer *layer = box->layer;
    struct viewport viewport = {layer->flow.layout == LAYOUT_NONE ? box->content : box->inner,
                                layer_clips(layer) ? rect_overlap(box->inner, visible) : visible};
    struct ops members = {0};
    add_layers(planner, box->group, viewport, &members);
    return is_decorated(layer) ? ops_decorated(planner, box, members, visible) : members;
}

/* All that is in the layer's box: the first step of every layer. */
static struct op op_of_box(struct planner *planner, const struct pose *pose, bool raw)
{
    const struct box *box = pose->box;
    struct rect needed = rect_is_empty(pose->clip) ? pose->clip : looks_reach_into(box, pose->needed);
    if (box->layer->kind == LAYER_GROUP)
        return op_of_group(ops_of_members(planner, box, needed));
    struct op op = op_of_content(planner, box, needed, raw);
    bool padding_is_rounded = layer_has_radius(box->layer) && !rect_holds(box->content, box->outer);
    if (!is_decorated(box->layer) && !padding_is_rounded)
        return op;
    return op_of_group(ops_decorated(planner, box, ops_of(planner, op), needed));
}

static struct op with_blending(const struct planner *planner, const struct layer *layer, struct op op,
                               float opacity)
{
    struct colour tint = colour_for_blending(layer->tint, planner->scene->canvas.linear);
    float colour = layer->intensity * opacity * (wants_straight_colour(&layer->blend) ? 1 : tint.a);
    op.blending = (struct blending){
        layer->blend,
        {tint.r * colour, tint.g * colour, tint.b * colour, tint.a * layer->occlusion * opacity},
        planner->scene->canvas.hdr};
    return op;
}

bool is_drawn_plainly(const struct layer *layer)
{
    const struct colour *tint = &layer->tint;
    return !is_decorated(layer) && !has_looks(layer, ALL_LOOKS) && !is_posed(layer) &&
           layer->blend.mode == BLEND_NORMAL && layer->opacity == 1 && layer->occlusion == 1 &&
           layer->intensity == 1 && tint->r * tint->g * tint->b * tint->a == 1;
}

static void add_pass_through(struct planner *planner, const struct pose *pose, struct ops *ops)
{
    const struct box *box = pose->box;
    struct rect visible = layer_clips(box->layer) ? rect_overlap(box->outer, pose->clip) : pose->clip;
    struct op coverage = op_with_looks(planner, pose, op_of_colour(planner, WHITE, visible), ALL_LOOKS);
    ops_append_faded(planner, ops, ops_of_members(planner, box, visible), coverage, box->layer->opacity);
}

struct rect painted_area(const struct box *box)
{
    if (box->layer->kind != LAYER_TEXT)
        return box->outer;
    return rect_around(box->outer, rect_moved(box->text.extent.ink, box->content.left, box->content.top));
}

/* For the modes that act even where the source is clear: soft edges, mask and opacity fade the result. */
static void add_replacing(struct planner *planner, const struct pose *pose, struct ops *ops)
{
    const struct layer *layer = pose->box->layer;
    bool straight = wants_straight_colour(&layer->blend), copies = layer->blend.mode == BLEND_COPY;
    bool spreads = has_looks(layer, LOOK_SPREAD);
    bool raw = straight && layer->kind == LAYER_IMAGE && !has_looks(layer, LOOK_SPREAD | LOOK_COLOUR) &&
               !is_decorated(layer);
    enum look_kind of_source = spreads ? ALL_LOOKS : LOOK_PIXELS | LOOK_COLOUR | (copies ? LOOK_MASK : 0);

    struct rect painted = rect_overlap(looks_reach_from(pose->box, painted_area(pose->box)), pose->needed);
    struct op op = op_with_looks(planner, pose, op_of_box(planner, pose, raw), of_source);
    struct op coverage =
        op_with_looks(planner, pose, op_of_colour(planner, WHITE, painted), ALL_LOOKS & ~of_source);
    op = op_posed(planner, op_padded(planner, op_clipped(op, painted), painted), pose, false);
    if (straight && !raw)
        op = op_adjusted(planner, op, (struct adjustment){.kind = ADJUST_UNPREMULTIPLY});

    /* The Porter-Duff operators take opacity as part of the source. */
    bool fades = !copies && layer->blend.mode != BLEND_CLEAR;
    struct ops drawn = {0};
    ops_append(planner, &drawn, with_blending(planner, layer, op, fades ? 1 : layer->opacity));
    ops_append_faded(planner, ops, drawn, op_posed(planner, coverage, pose, true),
                     fades ? layer->opacity : 1);
}

static void clear_around(struct planner *planner, struct rect kept, struct rect all, struct ops *ops)
{
    struct rect sides[4];
    rect_sides_around(kept, all, sides);
    for (int i = 0; i < COUNT_OF(sides); i++)
        ops_append(planner, ops, op_blending_by(op_of_colour(planner, WHITE, sides[i]), BLEND_CLEAR));
}

/*
 * An op that is made of several ends where its visible pixels do. Turning would give that edge the treatment
 * of an outline, and so make the picture depend on what is visible. A clear margin keeps it from being one.
 */
static struct op op_with_clear_margin(struct planner *planner, const struct box *box, struct op op)
{
    const struct layer *layer = box->layer;
    bool is_picture = layer->kind == LAYER_IMAGE || layer->kind == LAYER_FILL;
    if (is_picture && !layer->shadow.present && !is_decorated(layer))
        return op;
    struct rect area = rect_grown(op.area, SAMPLING_MARGIN);
    if (layer->kind != LAYER_TEXT && layer_clips(layer))
        area = rect_overlap(area, looks_reach_from(box, box->outer));
    return op_padded(planner, op_clipped(op, area), area);
}

struct op op_of_unposed(struct planner *planner, const struct pose *pose)
{
    return op_with_looks(planner, pose, op_of_box(planner, pose, false), ALL_LOOKS);
}

static struct op held_or_unposed(struct planner *planner, const struct pose *pose)
{
    const struct held_box *held = planner->held ? &planner->held->boxes[pose->box->index] : NULL;
    struct rect outer = pose->box->outer;
    if (!held || op_is_empty(held->picture) || rect_width(held->outer) != rect_width(outer) ||
        rect_height(held->outer) != rect_height(outer))
        return op_of_unposed(planner, pose);
    struct homography move = homography_move(outer.left - held->outer.left, outer.top - held->outer.top);
    return op_clipped(op_transformed(planner, held->picture, move, true), pose->needed);
}

bool is_blended_as_picture(const struct layer *layer)
{
    return layer->isolate && blend_modes[layer->blend.mode].traits & (SKIPS_CLEAR | CLEARS_OUTSIDE);
}

static void add_blended(struct planner *planner, const struct pose *pose, struct ops *ops)
{
    const struct layer *layer = pose->box->layer;
    struct op op = held_or_unposed(planner, pose);
    if (pose->kind == POSE_TURNED)
        op = op_with_clear_margin(planner, pose->box, op);
    op = op_posed(planner, op, pose, true);
    ops_append(planner, ops, with_blending(planner, layer, op, layer->opacity));
    if (blend_modes[layer->blend.mode].traits & CLEARS_OUTSIDE)
        clear_around(planner, op.area, pose->clip, ops);
}

static void add_layer(struct planner *planner, const struct box *box, struct viewport viewport,
                      struct ops *ops)
{
    const struct layer *layer = box->layer;
    struct pose pose;
    if (layer->now.waiting || !planner_check(planner, deadline_check(planner->deadline, planner->error)) ||
        !pose_of(planner, box, viewport, &pose))
        return;
    if (layer->kind == LAYER_GROUP && !layer->isolate)
        add_pass_through(planner, &pose, ops);
    else if (is_blended_as_picture(layer))
        add_blended(planner, &pose, ops);
    else
        add_replacing(planner, &pose, ops);
}

/* False if the box is not part of such a run. */
static bool add_held_run(struct planner *planner, const struct box *box, struct rect visible, struct ops *ops)
{
    const struct held_box *held = planner->held ? &planner->held->boxes[box->index] : NULL;
    for (int i = 0; held && i < held->run.count; i++)
        ops_append(planner, ops, op_clipped(held->run.items[i], visible));
    return held && held->is_in_run;
}

void add_layers(struct planner *planner, struct box_list list, struct viewport viewport, struct ops *ops)
{
    for (int i = 0; i < list.count && !planner->failed; i++) {
        if (!add_held_run(planner, &list.boxes[i], viewport.visible, ops))
            add_layer(planner, &list.boxes[i], viewport, ops);
        if (planner->failed)
            fail_at(planner->error, list.boxes[i].layer->pointer, list.boxes[i].layer->name);
    }
}

void add_background(struct planner *planner, struct rect area, struct ops *ops)
{
    struct colour background = planner->scene->canvas.background;
    if (background.a > 0)
        ops_append(planner, ops, op_of_colour(planner, background, area));
}

struct op op_of_canvas(struct planner *planner, const struct layout *layout, struct rect window)
{
    struct ops ops = {0};
    if (!planner->held || !planner->held->boxes[layout->stack.boxes->index].is_in_run)
        add_background(planner, window, &ops);
    add_layers(planner, layout->stack, (struct viewport){layout->canvas, window}, &ops);
    return op_padded(planner, op_of_group(ops), window);
}
