/* From coefficients to one plane's samples, for a row of blocks at once. Any thread may call the kernel. */
#pragma once

#include "core/codec/jpeg/guard.h"
#include "core/simd/isa.h"

enum { BATCH_BLOCKS = 16 };

/* Blocks that lie side by side, with their coefficients in zigzag order. */
struct block_batch {
    JCOEF values[DCTSIZE2][BATCH_BLOCKS];
};

struct inverse_transform {
    int side; /* Of a block's samples: 1, 2, 4 or 8. Each is the mean of those that it stands for. */
    float factors[DCTSIZE2]; /* Row by row. */
    uint8_t places[DCTSIZE2];
};

struct inverse_kernels {
    /* `steps` are the quantiser's, row by row. */
    void (*prepare)(struct inverse_transform *transform, const UINT16 *steps, int side);
    /* Writes BATCH_BLOCKS * side samples from `left` on, to each of `side` rows. Leaves the batch all zero.
     */
    void (*invert)(const struct inverse_transform *transform, struct block_batch *batch, uint8_t *const *rows,
                   size_t left);
};

ISA_DECLARE(struct inverse_kernels, inverse_kernels);
