/*
 * Undoing PNG's row filters. Filters work on each byte of a pixel apart, so every kind of image is first
 * spread out to pixels of four bytes, called lanes here, and one kernel serves them all.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/simd/isa.h"

enum { MOST_UNFILTERED_ROWS = 16 };

/* Every row is followed by 64 bytes that may be read, and in `to` written. */
struct filtered_rows {
    int width, count;
    uint8_t filters[MOST_UNFILTERED_ROWS]; /* Valid ones. */
    const uint8_t *above;                  /* The finished row before the first. */
    const uint8_t *from;                   /* May be `to`. */
    uint8_t *to;
    size_t from_stride, to_stride;
    uint32_t set_bits; /* Set in every finished lane: the alpha of an image that has none. */
};

struct unfilter_kernels {
    /*
     * One lane from every `step` bytes. One or two bytes become grey as r, g, b, and then alpha;
     * of more, the first three or four are kept. Both rows have 64 bytes of slack.
     */
    void (*spread)(const uint8_t *from, int step, uint8_t *to, int width);
    void (*unfilter)(const struct filtered_rows *rows);
};

ISA_DECLARE(struct unfilter_kernels, unfilter_kernels);
