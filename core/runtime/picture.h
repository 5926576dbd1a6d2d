/* Rows of pixels in memory. A picture does not own them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/runtime/rect.h"

enum pixel_format {
    PIXELS_RGBA8,  /* Bytes in the order r, g, b, a. */
    PIXELS_RGBA16, /* The same in native-endian 16-bit samples. */
    PIXELS_FLOAT,  /* A row is four planes, r, g, b and a, each a quarter of the stride. */
    /* A JPEG's own planes of bytes, which only the resampler reads: see picture_plane. */
    PIXELS_YCBCR_444,
    PIXELS_YCBCR_420,
};

/* Whoever may write a row may also scribble on this many bytes after its (or each plane's) last pixel. */
enum { ROW_SLACK_NBYTES = 64 };

/* A `row_mask` that keeps every row. */
#define ALL_ROWS UINT32_MAX

struct picture {
    enum pixel_format format;
    int width, height;
    uint32_t row_mask; /* A ring of row_mask + 1 rows holds only the latest; always go through picture_row. */
    size_t stride;     /* Bytes; a multiple of 64. */
    uint8_t *pixels;   /* 64-byte aligned. */
};

static inline uint8_t *picture_row(const struct picture *picture, int y)
{
    return picture->pixels + ((uint32_t)y & picture->row_mask) * picture->stride;
}

static inline bool is_planar(enum pixel_format format)
{
    return format == PIXELS_YCBCR_444 || format == PIXELS_YCBCR_420;
}

/*
 * Y, Cb or Cr of a planar picture, as a picture of bytes. A row holds luma and then both chromas. With 4:2:0
 * those are half as wide, and only in the even rows.
 */
static inline struct picture picture_plane(struct picture picture, int plane)
{
    int shift = picture.format == PIXELS_YCBCR_420;
    if (plane == 0)
        return picture;
    size_t luma_nbytes = picture.stride / (3 - shift);
    return (struct picture){picture.format,
                            (picture.width + shift) >> shift,
                            (picture.height + shift) >> shift,
                            picture.row_mask >> shift,
                            picture.stride << shift,
                            picture.pixels + luma_nbytes + (plane - 1) * (luma_nbytes >> shift)};
}

/* A picture with every row and, as yet, no pixels. */
static inline struct picture picture_shaped(enum pixel_format format, int width, int height)
{
    if (is_planar(format)) {
        size_t luma_nbytes = ROUND_UP((size_t)width, 128) + 2 * (size_t)ROW_SLACK_NBYTES;
        return (struct picture){
            format, width, height, ALL_ROWS, luma_nbytes * (format == PIXELS_YCBCR_420 ? 2 : 3), NULL};
    }
    /* Room for a whole vector of pixels after the last. */
    size_t run_nbytes =
        (ROUND_UP((size_t)width * 4, 64) + ROW_SLACK_NBYTES) * (format == PIXELS_RGBA16 ? 2 : 1);
    return (struct picture){format, width, height, ALL_ROWS, run_nbytes * (format == PIXELS_FLOAT ? 4 : 1),
                            NULL};
}

static inline size_t picture_nbytes(const struct picture *picture)
{
    return picture->stride * MIN((size_t)picture->height, (size_t)picture->row_mask + 1);
}
