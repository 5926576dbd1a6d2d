/* One deflate block, to the bytes that it stands for. */
#pragma once

#include "core/codec/png/lookup.h"

/* Inflating stops only between words, so it reads and writes this far past where it is told to stop. */
enum { INFLATE_OVERREAD_NBYTES = 32, INFLATE_OVERRUN_NBYTES = 512 };

struct inflation {
    const uint8_t *input;
    size_t position, input_nbytes; /* The position is in bits. */
    uint8_t *history, *to, *stop;  /* Matches may reach back as far as `history`. */
};

enum inflate_outcome { INFLATE_PAUSED, INFLATE_BLOCK_ENDED, INFLATE_FAULTY };

struct inflated_block {
    bool is_last, is_stored;
    size_t stored_nbytes; /* What is left of them. */
    struct lookup lookup;
};

/* Once, before the first block. */
static inline void block_prepare(struct inflated_block *block)
{
    block->lookup.is_fixed = false;
}

/* Reads a header, and up to MOST_READ_HEADER_NBYTES if it is faulty; then returns false. */
bool block_begin(struct inflated_block *block, struct inflation *inflation);

/* Pauses once `to` has reached `stop`, or `position` has passed the end of the input. Neither has yet. */
enum inflate_outcome block_inflate(struct inflated_block *block, struct inflation *inflation);

struct inflate_kernels {
    /* As block_inflate, for a block that is not stored. */
    enum inflate_outcome (*inflate)(struct inflation *inflation, const struct lookup *lookup);
};

ISA_DECLARE(struct inflate_kernels, inflate_kernels);
