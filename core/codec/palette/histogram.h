/* A sample of an area's points, which is enough to choose a palette by. */
#pragma once

#include "core/codec/palette/kernels.h"

/* Distinct points, none of them clear, and how often each was met. */
struct histogram {
    int count;
    uint32_t *points, *weights;
    uint8_t *clusters;          /* Scratch, one for each point. Like `points`, it has POINTS_SLACK. */
    bool has_clear, has_opaque; /* Of the whole area. */
};

size_t histogram_nbytes(int width, int height);

/* The histogram lies in `room`, of histogram_nbytes. It is empty only if every pixel is clear. */
bool histogram_take(const struct palette_source *source, void *room, const struct deadline *deadline,
                    struct histogram *histogram, struct error *error);

static inline uint32_t hash_point(uint32_t point, int bits)
{
    return point * 0x9e3779b1U >> (32 - bits);
}
