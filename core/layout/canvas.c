#include "core/layout/canvas.h"

#include "core/layout/anchored.h"
#include "core/layout/text.h"

struct point turned_size(const struct item *item)
{
    struct homography turn = homography_rotation(item->layer->rotate);
    double cosine = fabs(turn.m[0][0]), sine = fabs(turn.m[1][0]), scale = item->context->scale;
    double width = item->space.size[ACROSS] * scale, height = item->space.size[DOWN] * scale;
    return (struct point){ceil(width * cosine + height * sine - 1e-6),
                          ceil(width * sine + height * cosine - 1e-6)};
}

static bool waits_for_canvas(const struct layer *layer, struct length side, double canvas_side)
{
    return isnan(canvas_side) &&
           (side.unit == UNIT_PERCENT || (side.unit == UNIT_ABSENT && fills_parent(layer)));
}

/* What a group's content needs is rounded up, since a text in it would wrap for want of a fraction. */
static void take_whole_pixels(struct item *item)
{
    double scale = item->context->scale;
    for (int axis = ACROSS; axis <= DOWN; axis++) {
        double pixels = item->space.size[axis] * scale;
        bool from_content = item->layer->kind == LAYER_GROUP && isnan(item->bounds[axis].wanted);
        if (item->layer->kind != LAYER_TEXT)
            item->space.size[axis] = (from_content ? ceil(pixels - 1e-6) : whole_side(pixels)) / scale;
    }
}

/* Overhanging letters and accents become margins, along each side that nobody has given a length. */
static void make_room_for_ink(struct item *item, const double canvas[2])
{
    struct rect ink = text_ink(item);
    double scale = item->context->scale, starts[] = {ink.left, ink.top}, ends[] = {ink.right, ink.bottom};
    double past[2][2] = {0}, most = 0;
    for (int axis = ACROSS; axis <= DOWN && !rect_is_empty(ink); axis++) {
        const struct bounds *bounds = &item->bounds[axis];
        double content_start = floor(bounds->inset[0] * scale + 0.5);
        past[axis][0] = fmax(-(content_start + starts[axis]), 0);
        past[axis][1] = fmax(content_start + ends[axis] - whole_side(item->space.size[axis] * scale), 0);
        most = fmax(most, fmax(past[axis][0], past[axis][1]));
    }
    /* Turned or flipped, the ink may come to lie on any side. */
    bool moves = item->layer->rotate != 0 || item->layer->flip;
    for (int axis = ACROSS; axis <= DOWN; axis++) {
        struct bounds *bounds = &item->bounds[axis];
        for (int end = 0; end < 2 && isnan(canvas[axis]) && isnan(bounds->wanted); end++)
            bounds->margin[end] =
                fmax(bounds->margin[end], (moves ? ceil(most * M_SQRT2) : past[axis][end]) / scale);
    }
}

static struct point size_holding_corners(struct item *item, const double canvas[2])
{
    struct point size = {1, 1};
    for (int i = 0; i < 4; i++) {
        const struct length *point = item->layer->corners.points[i];
        if ((point[0].unit == UNIT_PERCENT && isnan(canvas[ACROSS])) ||
            (point[1].unit == UNIT_PERCENT && isnan(canvas[DOWN])))
            item_refuse(item, "corners", "Corners in percent need a canvas with a width and height.");
        size = (struct point){fmax(size.x, ceil(point[0].value * item->context->scale)),
                              fmax(size.y, ceil(point[1].value * item->context->scale))};
    }
    return size;
}

static struct point size_holding(struct item *item, const double canvas[2])
{
    const struct layer *layer = item->layer;
    struct layout_context *context = item->context;
    if (waits_for_canvas(layer, layer->sizing.width, canvas[ACROSS]) ||
        waits_for_canvas(layer, layer->sizing.height, canvas[DOWN]))
        item_refuse(item, NULL,
                    "The canvas takes its size from the first layer, which here takes its size from "
                    "the canvas; give one of them a width and height in pixels.");
    size_anchored(item, canvas[ACROSS], canvas[DOWN]);
    take_whole_pixels(item);
    if (context->failed ||
        !item_check(item, limits_admit_size(context->request->limits, "The layer",
                                            item->space.size[ACROSS] * context->scale,
                                            item->space.size[DOWN] * context->scale, context->error)))
        return (struct point){0};
    if (layer->corners.present)
        return size_holding_corners(item, canvas);
    if (layer->kind == LAYER_TEXT)
        make_room_for_ink(item, canvas);
    struct point size = turned_size(item);
    return (struct point){fmax(size.x + round(margins_of(&item->bounds[ACROSS]) * context->scale), 1),
                          fmax(size.y + round(margins_of(&item->bounds[DOWN]) * context->scale), 1)};
}

struct rect measure_canvas(struct layout_context *context, struct item *first)
{
    const struct canvas *canvas = &context->request->scene->canvas;
    double scale = context->scale;
    struct point size = {whole_side(canvas->width * scale), whole_side(canvas->height * scale)};
    if (first && canvas_follows_layer(canvas)) {
        struct point held = size_holding(
            first, (double[]){canvas->width ? size.x / scale : NAN, canvas->height ? size.y / scale : NAN});
        size = (struct point){canvas->width ? size.x : held.x, canvas->height ? size.y : held.y};
    }
    if (context->failed)
        return (struct rect){0};
    if (size.x == 0 || size.y == 0)
        fail(context->error, STATUS_BAD_SCENE,
             "Without a visible layer, the canvas needs a width and height.");
    else if (limits_admit_size(context->request->limits, "The canvas", size.x, size.y, context->error))
        return rect_at(0, 0, (int)size.x, (int)size.y);
    context->failed = true;
    fail_at(context->error, "/canvas", NULL);
    return (struct rect){0};
}
