/* Deflate's stream of bits, and its symbols for a match. */
#pragma once

#include "core/codec/huffman.h"
#include "core/codec/png/tokens.h"

enum {
    END_OF_BLOCK = 256,
    LONGEST_MATCH_SYMBOL = 285,
    DISTANCE_SYMBOLS = 30,
    /* Four words then fit one put_bits. */
    MOST_WORD_BITS = 14,
    MOST_PUT_BITS = 56,
};

enum { STORED_BLOCK, FIXED_BLOCK, DYNAMIC_BLOCK };

/* The code in which a header gives the lengths of the other two. */
enum { REPEAT_LENGTH = 16, FEW_ZEROS = 17, MANY_ZEROS = 18, HEADER_SYMBOLS = 19, MOST_HEADER_WORD_BITS = 7 };
static const uint8_t HEADER_ORDER[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                     11, 4,  12, 3, 13, 2, 14, 1, 15};

/* Scribbles on the 8 bytes from `next` on. */
struct bit_writer {
    uint8_t *next;
    uint64_t pending;
    unsigned pending_count; /* Below 8. */
};

/* `bits` has none set above the first `count`. */
static inline void put_bits(struct bit_writer *writer, uint64_t bits, unsigned count)
{
    uint64_t all = writer->pending | bits << writer->pending_count;
    unsigned all_count = writer->pending_count + count;
    memcpy(writer->next, &all, sizeof all);
    writer->next += all_count / 8;
    writer->pending = all >> (all_count & ~7U);
    writer->pending_count = all_count % 8;
}

struct ranged_symbol {
    unsigned symbol, extra_bits, extra_count;
};

/* Past the first few, each doubling of `offset` has 1 << fineness symbols. */
static inline struct ranged_symbol symbol_in_range(unsigned offset, unsigned fineness)
{
    unsigned extra_count = 31 - __builtin_clz(offset | 1U << fineness) - fineness;
    return (struct ranged_symbol){(extra_count << fineness) + (offset >> extra_count),
                                  offset & ((1U << extra_count) - 1), extra_count};
}

/* For a length below LONGEST_MATCH. */
static inline struct ranged_symbol length_symbol(unsigned length)
{
    struct ranged_symbol ranged = symbol_in_range(length - 3, 2);
    ranged.symbol += END_OF_BLOCK + 1;
    return ranged;
}

static inline struct ranged_symbol distance_symbol(unsigned distance)
{
    return symbol_in_range(distance - 1, 1);
}

/* A match of any length is so many of the longest, and then up to two shorter ones, none below 3. */
struct match_parts {
    unsigned longest_count, rest, last;
};

static inline struct match_parts split_match(unsigned length)
{
    unsigned count = length / LONGEST_MATCH, rest = length % LONGEST_MATCH;
    return rest == 1 || rest == 2 ? (struct match_parts){count - 1, rest + LONGEST_MATCH - 3, 3}
                                  : (struct match_parts){count, rest, 0};
}

struct block_codes {
    struct huffman_code symbols, distances;
};

struct bit_kernels {
    /* Writes less than 16 bits for each byte that the tokens stand for. */
    void (*put_tokens)(struct bit_writer *writer, const struct tokens *tokens,
                       const struct block_codes *codes);
};

ISA_DECLARE(struct bit_kernels, bit_kernels);
