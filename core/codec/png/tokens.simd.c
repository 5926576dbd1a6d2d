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

INLINE uint64_t zero_bits(const uint8_t *bytes)
{
    uint64_t bits = 0;
    for (int i = 0; i < 64; i += VECTOR_NBYTES)
        bits |= equal_bits(load_bytes(bytes + i), (ubytes){0}) << i;
    return bits;
}

/* Where zeros are common they cost a bit or two each, so a shorter run would save time at most. */
enum { SHORTEST_RUN = 16 };

static void find_runs(const struct scanlines *lines, struct tokens *tokens)
{
    const uint8_t *at = lines->bytes, *end = at + lines->nbytes;
    struct collector collector = {at, tokens->literals, tokens->matches};
    while (end - at >= SHORTEST_RUN) {
        uint64_t starts = zero_bits(at);
        for (int known = 1; known < SHORTEST_RUN; known *= 2)
            starts &= starts >> known;
        if (!starts) {
            at += 64 - SHORTEST_RUN;
            continue;
        }
        /* The first zero stays a literal, for the match to repeat. */
        at += __builtin_ctzll(starts) + 1;
        long length = common_length(at, NULL, end);
        if (length >= SHORTEST_MATCH)
            take_match(&collector, at, length, 1);
        at += MAX(length, 0);
    }
    take_rest(&collector, end, tokens);
}

INLINE uint64_t load_word(const uint8_t *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

INLINE uint16_t *slot_for(uint16_t *table, uint64_t key)
{
    return table + (key * 0x9e3779b97f4a7c15 >> (64 - __builtin_ctz(MATCH_TABLE_SIZE)));
}

/* The first 16 bytes' common length, and then nearness, as one number. */
INLINE long score(const uint8_t *at, long distance, long position)
{
    distance = distance > 0 && distance <= MIN(position, FARTHEST_MATCH) ? distance : 0;
    long length = __builtin_ctzll(~equal_bits(load_bytes(at), load_bytes(at - distance)) |
                                  1ULL << (MIN(VECTOR_NBYTES, 63)));
    return distance ? length << 16 | (UINT16_MAX - distance) : 0;
}

INLINE void match_pixels(const struct scanlines *lines, int pixel_nbytes, struct tokens *tokens)
{
    uint16_t long_table[MATCH_TABLE_SIZE] = {0}, short_table[MATCH_TABLE_SIZE] = {0};
    const uint8_t *start = lines->bytes, *end = start + lines->nbytes, *row = start + 1, *at = row;
    struct collector collector = {start, tokens->literals, tokens->matches};
    while (at < end) {
        long position = at - start;
        uint64_t word = load_word(at);
        uint16_t *long_slot = slot_for(long_table, word), *short_slot = slot_for(short_table, word << 32);
        long best = MAX(score(at, (uint16_t)(position - *long_slot), position),
                        score(at, (uint16_t)(position - *short_slot), position));
        best = MAX(best, score(at, pixel_nbytes, position));
        best = MAX(best, score(at, lines->row_nbytes, position));
        *long_slot = *short_slot = position;
        long length = MIN(best >> 16, end - at), distance = UINT16_MAX - (best & UINT16_MAX);
        if (length < SHORTEST_MATCH) {
            at += pixel_nbytes;
        } else {
            if (length >= MIN(VECTOR_NBYTES, 63))
                length = common_length(at, at - distance, end);
            while (at > collector.pending && at - distance > start && at[-1] == at[-1 - distance] &&
                   length < MOST_LENGTH)
                at--, length++;
            take_match(&collector, at, length, distance);
            at += length;
        }
        while (at >= row + lines->row_nbytes - 1)
            row += lines->row_nbytes;
        at = row + ROUND_UP((size_t)MAX(at - row, 0), pixel_nbytes);
    }
    take_rest(&collector, end, tokens);
}

static void find_matches(const struct scanlines *lines, struct tokens *tokens)
{
    if (lines->pixel_nbytes % 3 == 0)
        match_pixels(lines, 3, tokens);
    else
        match_pixels(lines, 4, tokens);
}

const struct token_kernels ISA_NAMED(token_kernels) = {find_runs, find_matches};
