/* Pixels as Huffman symbols that have no codes yet, so that the codes can be fitted to the whole picture. */
#pragma once

#include "core/codec/jpeg/guard.h"
#include "core/runtime/picture.h"
#include "core/simd/isa.h"

/* Symbols of the four tables are numbered through: DC and AC of luma, then of chroma. */
enum { TABLE_SYMBOLS = 256, TABLE_COUNT = 4, ALL_SYMBOLS = TABLE_COUNT * TABLE_SYMBOLS };

/* A token is a symbol's number, with the bits of its value in the upper half. A sample gives at most one. */
enum { SPARE_TOKENS = 16 };

struct quantisation {
    bool subsampled;            /* 4:2:0, or else 4:4:4. */
    uint8_t steps[2][DCTSIZE2]; /* Of luma and of chroma, row by row. */
};

static inline int mcu_side(const struct quantisation *quantisation)
{
    return quantisation->subsampled ? 2 * DCTSIZE : DCTSIZE;
}

/* A symbol's code, with room below it for its value. */
struct symbol_code {
    uint32_t bits, bit_count;
};

struct symbol_kernels {
    /*
     * Transforms and quantises the rows of a PIXELS_RGBA8 picture from `top`, where an MCU starts, as one
     * restart interval. Returns how many tokens that makes, and may scribble on SPARE_TOKENS more.
     */
    size_t (*tokenise)(const struct quantisation *quantisation, const struct picture *picture, int top,
                       int bottom, uint32_t *tokens);
    /* Overwrites the tokens, and two more, with their codes; returns the bytes that makes, yet unstuffed. */
    size_t (*encode)(uint32_t *tokens, size_t count, const struct symbol_code *codes);
};
ISA_DECLARE(struct symbol_kernels, symbol_kernels);
