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

static const int KEYED_PIXELS[] = {1, 2, 4, 8};

/* Where so many pixels in a row were last seen. */
struct history {
    uint32_t positions[COUNT_OF(KEYED_PIXELS)][1 << HASH_BITS];
};

INLINE uint32_t *slot_for(struct history *history, int table, const uint8_t *at, int step)
{
    return &history->positions[table][hash(key_of(at, KEYED_PIXELS[table] * step))];
}

INLINE void remember(struct history *history, const uint8_t *start, long position, int step)
{
#pragma GCC unroll 4
    for (int table = 0; table < COUNT_OF(KEYED_PIXELS); table++)
        *slot_for(history, table, start + position, step) = position;
}

/* Candidates are compared on this many bytes. */
enum { COMPARED_NBYTES = MIN(VECTOR_NBYTES, 63) };

/* A candidate's length, and then its nearness, as one number. */
INLINE unsigned long score(const uint8_t *start, long position, long earlier)
{
    unsigned long distance = position - earlier;
    uint64_t equal = equal_bits(load_bytes(start + position), load_bytes(start + earlier));
    unsigned long length = __builtin_ctzll(~equal | 1ULL << COMPARED_NBYTES);
    return (length << 16 | (UINT16_MAX - distance)) & -(unsigned long)(distance - 1 < FARTHEST_MATCH);
}

INLINE unsigned long best_score(struct history *history, const struct scanlines *lines, long position,
                                int step)
{
    const uint8_t *start = lines->bytes;
    unsigned long left = score(start, position, MAX(position - lines->pixel_nbytes, 0));
    unsigned long above = score(start, position, MAX(position - (long)lines->row_nbytes, 0));
    unsigned long best = MAX(left, above);
#pragma GCC unroll 4
    for (int table = 0; table < COUNT_OF(KEYED_PIXELS); table++) {
        unsigned long remembered = score(start, position, *slot_for(history, table, start + position, step));
        best = MAX(best, remembered);
    }
    return best;
}

/* How many of the three bytes before a match belong to it too. */
INLINE long reach_back(const uint8_t *at, long distance, long most)
{
    uint32_t differences = load_lane(at - 4) ^ load_lane(at - distance - 4);
    return MIN(__builtin_clz(differences | 1) / 8, most);
}

/* A match pays for its distance every LONGEST_MATCH bytes, so a far one leaves a run to a near one. */
INLINE const uint8_t *useful_end(const struct scanlines *lines, const uint8_t *at, long distance)
{
    const uint8_t *end = lines->bytes + lines->nbytes;
    if (distance <= lines->pixel_nbytes || end - at <= LONGEST_MATCH)
        return end;
    const uint8_t *cut = at + LONGEST_MATCH;
    return equal_bits(load_bytes(cut), load_bytes(cut - lines->pixel_nbytes)) == ALL_EQUAL ? cut : end;
}

/* Takes a match that is known for `length` bytes as far as it goes, and returns its length from `at`. */
INLINE long take_in_full(struct collector *collector, const struct scanlines *lines, const uint8_t *at,
                         long length, long distance)
{
    const uint8_t *end = lines->bytes + lines->nbytes;
    if (length == COMPARED_NBYTES)
        length = common_length(at, at - distance, useful_end(lines, at, distance));
    long back = at - lines->bytes - distance >= 4 ? reach_back(at, distance, at - collector->pending) : 0;
    take_match(collector, at - back, length + back, distance);
    /* Its source is too far back by now to be found again. */
    while (length == MOST_LENGTH &&
           (length = common_length(collector->pending, collector->pending - distance, end)) >= SHORTEST_MATCH)
        take_match(collector, collector->pending, length, distance);
    return collector->pending - at;
}

/* Returns the bytes of whole pixels that are now in a match, or the one pixel that is not. */
INLINE long match_at(struct collector *collector, struct history *history, const struct scanlines *lines,
                     long position, int step)
{
    unsigned long best = best_score(history, lines, position, step);
    remember(history, lines->bytes, position, step);
    long length = MIN((long)(best >> 16), (long)lines->nbytes - position);
    if (length < step)
        return step;
    length = take_in_full(collector, lines, lines->bytes + position, length,
                          UINT16_MAX - (long)(best & UINT16_MAX));

    /* Of the pixels within, the second and the last two are the ones worth finding again. */
    long last = position + (long)ROUND_UP((unsigned)length, step) - step;
    remember(history, lines->bytes, MIN(position + step, last), step);
    remember(history, lines->bytes, MAX(last - step, position), step);
    remember(history, lines->bytes, last, step);
    return last + step - position;
}

/* Only the starts of pixels are tried, `step` bytes apart; each row's filter byte shifts where those are. */
INLINE void match_pixels(struct scanlines lines, int step, struct tokens *tokens)
{
    struct history history = {0};
    struct collector collector = {lines.bytes, tokens->literals, tokens->matches};
    for (long row = 1; row < (long)lines.nbytes; row += (long)lines.row_nbytes) {
        long covered = MAX(collector.pending - lines.bytes - row, 0),
             row_end = row + (long)lines.row_nbytes - 1;
        for (long position = row + ROUND_UP(covered, step); position < row_end;)
            position += match_at(&collector, &history, &lines, position, step);
    }
    take_rest(&collector, lines.bytes + lines.nbytes, tokens);
}

static void find_matches(const struct scanlines *lines, struct tokens *tokens)
{
    if (lines->pixel_nbytes % 3 == 0)
        match_pixels(*lines, 3, tokens);
    else
        match_pixels(*lines, 4, tokens);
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

const struct token_kernels ISA_NAMED(token_kernels) = {find_runs, find_matches, matches_may_beat};
