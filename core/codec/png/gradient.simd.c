/*
 * A slanted gradient filters to lone steps between runs of zeros. Coded run by run it is costly, but the
 * spacing of its steps repeats. So the start of each run is kept under two keys: which of the next 64 bytes
 * are zero, and which of the next 128.
 */
#include "core/codec/png/collector.h"

enum { KEY_BITS = 11, SHORTEST_KEPT_RUN = 8 };

struct history {
    uint32_t positions[2][1 << KEY_BITS];
    long distances[2]; /* Of the latest matches. */
};

struct repeat {
    long length, distance;
};

INLINE void try_distance(const uint8_t *at, const uint8_t *end, long distance, struct repeat *best)
{
    long length = distance > 0 && distance <= FARTHEST_MATCH ? common_length(at, at - distance, end) : 0;
    if (length > best->length)
        *best = (struct repeat){length, distance};
}

INLINE struct repeat longest_repeat(struct history *history, const struct scanlines *lines, const uint8_t *at)
{
    const uint8_t *end = lines->bytes + lines->nbytes;
    long position = at - lines->bytes;
    uint64_t short_key = zero_bits(at),
             long_key = (short_key ^ short_key >> 29) * 0xc2b2ae3d27d4eb4f + zero_bits(at + 64);
    uint32_t *by_short = &history->positions[0][hash_to(KEY_BITS, short_key)],
             *by_long = &history->positions[1][hash_to(KEY_BITS, long_key ^ long_key >> 32)];
    struct repeat best = {0};
    try_distance(at, end, position - *by_long, &best);
    try_distance(at, end, position - *by_short, &best);
    try_distance(at, end, history->distances[0], &best);
    try_distance(at, end, history->distances[1], &best);
    *by_short = *by_long = position;
    return best;
}

/* A far match costs about as much as two runs, so it has to stand for two steps. */
INLINE bool spans_two_steps(const uint8_t *at, long run, long length)
{
    return length > run + 1 && run + 1 + common_length(at + run + 1, NULL, at + length) < length;
}

INLINE bool take_repeat(struct collector *collector, struct history *history, const struct scanlines *lines,
                        const uint8_t *at, long run)
{
    struct repeat repeat = longest_repeat(history, lines, at);
    if (!spans_two_steps(at, run, repeat.length))
        return false;
    const uint8_t *earliest = MAX(collector->pending, lines->bytes + repeat.distance);
    for (; at > earliest && repeat.length < MOST_LENGTH && at[-1] == at[-1 - repeat.distance]; at--)
        repeat.length++;
    take_match(collector, at, repeat.length, repeat.distance);
    if (repeat.distance != history->distances[0])
        history->distances[1] = history->distances[0];
    history->distances[0] = repeat.distance;
    return true;
}

static void find_repeats(const struct scanlines *lines, struct tokens *tokens)
{
    const uint8_t *at = lines->bytes, *end = at + lines->nbytes;
    struct collector collector = {at, tokens->literals, tokens->matches};
    struct history history = {0};
    while (end - at >= SHORTEST_RUN) {
        uint64_t starts = run_starts(at, SHORTEST_KEPT_RUN);
        if (!starts) {
            at += 64 - SHORTEST_KEPT_RUN;
            continue;
        }
        at += __builtin_ctzll(starts);
        long run = common_length(at, NULL, end);
        if (run > 0 && run < LONGEST_MATCH && take_repeat(&collector, &history, lines, at, run)) {
            at = collector.pending;
            continue;
        }
        if (run >= SHORTEST_RUN)
            take_match(&collector, at + 1, run - 1, 1);
        at += MAX(run, 0);
    }
    take_rest(&collector, end, tokens);
}

const struct gradient_kernels ISA_NAMED(gradient_kernels) = {find_repeats};
