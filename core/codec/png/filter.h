/* Rows of a picture to the filtered rows that a PNG compresses. */
#pragma once

#include "core/codec/png/format.h"
#include "core/runtime/picture.h"
#include "core/simd/isa.h"

/* Rows as the file has them, one after another, each beginning with its filter's byte. */
struct scanlines {
    uint8_t *bytes;
    size_t nbytes, row_nbytes;
    int pixel_nbytes; /* 3, 4, 6 or 8; or 1 for indices. */
};

/* This many bytes after any scanlines may be read and written. */
enum { SCANLINES_SLACK_NBYTES = 384 };

static inline size_t scanlines_room(size_t nbytes)
{
    return ROUND_UP(nbytes + SCANLINES_SLACK_NBYTES, 64);
}

struct filter_kernels {
    /* Fills `to` with rows from `top` on. Reads row top - 1 too, if there is one. */
    void (*filter)(const struct picture *picture, int top, enum row_filter filter,
                   const struct scanlines *to);
    /* The sum of the bytes' distances from 0, taken as signed: the usual guess at what a row will cost. */
    uint64_t (*roughness)(const uint8_t *bytes, size_t nbytes);
};

ISA_DECLARE(struct filter_kernels, row_filter_kernels);
