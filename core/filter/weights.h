/* Which source pixels make each resampled one along an axis, and in what parts. */
#pragma once

#include <math.h>
#include <stddef.h>

#include "core/filter/filter.h"
#include "core/runtime/numbers.h"

/* In sigmas. What lies beyond is less than one 8-bit code, even next to black in linear light. */
#define GAUSSIAN_RADIUS 3.5

/* Has no padding, so that it can be compared and cached as bytes. */
struct axis {
    double origin, step; /* Result pixel i covers the source from origin + i * step, for `step` pixels. */
    double sigma;        /* FILTER_GAUSSIAN, in source pixels. */
    int low, high;       /* The source's pixels. Beyond them its edge repeats, unless that end fades. */
    int count;           /* Of the result. */
    enum filter filter;
    int fades_low, fades_high; /* Booleans: beyond that end of the source there are zeros. */
};

/* A window of `reach` pixels that slides from `low` to `high`. */
struct sweep {
    double origin, step;
    int low, high, reach;
};

static inline int sweep_first(const struct sweep *sweep, int i)
{
    double first = floor(sweep->origin + i * sweep->step);
    return (int)CLAMP(first, sweep->low, sweep->high - sweep->reach);
}

/* What each result pixel reads. */
struct sweep axis_sweep(const struct axis *axis);

struct weights {
    int reach;
    const int *firsts;   /* For each result pixel. */
    const float *values; /* `reach` for each result pixel. */
};

/* A multiple of 64. */
size_t weights_nbytes(const struct axis *axis);

/* The result points into `memory`. */
struct weights weights_compute(const struct axis *axis, void *memory);
