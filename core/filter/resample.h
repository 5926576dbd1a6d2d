/* Separable filtering of any picture into a float one: resizing and blurring. Any thread may resample. */
#pragma once

#include "core/filter/weights.h"
#include "core/runtime/picture.h"
#include "core/simd/isa.h"
#include "core/simd/span.h"

/* What is filtered, and how a filter's overshoot is then held. */
enum channels {
    CHANNELS_ALPHA,       /* Alpha alone; the result is white of that alpha. */
    CHANNELS_OPAQUE,      /* Colour alone. */
    CHANNELS_INDEPENDENT, /* All four, with no bound between them. */
    CHANNELS_COVERED,     /* Colour stays within alpha. */
    CHANNELS_GLOWING,     /* Colour passes alpha only as far as the source's does nearby. */
};

/* Has no padding, so that it can be compared and cached as bytes. */
struct resampling {
    struct axis across, down;
    enum texels texels;
    enum channels channels;
};
_Static_assert(sizeof(struct resampling) == 6 * sizeof(double) + 14 * sizeof(int), "padding");

struct resampler {
    struct resampling how;
    struct weights across, down;
};

/* Rows are made this many at a time at best. */
enum { RESAMPLE_ROWS = 16 };

static inline int channel_count(enum channels channels)
{
    return channels == CHANNELS_ALPHA     ? 1
           : channels == CHANNELS_OPAQUE  ? 3
           : channels == CHANNELS_GLOWING ? 5
                                          : 4;
}

static inline int resample_source_width(const struct resampling *how)
{
    struct sweep sweep = axis_sweep(&how->across);
    return sweep_first(&sweep, how->across.count - 1) + sweep.reach - sweep_first(&sweep, 0);
}

static inline size_t resample_scratch_nbytes(const struct resampling *how)
{
    return (size_t)ROUND_UP(resample_source_width(how), RESAMPLE_ROWS) * channel_count(how->channels) *
           RESAMPLE_ROWS * sizeof(float);
}

struct resample_kernels {
    /* Writes the rows from `top` up to `bottom`. `scratch` is 64-byte aligned. */
    void (*resample)(const struct resampler *resampler, const struct picture *from, const struct picture *to,
                     int top, int bottom, void *scratch);
};

ISA_DECLARE(struct resample_kernels, resample_kernels);
