/*
 * Finds pixels that have come before, in pictures that are mostly runs of one colour. A match that outlasts a
 * run must hold the edge where that run ends, so history is kept by edge: a colour and the next. That finds
 * at once what a search byte by byte finds only deep in its chains, such as a gradient's row, shifted
 * sideways.
 *
 * A "unit" is a pixel of 8-bit samples, or half a pixel of 16-bit ones.
 */
#include <limits.h>

#include "core/codec/png/collector.h"

enum {
    PIECE_UNITS = 2048,
    EDGE_BITS = 11,
    COLOUR_BITS = 12,
    WAYS = 8,
    COLOUR_WAY = WAYS - 1,
    /* Then come the pixels to the left and above. */
    CANDIDATES = WAYS + 2,
    COMPARED_NBYTES = 64,
    /* Twice the distance takes one more bit, which this much more length makes up for. */
    NBYTES_A_BIT = 3,
};

typedef uint16_t ways __attribute__((vector_size(WAYS * sizeof(uint16_t))));

/* Positions modulo 65536, latest first. A stale one does no harm, since every match is compared. */
struct history {
    ways edges[1 << EDGE_BITS];
    uint16_t colours[1 << COLOUR_BITS];
};

/* The runs of part of a row. */
struct piece {
    long start;
    unsigned unit_count, left, above; /* The last two are distances. */
    uint64_t last_units[PIECE_UNITS / 64];
    uint32_t runs_before[PIECE_UNITS / 64];
    /* For each run, how far back its edge was seen; and in COLOUR_WAY its colour, or 0 if that is new. */
    ways distances[PIECE_UNITS];
};

struct repeat {
    long length, distance;
};

/* Bit i is set where unit i, of `count`, differs from the next pixel's. */
INLINE uint64_t find_last_units(const uint8_t *at, unsigned count, int step, long pixel_nbytes)
{
    uint64_t bits = 0;
#pragma GCC unroll 16
    for (int i = 0; i < 64; i += LANES, at += (long)LANES * step) {
        uints changes = step == 4 ? (uints)(load_bytes(at) ^ load_bytes(at + pixel_nbytes))
                                  : (load_spread(at, 3) ^ load_spread(at + pixel_nbytes, 3)) << 8;
        bits |= (uint64_t)nonzero_lane_bits(changes) << i;
    }
    uint64_t last = 1ULL << (count - 1) % 64;
    return count > 64 ? bits : (bits & (last - 1)) | last;
}

/* Enters the run that ends at `position`. Nothing lies further back than `reach`. */
INLINE ways enter_run(struct history *history, const uint8_t *bytes, long position, uint16_t reach,
                      uint16_t left, int step)
{
    const uint8_t *at = bytes + position;
    ways *edge = &history->edges[hash_to(EDGE_BITS, first_bytes(at, 2 * step))];
    ways distances = (uint16_t)position - *edge, usable = (ways)(distances - 1 < reach);
    *edge = __builtin_shufflevector(*edge, (ways){0}, 8, 0, 1, 2, 3, 4, 5, 6) | (ways){position};
    distances = (distances & usable) | (left & ~usable);

    uint16_t *colour = &history->colours[hash_to(COLOUR_BITS, first_bytes(at, step))];
    unsigned distance = (uint16_t)(position - *colour);
    *colour = position;
    distance &= -(distance <= reach);
    distances[COLOUR_WAY] = distance & -(first_bytes(at - distance, step) == first_bytes(at, step));
    return distances;
}

INLINE void enter_piece(struct history *history, struct piece *piece, const uint8_t *bytes, int step)
{
    const long start = piece->start, left = piece->left;
    long run_start = start;
    unsigned run_count = 0;
    for (long unit = 0; unit < piece->unit_count; unit += 64) {
        uint64_t bits = find_last_units(bytes + start + unit * step, piece->unit_count - unit, step, left);
        piece->last_units[unit / 64] = bits;
        piece->runs_before[unit / 64] = run_count;
        for (; bits; bits &= bits - 1) {
            long position = start + (unit + __builtin_ctzll(bits)) * step;
            uint16_t reach = start < FARTHEST_MATCH ? MIN(run_start, FARTHEST_MATCH) : FARTHEST_MATCH;
            piece->distances[run_count++] = enter_run(history, bytes, position, reach, left, step);
            run_start = position + step;
        }
    }
}

/* Up to COMPARED_NBYTES. */
INLINE unsigned short_length(const uint8_t *at, const uint8_t *earlier)
{
    uint64_t equal = 0;
    for (int i = 0; i < COMPARED_NBYTES; i += VECTOR_NBYTES)
        equal |= equal_bits(load_bytes(at + i), load_bytes(earlier + i)) << i;
    return trailing_zeros(~equal);
}

/* Up to LONGEST_MATCH, of a match that fills the first comparison. It takes no branch. */
INLINE unsigned long_length(const uint8_t *at, const uint8_t *earlier)
{
    unsigned length = __builtin_ctz((load_lane(at + 256) ^ load_lane(earlier + 256)) | 0x10000) / 8;
#pragma GCC unroll 3
    for (int i = 256 - COMPARED_NBYTES; i > 0; i -= COMPARED_NBYTES) {
        unsigned part = short_length(at + i, earlier + i);
        length = part + (length & -(part / COMPARED_NBYTES));
    }
    return COMPARED_NBYTES + length;
}

/* A score is a length and then a nearness, as one number. */
INLINE int score_of(unsigned length, unsigned distance)
{
    return (int)(length << 16) - (int)distance;
}

INLINE struct repeat repeat_of(int score)
{
    return (struct repeat){(score >> 16) + 1, (uint16_t)-score};
}

INLINE struct repeat best_long_repeat(const uint8_t *at, const int *scores)
{
    unsigned long_ones = 0;
#pragma GCC unroll 10
    for (int i = 0; i < CANDIDATES; i++)
        long_ones |= (scores[i] >= score_of(COMPARED_NBYTES, FARTHEST_MATCH)) << i;
    long best = 0;
    for (; long_ones; long_ones &= long_ones - 1) {
        unsigned distance = repeat_of(scores[__builtin_ctz(long_ones)]).distance,
                 length = long_length(at, at - distance);
        long worth = length + (long)NBYTES_A_BIT * __builtin_clz(distance);
        best = MAX(best, worth << 32 | score_of(length, distance));
    }
    return repeat_of((int)best);
}

INLINE struct repeat best_repeat(const struct piece *piece, const uint16_t *distances, const uint8_t *at)
{
    int scores[CANDIDATES], best[2] = {INT_MIN, INT_MIN};
#pragma GCC unroll 10
    for (int i = CANDIDATES - 1; i >= 0; i--) {
        unsigned distance = i < WAYS ? distances[i] : i == WAYS ? piece->left : piece->above;
        scores[i] = score_of(short_length(at, at - distance), distance);
        best[i % 2] = MAX(best[i % 2], scores[i]);
    }
    struct repeat repeat = repeat_of(MAX(best[0], best[1]));
    return repeat.length < COMPARED_NBYTES ? repeat : best_long_repeat(at, scores);
}

/* A match pays for its distance every LONGEST_MATCH bytes, so only a run or a repeated row is followed on. */
INLINE bool is_worth_following(const struct piece *piece, const uint8_t *at, long distance)
{
    const uint8_t *next = at + LONGEST_MATCH;
    return distance == piece->left ||
           (distance == piece->above && short_length(next, next - piece->left) < COMPARED_NBYTES);
}

/* How many of the three bytes before a match belong to it too. */
INLINE long reach_back(const uint8_t *at, long distance, long most)
{
    uint32_t differences = load_lane(at - 4) ^ load_lane(at - distance - 4);
    return MIN(__builtin_clz(differences | 1) / 8, most);
}

/* Returns the length of the match from `at` on. */
INLINE long take_repeat(struct collector *collector, const struct piece *piece, const struct scanlines *lines,
                        const uint8_t *at, struct repeat repeat)
{
    const uint8_t *end = lines->bytes + lines->nbytes;
    long back = at - lines->bytes - repeat.distance >= 4
                    ? reach_back(at, repeat.distance, at - collector->pending)
                    : 0;
    if (__builtin_expect(repeat.length > MIN(LONGEST_MATCH - 4, end - at), false)) {
        long most = is_worth_following(piece, at, repeat.distance) ? MOST_LENGTH : LONGEST_MATCH;
        repeat.length = most == MOST_LENGTH ? common_length(at, at - repeat.distance, end) : repeat.length;
        repeat.length = MIN(repeat.length, MIN(most - back, end - at));
    }
    take_match(collector, at - back, back + repeat.length, repeat.distance);
    return repeat.length;
}

/* Returns how many units are now in a match, or 1 for the one that is not. */
INLINE unsigned match_unit(struct collector *collector, const struct piece *piece,
                           const struct scanlines *lines, unsigned unit, int step)
{
    const uint8_t *at = lines->bytes + piece->start + (long)unit * step;
    unsigned run = piece->runs_before[unit / 64] +
                   __builtin_popcountll(piece->last_units[unit / 64] & ((1ULL << unit % 64) - 1));
    const uint16_t *distances = (const uint16_t *)&piece->distances[run];
    struct repeat repeat = {0, piece->left};
    if (distances[COLOUR_WAY] > 0)
        repeat = best_repeat(piece, distances, at);
    else if (first_bytes(at, step) == first_bytes(at - piece->left, step))
        repeat.length = common_length(at, at - piece->left, at + LONGEST_MATCH);
    if (repeat.length < step)
        return 1;
    return DIVIDE_UP((unsigned)take_repeat(collector, piece, lines, at, repeat), (unsigned)step);
}

/* Only the starts of units are tried; each row's filter byte shifts where those are. */
INLINE void match_units(struct scanlines lines, int step, struct tokens *tokens)
{
    struct history history = {0};
    struct piece piece;
    struct collector collector = {lines.bytes, tokens->literals, tokens->matches};
    const long row_nbytes = (long)lines.row_nbytes;
    piece.left = lines.pixel_nbytes;
    for (long row = 0; row < (long)lines.nbytes; row += row_nbytes) {
        piece.above = row > 0 && row_nbytes <= FARTHEST_MATCH ? row_nbytes : piece.left;
        for (piece.start = row + 1; piece.start < row + row_nbytes; piece.start += (long)PIECE_UNITS * step) {
            piece.unit_count = MIN((row + row_nbytes - piece.start) / step, PIECE_UNITS);
            long done_nbytes = MAX(collector.pending - lines.bytes, 1 + piece.left) - piece.start;
            unsigned unit = DIVIDE_UP(MAX(done_nbytes, 0), step);
            if (unit < piece.unit_count)
                enter_piece(&history, &piece, lines.bytes, step);
            while (unit < piece.unit_count)
                unit += match_unit(&collector, &piece, &lines, unit, step);
        }
    }
    take_rest(&collector, lines.bytes + lines.nbytes, tokens);
}

static void find_matches(const struct scanlines *lines, struct tokens *tokens)
{
    if (lines->pixel_nbytes % 3 == 0)
        match_units(*lines, 3, tokens);
    else
        match_units(*lines, 4, tokens);
}

const struct match_kernels ISA_NAMED(match_kernels) = {find_matches};
