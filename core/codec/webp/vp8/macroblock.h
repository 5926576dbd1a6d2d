/* A square of 16 pixels as it is to be coded, and the kernel that chooses that. */
#pragma once

#include "core/codec/webp/vp8/tables.h"
#include "core/codec/webp/vp8/vp8.h"
#include "core/simd/isa.h"

/* Blocks are 4 by 4: sixteen of luma, four of each chroma, and one of the DCs of luma that is not split. */
enum {
    BLOCK_VALUES = 16,
    LUMA_BLOCKS = 16,
    CHROMA_BLOCKS = 8,
    DC_BLOCK = LUMA_BLOCKS + CHROMA_BLOCKS,
    BLOCKS
};

/*
 * The kernel holds the same records with a vector in place of each number. It moves up to 32 numbers at once,
 * so `unused` pads each record to a multiple of that.
 */
#define MACROBLOCK_OF(type) \
    { \
        type levels[BLOCKS][BLOCK_VALUES]; /* In zigzag order. */ \
        type ends[BLOCKS];                 /* From there on, a block's levels are 0. */ \
        type block_modes[LUMA_BLOCKS];     /* All the same, unless luma is split. */ \
        type luma_mode, chroma_mode, segment, unused[4]; \
    }

/* The decoded samples and the modes along one side of a macroblock. Three corners go with a left one. */
#define SIDE_OF(type) \
    { \
        type luma[16], chroma[2][8], corners[3], block_modes[4], unused[25]; \
    }

struct macroblock MACROBLOCK_OF(int16_t);
struct macroblock_side SIDE_OF(int16_t);

/* Each is a step for a block's DC, and one for the rest. */
struct segment_steps {
    float luma[2], dcs[2], chroma[2];
};

struct macroblock_grid {
    const struct yuv_picture *picture;
    int columns, rows;
    struct macroblock *macroblocks;         /* Row by row. */
    struct macroblock_side *aboves, *lefts; /* Of the next macroblock in each column, and in each row. */
    struct segment_steps steps[SEGMENTS];   /* From the smoothest macroblocks to the busiest. */
    float most_mode_bits;                   /* Of one macroblock. */
    bool is_steady;                         /* Only MODE_DC is used: see vp8_compress. */
};

struct macroblock_kernels {
    /*
     * Chooses the macroblocks for which column + 2 * row is `diagonal`. They depend only on earlier
     * diagonals, which must be done.
     */
    void (*choose_diagonal)(const struct macroblock_grid *grid, int diagonal);
};

ISA_DECLARE(struct macroblock_kernels, macroblock_kernels);

static inline bool is_empty(const struct macroblock *macroblock)
{
    int any = 0;
    for (int i = 0; i < BLOCKS; i++)
        any |= macroblock->ends[i];
    return !any;
}
