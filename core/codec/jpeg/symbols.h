/* Blocks as Huffman symbols that have no codes yet, so that the codes can be fitted to the whole picture. */
#pragma once

#include "core/codec/jpeg/guard.h"
#include "core/simd/isa.h"

/* Symbols of the four tables are numbered through: DC and AC of brightness, then of colour. */
enum { TABLE_SYMBOLS = 256, TABLE_COUNT = 4, ALL_SYMBOLS = TABLE_COUNT * TABLE_SYMBOLS };

/* A token is a symbol's number, with the bits of its value in the upper half. A block gives at most 64. */
struct token_list {
    uint32_t *end;
    int last_dc[3];
    uint32_t counts[ALL_SYMBOLS];
};

/* A symbol's code, with room below it for its value. */
struct symbol_code {
    uint32_t bits, bit_count;
};

struct symbol_kernels {
    /* `channels` has each block's component. */
    void (*add_blocks)(struct token_list *list, const JBLOCKROW *blocks, const int *channels, int count);
    /* Overwrites the tokens, and two more, with their codes; returns the bytes that makes, yet unstuffed. */
    size_t (*encode)(uint32_t *tokens, size_t count, const struct symbol_code *codes);
};
ISA_DECLARE(struct symbol_kernels, symbol_kernels);
