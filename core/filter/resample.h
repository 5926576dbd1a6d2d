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
    struct weights chroma_across, chroma_down; /* Only for a planar picture. */
};

/* The same resampling, of the chroma of a planar picture. Each of its samples lies amid the pixels that share
 * it. */
static inline struct axis chroma_axis(struct axis axis, enum pixel_format format)
{
    if (format != PIXELS_YCBCR_420)
        return axis;
    axis.origin /= 2;
    axis.step /= 2;
    axis.low /= 2;
    axis.high = DIVIDE_UP(axis.high, 2);
    return axis;
}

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

/* A plane's columns are filtered four vectors at a time, and a chroma's window may be a little wider than
 * luma's. */
static inline size_t resample_scratch_columns(const struct resampling *how)
{
    return (size_t)resample_source_width(how) + 5 * (size_t)RESAMPLE_ROWS;
}

static inline size_t resample_scratch_nbytes(const struct resampling *how)
{
    return resample_scratch_columns(how) * channel_count(how->channels) * RESAMPLE_ROWS * sizeof(float);
}

struct resample_kernels {
    /* Writes the rows from `top` up to `bottom`. `scratch` is 64-byte aligned. */
    void (*resample)(const struct resampler *resampler, const struct picture *from, const struct picture *to,
                     int top, int bottom, void *scratch);
};

ISA_DECLARE(struct resample_kernels, resample_kernels);
