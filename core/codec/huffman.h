/* Length-limited Huffman codes. The words are in deflate's order; JPEG takes only the lengths. */
#pragma once

#include <stdint.h>

enum { MOST_SYMBOLS = 286 };

struct huffman_code {
    uint16_t words[MOST_SYMBOLS];  /* First bit lowest. */
    uint8_t lengths[MOST_SYMBOLS]; /* 0 for a symbol that has no word. */
};

/*
 * A complete code, with a word of at most `most_bits` for each symbol whose count is not 0.
 * Counts are below 2^31 together.
 */
void huffman_build(const uint32_t *counts, int symbol_count, int most_bits, struct huffman_code *code);

static inline uint16_t reverse_bits(uint16_t word)
{
    word = (word & 0x5555) << 1 | (word >> 1 & 0x5555);
    word = (word & 0x3333) << 2 | (word >> 2 & 0x3333);
    word = (word & 0x0f0f) << 4 | (word >> 4 & 0x0f0f);
    return __builtin_bswap16(word);
}
