/* Unfiltered lanes (see unfilter.h) to RGBA, for the kinds of image where those are not the same. */
#pragma once

#include "core/codec/png/chunks.h"

struct expansion {
    const struct contents *contents;
    bool indexed;          /* A palette, or grey of up to 8 bits: a lane's first byte holds indices. */
    uint32_t colours[256]; /* For each index. */
    uint64_t clear_colour; /* Else, the opaque pixel that stands for a clear one; or 0. */
};

/* Borrows `contents`, which are not doubted. */
void expansion_prepare(struct expansion *expansion, const struct contents *contents);

/*
 * Writes `width` pixels, each `step` pixels after the last. Pixels of more than four bytes have their others
 * in `second_lanes`.
 */
void expand_row(const struct expansion *expansion, const uint32_t *lanes, const uint32_t *second_lanes,
                int width, void *to, int step);
