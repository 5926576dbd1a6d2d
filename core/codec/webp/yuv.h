/* RGBA8 to the planes of a lossy WebP: BT.601 in its limited range, with 4:2:0 chroma. Any thread may
 * convert. */
#pragma once

#include <stdint.h>

#include "core/simd/isa.h"

/* Rows are written in multiples of this many pixels. */
enum { YUV_STEP_PIXELS = 32 };

/* Two rows of pixels, which may be the same one, and what is made of them. */
struct yuv_rows {
    const uint8_t *pixels[2];
    uint8_t *luma[2], *blue, *red;
    uint8_t *alpha[2]; /* NULL if the pixels' alpha is to be ignored. */
    int width;
};

struct yuv_kernels {
    /* Returns whether it wrote an alpha that is not full. */
    bool (*convert)(const struct yuv_rows *rows);
};

ISA_DECLARE(struct yuv_kernels, yuv_kernels);
