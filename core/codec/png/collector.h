/* What the ways of finding matches share. Only for *.simd.c files. */
#pragma once

#include "core/codec/png/tokens.h"
#include "core/simd/bytes.h"

enum { MOST_LENGTH = UINT16_MAX / LONGEST_MATCH * LONGEST_MATCH };

static const uint64_t ALL_EQUAL = UINT64_MAX >> (64 - VECTOR_NBYTES);

/* Fills in tokens from the start. */
struct collector {
    const uint8_t *pending; /* The first byte that is in no token yet. */
    uint8_t *literal;
    struct match *match;
};

INLINE void take_literals(struct collector *collector, const uint8_t *end)
{
    long count = end - collector->pending, i = 0;
    do
        store_bytes(collector->literal + i, load_bytes(collector->pending + i));
    while ((i += VECTOR_NBYTES) < count);
    collector->literal += count;
}

INLINE void take_match(struct collector *collector, const uint8_t *start, long length, long distance)
{
    take_literals(collector, start);
    *collector->match++ = (struct match){start - collector->pending, length, distance};
    collector->pending = start + length;
}

INLINE void take_rest(struct collector *collector, const uint8_t *end, struct tokens *tokens)
{
    take_literals(collector, end);
    tokens->literal_count = collector->literal - tokens->literals;
    tokens->match_count = collector->match - tokens->matches;
}

/* How many bytes at `at` repeat those at `earlier`, or with NULL are zero. */
INLINE long common_length(const uint8_t *at, const uint8_t *earlier, const uint8_t *end)
{
    long most = MIN(end - at, MOST_LENGTH), length = 0;
    for (; length < most; length += VECTOR_NBYTES) {
        uint64_t equal =
            equal_bits(load_bytes(at + length), earlier ? load_bytes(earlier + length) : (ubytes){0});
        if (equal != ALL_EQUAL)
            return MIN(length + __builtin_ctzll(~equal), most);
    }
    return most;
}

INLINE uint64_t load_word(const uint8_t *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

/* Up to eight, as a key. */
INLINE uint64_t first_bytes(const uint8_t *from, int count)
{
    return load_word(from) << (64 - 8 * count);
}

INLINE unsigned hash_to(int bits, uint64_t key)
{
    return key * 0x9e3779b97f4a7c15 >> (64 - bits);
}

/* Bit i is set where byte i of the next 64 is zero. */
INLINE uint64_t zero_bits(const uint8_t *bytes)
{
    uint64_t bits = 0;
    for (int i = 0; i < 64; i += VECTOR_NBYTES)
        bits |= equal_bits(load_bytes(bytes + i), (ubytes){0}) << i;
    return bits;
}

/* Where zeros are common they cost a bit or two each, so a match for a shorter run gains nothing. */
enum { SHORTEST_RUN = 16 };

/* Bit i is set where `length` zeros, a constant power of two, start within the next 64 bytes. */
INLINE uint64_t run_starts(const uint8_t *bytes, int length)
{
    uint64_t starts = zero_bits(bytes);
    for (int known = 1; known < length; known *= 2)
        starts &= starts >> known;
    return starts;
}
