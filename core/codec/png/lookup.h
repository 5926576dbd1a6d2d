/* The tables by which a deflate block's words are read. */
#pragma once

#include "core/codec/png/bits.h"

enum {
    SYMBOL_INDEX_BITS = 12,
    DISTANCE_INDEX_BITS = 10,
    LONGEST_WORD_BITS = 15,
    /* A block's header, with what is read beyond it. */
    MOST_READ_HEADER_NBYTES = 640,
};

/*
 * An entry says what the next bits stand for, and its lowest five how many they are, extra bits included.
 *
 *               bits 6-7   8-15      16-23        24-31
 *   Literals    1 to 3     first     second       third
 *   A length    0 or 1     literal   least - 3    extra count     with ENTRY_LENGTH
 *   A distance  0          extra count   least, in 16 bits
 *
 * Anything else is ENTRY_OTHER: the block's end, a word that is longer than the index, or no word at all.
 */
enum {
    ENTRY_USED_BITS = 31,
    ENTRY_LENGTH = 1 << 5,
    ENTRY_ONE_LITERAL = 1 << 6,
    ENTRY_RARE = 1 << 7, /* Where it cannot be a count of literals. */
    ENTRY_OTHER = ENTRY_LENGTH | ENTRY_RARE,
    ENTRY_END = ENTRY_OTHER | 1 << 8,
};

/* The symbols in the order of their words, of which those of each length begin at `starts`. */
struct canonical_code {
    uint16_t starts[LONGEST_WORD_BITS + 2], symbols[MOST_SYMBOLS + 2], words[MOST_SYMBOLS + 2];
};

struct lookup {
    uint32_t symbols[1 << SYMBOL_INDEX_BITS], distances[1 << DISTANCE_INDEX_BITS];
    struct canonical_code symbol_code, distance_code;
    bool is_fixed; /* False at first. */
};

/* The bits from `*position` on, at least 57 of them. */
static inline uint64_t peek_bits(const uint8_t *bytes, size_t position)
{
    uint64_t bits;
    memcpy(&bits, bytes + position / 8, sizeof bits);
    return bits >> position % 8;
}

static inline unsigned take_bits(const uint8_t *bytes, size_t *position, unsigned count)
{
    unsigned bits = peek_bits(bytes, *position) & ((1U << count) - 1);
    *position += count;
    return bits;
}

void lookup_set_fixed(struct lookup *lookup);

/* Reads a dynamic block's codes. False if they are faulty. */
bool lookup_read(struct lookup *lookup, const uint8_t *bytes, size_t *position);

/* The entry for one word of any length, found slowly; ENTRY_OTHER if there is none. */
uint32_t lookup_long_symbol(const struct lookup *lookup, uint64_t bits);
uint32_t lookup_long_distance(const struct lookup *lookup, uint64_t bits);
