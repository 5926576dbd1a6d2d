/* A scan's Huffman codes as look-up tables, and the reading of blocks by them. */
#pragma once

#include "core/codec/jpeg/guard.h"
#include "core/simd/isa.h"

enum {
    LOOKUP_BITS = 10,
    MAX_CODE_BITS = 16,
    /* The most that reading one MCU can touch, whatever the data. */
    MAX_MCU_NBYTES = D_MAX_BLOCKS_IN_MCU * DCTSIZE2 * 4 + 16,
};

/*
 * What the next LOOKUP_BITS bits hold: up to two coefficients with their values. Steps count along the
 * zigzag from the last coefficient read. An entry that holds none has a second step past any block.
 */
struct coefficient_pair {
    uint8_t bit_count, first_step, second_step, advance;
    int16_t first, second;
};

struct huffman_table {
    struct coefficient_pair pairs[1 << LOOKUP_BITS]; /* Only for AC codes. */
    /* A symbol above its code's length; 0 where the code is longer than LOOKUP_BITS. */
    uint16_t short_codes[1 << LOOKUP_BITS];
    /* By length: the code after the last, and what to add to a code for its symbol's index. */
    int code_ends[MAX_CODE_BITS + 1], index_offsets[MAX_CODE_BITS + 1];
    uint8_t symbols[256];
};

/* libjpeg has checked `codes`. */
void huffman_table_build(struct huffman_table *table, const JHUFF_TBL *codes, bool is_ac);

/* The value that `size` bits stand for: the lower half of them are the negative ones. */
static inline int coefficient_value(unsigned bits, int size)
{
    int all_ones = (1 << size) - 1;
    return (int)bits - ((int)bits <= all_ones / 2 ? all_ones : 0);
}

/* The blocks of a minimum coded unit. */
struct mcu_layout {
    int block_count;
    struct {
        const struct huffman_table *dc, *ac;
        int16_t *last_dc;
    } blocks[D_MAX_BLOCKS_IN_MCU];
};

/* Where a block's coefficients go: row by row as libjpeg has them, or down one column of a block_batch. */
enum block_order { IN_ROWS, IN_BATCH };

struct huffman_kernels {
    /* Reads from bit *position of unstuffed bytes into zeroed blocks. False at a code that does not exist. */
    bool (*read_mcu)(const struct mcu_layout *layout, const uint8_t *bytes, size_t *position,
                     enum block_order order, JCOEF *const *blocks);
};
ISA_DECLARE(struct huffman_kernels, huffman_kernels);
