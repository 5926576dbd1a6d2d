#include "core/paint/paint.h"

#include "core/simd/pixels.h"

INLINE struct pixels towards_next(struct pixels p, floats position, const struct painted_stop *stop,
                                  const struct painted_stop *next)
{
    floats part = clamp((position - stop->at) * stop->steepness, 0, 1);
    return pixels_plus(pixels_times(p, 1 - part), pixels_times(splat_pixels(next->rgba), part));
}

/* `cursor` remembers a stop near the last look-up, so that a run passes each stop about once. */
INLINE struct pixels colour_at(const struct paint *paint, floats position, int *cursor)
{
    const struct painted_stop *stops = paint->stops;
    int i = *cursor, last = paint->stop_count - 1;
    while (i > 0 && any(position < stops[i].at))
        i--;

    struct pixels p = splat_pixels(stops[i].rgba);
    for (; i < last && any(position > stops[i].at); i++) {
        p = towards_next(p, position, &stops[i], &stops[i + 1]);
        *cursor = i;
    }
    p.a = paint->opaque ? splat(1) : p.a;
    return p;
}

/* (x, y) is a pixel's centre, from the box's centre. */
INLINE floats position_at(const struct paint *paint, floats x, float y)
{
    if (paint->kind == PAINT_LINEAR)
        return x * paint->x + (y * paint->y + 0.5f);
    if (paint->kind == PAINT_RADIAL) {
        floats across = x * (1 / paint->x);
        return square_root(across * across + y * y / (paint->y * paint->y));
    }
    ints column = __builtin_convertvector((x + rect_width(paint->box) / 2.0f) / paint->x, ints);
    return to_floats((column + (int)((y + rect_height(paint->box) / 2.0f) / paint->y)) & 1);
}

/* The distance to an ellipse is nearly its equation's excess over its slope, and exactly so for a circle. */
INLINE floats cut_away_at(const struct paint *paint, floats x, float y)
{
    static const float OFF_THE_AXIS = 1e-3f;
    float inner_x = rect_width(paint->box) / 2.0f - paint->x,
          inner_y = rect_height(paint->box) / 2.0f - paint->y;
    floats u = max(absolute(x) - inner_x, splat(OFF_THE_AXIS)) / paint->x;
    floats v = max(absolute(splat(y)) - inner_y, splat(OFF_THE_AXIS)) / paint->y;
    floats reach = square_root(u * u + v * v);
    floats slope = square_root(u * u / (paint->x * paint->x) + v * v / (paint->y * paint->y));
    return clamp((reach - 1) * reach / slope + 0.5f, 0, 1);
}

/* Most runs of a linear gradient lie between two stops, and need no search. False for the others. */
INLINE bool paint_between_stops(struct span *span, struct run run, const struct paint *paint, float left,
                                float y)
{
    float first = position_at(paint, splat(left + (float)run.first), y)[0],
          last = position_at(paint, splat(left + (float)(run.end - 1)), y)[0];
    const struct painted_stop *stop = paint->stops, *last_stop = stop + paint->stop_count - 1;
    while (stop + 1 < last_stop && MIN(first, last) > stop[1].at)
        stop++;
    if (stop == last_stop || (stop + 1 < last_stop && MAX(first, last) > stop[1].at))
        return false;

    /* Copies, which no store can alias. */
    const struct paint line = {PAINT_LINEAR, .x = paint->x, .y = paint->y, .opaque = paint->opaque};
    const struct painted_stop from = stop[0], to = stop[1];
    EACH_VECTOR (i, run) {
        floats position = position_at(&line, to_floats(lane_numbers() + i) + left, y);
        struct pixels p = towards_next(splat_pixels(from.rgba), position, &from, &to);
        p.a = line.opaque ? splat(1) : p.a;
        span_set(span, i, p);
    }
    return true;
}

static void paint_run(struct span *span, struct run run, const struct paint *paint)
{
    if (paint->kind == PAINT_COLOUR) {
        struct pixels colour = splat_pixels(paint->stops[0].rgba);
        EACH_VECTOR (i, run)
            span_set(span, i, colour);
        return;
    }
    float left = run.x - paint->box.left + (1 - rect_width(paint->box)) / 2.0f;
    float y = run.y - paint->box.top + (1 - rect_height(paint->box)) / 2.0f;
    if (paint->kind == PAINT_LINEAR && paint_between_stops(span, run, paint, left, y))
        return;
    int cursor = 0;
    EACH_VECTOR (i, run) {
        floats x = to_floats(lane_numbers() + i) + left;
        if (paint->kind == PAINT_CORNERS) {
            floats cut = cut_away_at(paint, x, y);
            span_set(span, i, (struct pixels){cut, cut, cut, cut});
        } else {
            span_set(span, i, colour_at(paint, position_at(paint, x, y), &cursor));
        }
    }
}

const struct paint_kernels ISA_NAMED(paint_kernels) = {.paint = paint_run};
