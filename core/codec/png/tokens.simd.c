#include "core/codec/png/collector.h"

static void find_runs(const struct scanlines *lines, struct tokens *tokens)
{
    const uint8_t *at = lines->bytes, *end = at + lines->nbytes;
    struct collector collector = {at, tokens->literals, tokens->matches};
    while (end - at >= SHORTEST_RUN) {
        uint64_t starts = run_starts(at, SHORTEST_RUN);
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

enum { HASH_BITS = 12 };

INLINE unsigned hash(uint64_t key)
{
    return hash_to(HASH_BITS, key);
}

/* Of the first `nbytes`, a constant. */
INLINE uint64_t key_of(const uint8_t *at, int nbytes)
{
    uint64_t key = first_bytes(at, MIN(nbytes, 8));
#pragma GCC unroll 4
    for (int end = 16; end < nbytes + 8; end += 8)
        key = key * 0xc2b2ae3d27d4eb4f + load_word(at + MIN(end, nbytes) - 8);
    return key;
}

INLINE bool is_new(uint16_t *seen, uint64_t key)
{
    uint16_t check = hash_to(32, key), *slot = seen + hash(key);
    bool unseen = *slot != check;
    *slot = check;
    return unseen;
}

/* A new pixel costs literals, and a new four a match. The weights are fitted to real pictures. */
INLINE float bits_of_news(unsigned new_short, unsigned new_long, int step)
{
    return (float)(6 * step * new_short + 10 * new_long);
}

INLINE bool may_beat_for_step(const struct scanlines *lines, int step, float bits)
{
    enum { PIXELS = VECTOR_NBYTES / 4 };
    uint16_t seen_short[1 << HASH_BITS] = {0}, seen_long[1 << HASH_BITS] = {0};
    unsigned new_short = 0, new_long = 0;
    for (const uint8_t *row = lines->bytes + 1; row < lines->bytes + lines->nbytes;
         row += lines->row_nbytes) {
        for (const uint8_t *at = row; at < row + lines->row_nbytes - 1; at += PIXELS * step) {
            if (!any_bit(load_bytes(at) ^ load_bytes(at + lines->pixel_nbytes)))
                continue;
#pragma GCC unroll 4
            for (long i = 0; i < PIXELS * step; i += step) {
                new_short += is_new(seen_short, first_bytes(at + i, step));
                new_long += is_new(seen_long, key_of(at + i, 4 * step));
            }
            if (bits_of_news(new_short, new_long, step) >= bits)
                return false;
        }
    }
    return true;
}

static bool matches_may_beat(const struct scanlines *lines, float bits)
{
    return lines->pixel_nbytes % 3 == 0 ? may_beat_for_step(lines, 3, bits)
                                        : may_beat_for_step(lines, 4, bits);
}

/* Such a gradient filters to steps of 1, far apart. */
static enum shading shading_of(const struct scanlines *lines)
{
    enum { MOST_STEPS = 7 };
    size_t shaded = 0, busy = 0, count = lines->nbytes / 64;
    for (const uint8_t *at = lines->bytes; at < lines->bytes + 64 * count; at += 64) {
        ubytes beyond_one = {0};
        for (int i = 0; i < 64; i += VECTOR_NBYTES)
            beyond_one |= excess(load_bytes(at + i) + 1, repeat_lane(0x02020202));
        int steps = __builtin_popcountll(~zero_bits(at));
        bool is_busy = any_bit(beyond_one) | (steps > MOST_STEPS);
        busy += is_busy;
        shaded += !is_busy & (steps > 0);
    }
    return shaded <= count / 5 ? UNSHADED : shaded > busy ? MOSTLY_SHADED : PARTLY_SHADED;
}

const struct token_kernels ISA_NAMED(token_kernels) = {find_runs, matches_may_beat, shading_of};
