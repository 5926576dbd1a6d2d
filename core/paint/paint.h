/* Pixels that are worked out rather than stored. Any thread may paint. */
#pragma once

#include "core/paint/fill.h"
#include "core/runtime/arena.h"
#include "core/runtime/costs.h"
#include "core/runtime/rect.h"
#include "core/simd/isa.h"
#include "core/simd/span.h"

enum paint_kind {
    PAINT_COLOUR,
    PAINT_LINEAR,
    PAINT_RADIAL,
    PAINT_CHECKER,
    PAINT_CORNERS, /* White, where rounding the box's corners cuts it away. */
};

struct painted_stop {
    float at, steepness; /* One over the distance to the next stop. */
    float rgba[4];       /* Premultiplied. */
};

struct paint {
    enum paint_kind kind;
    struct rect box;
    /* Linear: the gradient's advance for each pixel. Radial and corners: the radii. Checker: a square's
     * sides. */
    float x, y;
    bool opaque;
    int stop_count;
    struct painted_stop stops[];
};

/* These return NULL when memory runs out. */
const struct paint *paint_of_fill(struct arena *arena, const struct fill *fill, struct rect box, bool linear);
/* Each radius is from half a pixel to half the box. */
const struct paint *paint_of_corners(struct arena *arena, struct rect box, double radius_x, double radius_y);

/* What a row of this width costs beyond its pixels. A radial gradient meets each stop on both sides. */
static inline double paint_row_seconds(const struct paint *paint, int width)
{
    return (2 + (double)width / SPAN_PIXELS) * paint->stop_count * COST_GRADIENT_STOP;
}

struct paint_kernels {
    /* Writes up to a vector beyond either end of the run. */
    void (*paint)(struct span *span, struct run run, const struct paint *paint);
};

ISA_DECLARE(struct paint_kernels, paint_kernels);
