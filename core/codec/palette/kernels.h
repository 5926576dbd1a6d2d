/*
 * The quantiser works on points: pixels with premultiplied colour, between which plain distance is a fair
 * measure of what shows. The point 0 is clear.
 */
#pragma once

#include "core/codec/palette.h"
#include "core/simd/isa.h"

/* Arrays of points have room for this many more, which kernels may read and write. */
enum { POINTS_SLACK = 128 };

/* A palette's points, channel by channel. The last channel is 255 - alpha, and so 0 for an opaque entry. */
struct codebook {
    int count;
    float channels[4][MAX_PALETTE_COLOURS];
    uint32_t points[MAX_PALETTE_COLOURS];
};

struct dithering {
    const struct palette_source *source;
    const struct codebook *codebook;
    float strength;
    float most_error;    /* In one channel. */
    float edge_contrast; /* Between neighbours, at which dithering is halved. */
    float reach;         /* Within which most points find their entry. It changes only the speed. */
    int first_row;       /* Rows above it are mapped only for the errors that they leave. */
    uint8_t *indices;
    void *scratch; /* Of dithering_nbytes, and zero at first. */
};

/* The most rows in a band, and how far its last row lags behind its first. */
enum { MAX_BAND_ROWS = 16, MAX_BAND_LAG = 2 * MAX_BAND_ROWS };

static inline size_t band_stride(int width)
{
    return ROUND_UP((size_t)width + MAX_BAND_LAG, 64) + POINTS_SLACK;
}

/* A band's points and gains; two rows of points as they are read; the errors left for the next band. */
static inline size_t dithering_nbytes(int width)
{
    return (2 * MAX_BAND_ROWS + 2 + 4) * band_stride(width) * sizeof(uint32_t);
}

struct palette_kernels {
    /* Row `y` of the area, as pixels or as points. Returns whether any is 0. */
    bool (*load_row)(const struct palette_source *source, int y, bool as_points, uint32_t *to);
    /* The nearest entry to each point. */
    void (*find_nearest)(const struct codebook *codebook, const uint32_t *points, int count,
                         uint8_t *indices);
    /* Maps a band of rows from `top`, where the last call stopped, and returns how many. */
    int (*dither_band)(const struct dithering *dithering, int top);
};
ISA_DECLARE(struct palette_kernels, palette_kernels);

static inline int channel_of(uint32_t point, int channel)
{
    return (int)(point >> 8 * channel & 255);
}

static inline void codebook_set(struct codebook *codebook, int index, uint32_t point)
{
    codebook->points[index] = point;
    for (int channel = 0; channel < 4; channel++)
        codebook->channels[channel][index] = (float)channel_of(point ^ 0xff000000, channel);
}
