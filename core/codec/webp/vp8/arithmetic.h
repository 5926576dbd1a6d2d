/* VP8's binary arithmetic coder. */
#pragma once

#include <endian.h>
#include <math.h>
#include <string.h>

#include "core/codec/webp/vp8/tables.h"
#include "core/runtime/numbers.h"

enum { EVEN_CHANCE = 128 };

/* A digit takes less than a byte. The caller sees that there is room for that, and for eight more. */
struct arithmetic_coder {
    uint8_t *next;
    uint64_t low;
    unsigned range, count; /* `low` has 8 + `count` bits, and perhaps a carry. */
};

static inline struct arithmetic_coder coder_at(uint8_t *start)
{
    return (struct arithmetic_coder){start, .range = UINT8_MAX};
}

static inline void coder_flush(struct arithmetic_coder *coder)
{
    coder->count -= 32;
    uint64_t word = coder->low >> (coder->count + 8);
    coder->low -= word << (coder->count + 8);
    for (uint8_t *byte = coder->next, carry = (uint8_t)(word >> 32); carry;)
        carry = ++*--byte == 0;
    memcpy(coder->next, &(uint32_t){htobe32((uint32_t)word)}, sizeof(uint32_t));
    coder->next += sizeof(uint32_t);
}

/*
 * Digits cannot be foreseen, so nothing branches on one. Each waits for the last one's range, so the part of
 * that which the digit keeps is found by a single multiplication, in the top byte.
 */
static inline void put_digit(struct arithmetic_coder *coder, unsigned chance, unsigned digit)
{
    uint32_t if_one = -digit, share = (chance ^ if_one) + (257 & if_one);
    uint32_t scaled = coder->range * (share << 16) + ((256 - digit - share) << 16);
    unsigned range = scaled >> 24, shift = __builtin_clz(scaled);
    coder->low = (coder->low + ((coder->range - range) & if_one)) << shift;
    coder->range = range << shift;
    coder->count += shift;
    if (coder->count >= 32)
        coder_flush(coder);
}

static inline void put_literal(struct arithmetic_coder *coder, unsigned value, int bits)
{
    while (bits-- > 0)
        put_digit(coder, EVEN_CHANCE, value >> bits & 1);
}

static inline void put_leaf(struct arithmetic_coder *coder, const struct tree_path *path,
                            const uint8_t *chances)
{
    for (int i = 0; path->digits[i]; i++)
        put_digit(coder, chances[path->nodes[i]], path->digits[i] - '0');
}

/* Returns the end of what was coded. */
static inline uint8_t *coder_finish(struct arithmetic_coder *coder)
{
    coder->low <<= 32 - coder->count;
    coder->count = 32;
    coder_flush(coder);
    *coder->next = (uint8_t)coder->low;
    return coder->next + 1;
}

/* How often a node has had each digit. */
typedef uint32_t digit_counts[2];

static inline void count_leaf(digit_counts *nodes, const struct tree_path *path, uint32_t count)
{
    for (int i = 0; path->digits[i]; i++)
        nodes[path->nodes[i]][path->digits[i] - '0'] += count;
}

static inline uint8_t likeliest_chance(const digit_counts counts)
{
    uint64_t total = MAX((uint64_t)counts[0] + counts[1], 1),
             chance = (256ULL * counts[0] + total / 2) / total;
    return (uint8_t)CLAMP(chance, 1, UINT8_MAX);
}

static inline float digit_bits(unsigned chance, unsigned digit)
{
    return 8 - log2f((float)(digit ? 256 - chance : chance));
}

static inline float leaf_bits(const struct tree_path *path, const uint8_t *chances)
{
    float bits = 0;
    for (int i = 0; path->digits[i]; i++)
        bits += digit_bits(chances[path->nodes[i]], path->digits[i] - '0');
    return bits;
}
