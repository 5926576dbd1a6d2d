/* An unsharp mask of sigma 1. Any thread may call the kernel. */
#pragma once

#include "core/runtime/picture.h"
#include "core/simd/isa.h"
#include "core/simd/span.h"

/* Pixels this far away count. */
enum { SHARPEN_REACH = 3 };

struct sharpening {
    struct rect area; /* Of the source; beyond it the edge repeats. The result is of its size. */
    enum texels texels;
    float amount;
};

/* Four planes of one row, each with room for a vector on either side. */
static inline size_t sharpen_scratch_nbytes(int width)
{
    return 4 * (ROUND_UP((size_t)width * sizeof(float), 64) + 128);
}

struct sharpen_kernels {
    /* Writes one row of a float picture. Alpha is kept. `scratch` is 64-byte aligned. */
    void (*sharpen)(const struct sharpening *how, const struct picture *from, const struct picture *to, int y,
                    void *scratch);
};

ISA_DECLARE(struct sharpen_kernels, sharpen_kernels);
