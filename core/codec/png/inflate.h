/* The words of one deflate block, to the bytes that they stand for. */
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

struct inflate_kernels {
    /* Pauses once `to` has reached `stop`, or `position` has passed the end of the input. */
    enum inflate_outcome (*inflate)(struct inflation *inflation, const struct lookup *lookup);
};

ISA_DECLARE(struct inflate_kernels, inflate_kernels);
