#include "core/render/plan/layer.h"

#include "core/render/plan/content.h"
#include "core/render/plan/looks.h"
#include "core/render/plan/pose.h"

static const struct colour WHITE = {1, 1, 1, 1};

/* A layer that has been measured and placed. */
struct placed_layer {
    const struct layer *layer;
    struct content content;
    struct pose pose;
};

static void add_layers(struct planner *planner, struct layer_list list, struct frame frame,
                       const struct layer *sizer, struct ops *ops);

static bool spreads(const struct layer *layer)
{
    return layer->blur > 0 || layer->shadow.present;
}

/* Such a mode is given colour that is not multiplied by alpha. */
static bool wants_straight_colour(const struct blend *blend)
{
    return blend->mode == BLEND_OPAQUE ||
           (blend->mode == BLEND_EQUATION && blend->fragment == FRAGMENT_STRAIGHT);
}

/* The layer's content in its box, flipped: the first steps of every layer. */
static struct op op_of_box(struct planner *planner, const struct placed_layer *placed, bool raw)
{
    const struct layer *layer = placed->layer;
    struct rect box = placed->pose.box;
    struct rect needed =
        rect_is_empty(placed->pose.clip) ? placed->pose.clip : spread_into(layer, placed->pose.needed);
    needed = flipped_area(layer, needed, box);
    if (layer->kind != LAYER_GROUP)
        return op_flipped(planner, op_of_content(planner, &placed->content, box, needed, raw), box);
    struct ops members = {0};
    add_layers(planner, layer->group, (struct frame){box, rect_overlap(box, needed)}, NULL, &members);
    return op_flipped(planner, op_of_group(members), box);
}

static struct op op_shaped(struct planner *planner, struct op op, struct rect box)
{
    return op_masked(planner, op_rounded(planner, op, box), box);
}

static struct op with_blending(const struct planner *planner, struct op op, float opacity)
{
    const struct layer *layer = planner->layer;
    struct colour tint = colour_for_blending(layer->tint, planner->scene->canvas.linear);
    float colour = layer->intensity * opacity * (wants_straight_colour(&layer->blend) ? 1 : tint.a);
    op.blending = (struct blending){
        layer->blend,
        {tint.r * colour, tint.g * colour, tint.b * colour, tint.a * layer->occlusion * opacity},
        planner->scene->canvas.hdr};
    return op;
}

/* `drawn` is kept as far as `coverage`, a plain op, is opaque. */
static void add_faded(struct planner *planner, struct ops drawn, struct op coverage, float amount,
                      struct ops *ops)
{
    if (coverage.opaque && amount == 1) {
        for (int i = 0; i < drawn.count; i++)
            ops_append(planner, ops, op_clipped(drawn.items[i], coverage.area));
        return;
    }
    struct ops partial = coverage.opaque ? (struct ops){0} : ops_of(planner, coverage);
    ops_append(planner, ops, op_of_fade(drawn, partial, amount, coverage.area));
}

static void add_pass_through(struct planner *planner, const struct placed_layer *placed, struct ops *ops)
{
    struct frame frame = {placed->pose.box, rect_overlap(placed->pose.box, placed->pose.clip)};
    struct ops members = {0};
    add_layers(planner, placed->layer->group, frame, NULL, &members);
    struct op coverage = op_shaped(planner, op_of_colour(planner, WHITE, frame.visible), frame.box);
    add_faded(planner, members, coverage, placed->layer->opacity, ops);
}

/* For the modes that act even where the source is clear: soft edges, mask and opacity fade the result. */
static void add_replacing(struct planner *planner, const struct placed_layer *placed, struct ops *ops)
{
    const struct layer *layer = placed->layer;
    const struct pose *pose = &placed->pose;
    bool straight = wants_straight_colour(&layer->blend), copies = layer->blend.mode == BLEND_COPY;
    bool raw = straight && layer->kind == LAYER_IMAGE && !spreads(layer);

    struct op op = op_of_box(planner, placed, raw);
    struct rect ink =
        flipped_area(layer, rect_moved(placed->content.extent.ink, pose->box.left, pose->box.top), pose->box);
    struct rect painted = rect_overlap(spread_from(layer, rect_around(pose->box, ink)), pose->needed);
    struct op coverage = op_of_colour(planner, WHITE, painted);
    if (spreads(layer)) {
        op = op_spread(planner, op_shaped(planner, op, pose->box), pose);
    } else if (copies) {
        op = op_masked(planner, op, pose->box);
        coverage = op_rounded(planner, coverage, pose->box);
    } else {
        coverage = op_shaped(planner, coverage, pose->box);
    }
    op = op_posed(planner, op_padded(planner, op_clipped(op, painted), painted), pose, false);
    if (straight && !raw)
        op = op_adjusted(planner, op, (struct adjustment){.kind = ADJUST_UNPREMULTIPLY});

    /* The Porter-Duff operators take opacity as part of the source. */
    bool fades = !copies && layer->blend.mode != BLEND_CLEAR;
    struct ops drawn = {0};
    ops_append(planner, &drawn, with_blending(planner, op, fades ? 1 : layer->opacity));
    add_faded(planner, drawn, op_posed(planner, coverage, pose, true), fades ? layer->opacity : 1, ops);
}

static void clear_around(struct planner *planner, struct rect kept, struct rect all, struct ops *ops)
{
    if (rect_is_empty(kept))
        kept = (struct rect){all.left, all.top, all.right, all.top};
    const struct rect sides[] = {{all.left, all.top, all.right, kept.top},
                                 {all.left, kept.top, kept.left, kept.bottom},
                                 {kept.right, kept.top, all.right, kept.bottom},
                                 {all.left, kept.bottom, all.right, all.bottom}};
    for (int i = 0; i < COUNT_OF(sides); i++)
        ops_append(planner, ops, op_blending_by(op_of_colour(planner, WHITE, sides[i]), BLEND_CLEAR));
}

/*
 * An op of text, of a group or with a shadow ends where its visible pixels do. Turning would give that edge
 * the treatment of an outline, and so make the picture depend on what is visible. A clear margin keeps it
 * from being one.
 */
static struct op op_with_clear_margin(struct planner *planner, const struct placed_layer *placed,
                                      struct op op)
{
    const struct layer *layer = placed->layer;
    if ((layer->kind == LAYER_IMAGE || layer->kind == LAYER_FILL) && !layer->shadow.present)
        return op;
    struct rect area = rect_grown(op.area, SAMPLING_MARGIN);
    if (layer->kind != LAYER_TEXT)
        area = rect_overlap(area, spread_from(layer, placed->pose.box));
    return op_padded(planner, op_clipped(op, area), area);
}

static void add_blended(struct planner *planner, const struct placed_layer *placed, struct ops *ops)
{
    const struct pose *pose = &placed->pose;
    struct op op = op_of_box(planner, placed, false);
    op = op_shaped(planner, op, pose->box);
    op = op_spread(planner, op, pose);
    if (pose->kind == POSE_TURNED)
        op = op_with_clear_margin(planner, placed, op);
    op = op_posed(planner, op, pose, true);
    ops_append(planner, ops, with_blending(planner, op, placed->layer->opacity));
    if (blend_modes[placed->layer->blend.mode].traits & CLEARS_OUTSIDE)
        clear_around(planner, op.area, pose->clip, ops);
}

static void add_layer(struct planner *planner, struct frame frame, bool sizes_canvas, struct ops *ops)
{
    struct placed_layer placed = {.layer = planner->layer};
    if (!planner_check(planner, deadline_check(planner->deadline, planner->error)) ||
        !measure_content(planner, rect_width(frame.box), rect_height(frame.box), &placed.content) ||
        !pose_of(planner, placed.content.width, placed.content.height, frame, sizes_canvas, &placed.pose))
        return;
    if (placed.layer->kind == LAYER_GROUP && !placed.layer->isolate)
        add_pass_through(planner, &placed, ops);
    else if (blend_modes[placed.layer->blend.mode].traits & (SKIPS_CLEAR | CLEARS_OUTSIDE))
        add_blended(planner, &placed, ops);
    else
        add_replacing(planner, &placed, ops);
}

/* `sizer` is the layer that the canvas took its size from, if it is in this list. */
static void add_layers(struct planner *planner, struct layer_list list, struct frame frame,
                       const struct layer *sizer, struct ops *ops)
{
    const struct layer *group = planner->layer;
    for (int i = 0; i < list.count && !planner->failed; i++) {
        const struct layer *layer = planner->layer = &list.layers[i];
        if (layer->visible)
            add_layer(planner, frame, layer == sizer, ops);
        if (planner->failed)
            fail_at(planner->error, layer->pointer, layer->name);
    }
    planner->layer = group;
}

static const struct layer *first_visible_layer(struct layer_list list)
{
    for (int i = 0; i < list.count; i++)
        if (list.layers[i].visible)
            return &list.layers[i];
    return NULL;
}

/* The size that just holds planner->layer. */
static struct point size_holding(struct planner *planner, const struct canvas *canvas)
{
    const struct layer *layer = planner->layer;
    struct content content;
    if (!measure_content(planner, canvas->width, canvas->height, &content))
        return (struct point){0};
    if (!layer->corners.present)
        return turned_size(layer->rotate, content.width, content.height);

    struct point size = {1, 1};
    for (int i = 0; i < 4; i++) {
        const struct length *point = layer->corners.points[i];
        if ((point[0].unit == UNIT_PERCENT && !canvas->width) ||
            (point[1].unit == UNIT_PERCENT && !canvas->height))
            planner_refuse(planner, "corners", "Corners in percent need a canvas with a width and height.");
        size = (struct point){MAX(size.x, ceil(point[0].value)), MAX(size.y, ceil(point[1].value))};
    }
    return size;
}

static struct rect measure_canvas(struct planner *planner, const struct layer *sizer)
{
    const struct canvas *canvas = &planner->scene->canvas;
    struct point size = {0};
    if (sizer) {
        planner->layer = sizer;
        size = size_holding(planner, canvas);
        if (planner->failed)
            fail_at(planner->error, sizer->pointer, sizer->name);
        planner->layer = NULL;
    }
    size = (struct point){canvas->width ? canvas->width : size.x, canvas->height ? canvas->height : size.y};
    if (size.x == 0 || size.y == 0)
        planner_refuse(planner, NULL, "Without a visible layer, the canvas needs a width and height.");
    if (planner_admit_size(planner, "The canvas", size.x, size.y))
        return rect_at(0, 0, (int)size.x, (int)size.y);
    fail_at(planner->error, "/canvas", NULL);
    return (struct rect){0};
}

struct op op_of_canvas(struct planner *planner, struct layer_list stack)
{
    const struct canvas *canvas = &planner->scene->canvas;
    const struct layer *sizer = canvas->width && canvas->height ? NULL : first_visible_layer(stack);
    struct rect area = measure_canvas(planner, sizer);
    struct ops ops = {0};
    if (canvas->background.a > 0)
        ops_append(planner, &ops, op_of_colour(planner, canvas->background, area));
    add_layers(planner, stack, (struct frame){area, area}, sizer, &ops);
    return op_padded(planner, op_of_group(ops), area);
}
