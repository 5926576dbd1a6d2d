#include "core/paint/paint.h"

#include <math.h>

/* Makes two stops at one place a hard edge. */
static const float SHORTEST_GRADIENT = 1e-20f;

static struct paint *new_paint(struct arena *arena, enum paint_kind kind, struct rect box, int stop_count)
{
    struct paint *paint = arena_allocate(arena, sizeof *paint + stop_count * sizeof *paint->stops);
    if (paint)
        *paint = (struct paint){.kind = kind, .box = box, .stop_count = stop_count};
    return paint;
}

static void set_stop(struct paint *paint, int i, struct stop given, bool linear)
{
    struct painted_stop *stop = &paint->stops[i];
    stop->at = paint->kind == PAINT_CHECKER ? i : given.at;
    if (i > 0)
        stop[-1].steepness = 1 / MAX(stop->at - stop[-1].at, SHORTEST_GRADIENT);
    colour_premultiply(colour_for_blending(given.colour, linear), stop->rgba);
    paint->opaque = (i == 0 || paint->opaque) && given.colour.a == 1;
}

/* As in CSS, the gradient's line is just long enough for two corners to get its ends. */
static void set_direction(struct paint *paint, double degrees)
{
    double x = sin(degrees * M_PI / 180), y = -cos(degrees * M_PI / 180);
    double length = fabs(x) * rect_width(paint->box) + fabs(y) * rect_height(paint->box);
    paint->x = (float)(x / length);
    paint->y = (float)(y / length);
}

const struct paint *paint_of_fill(struct arena *arena, const struct fill *fill, struct rect box, bool linear)
{
    static const enum paint_kind kinds[] = {[FILL_COLOUR] = PAINT_COLOUR,
                                            [FILL_LINEAR] = PAINT_LINEAR,
                                            [FILL_RADIAL] = PAINT_RADIAL,
                                            [FILL_CHECKER] = PAINT_CHECKER};
    bool plain = fill->kind == FILL_COLOUR;
    struct paint *paint = new_paint(arena, kinds[fill->kind], box, plain ? 1 : fill->stop_count);
    if (!paint)
        return NULL;
    for (int i = 0; i < paint->stop_count; i++)
        set_stop(paint, i, plain ? (struct stop){0, fill->colour} : fill->stops[i], linear);
    if (fill->kind == FILL_LINEAR) {
        set_direction(paint, fill->degrees);
    } else {
        paint->x = fill->kind == FILL_CHECKER ? fill->square : rect_width(box) / 2.0f;
        paint->y = fill->kind == FILL_CHECKER ? fill->square : rect_height(box) / 2.0f;
    }
    return paint;
}

const struct paint *paint_of_corners(struct arena *arena, struct rect box, double radius_x, double radius_y)
{
    struct paint *paint = new_paint(arena, PAINT_CORNERS, box, 0);
    if (paint) {
        paint->x = (float)radius_x;
        paint->y = (float)radius_y;
    }
    return paint;
}
