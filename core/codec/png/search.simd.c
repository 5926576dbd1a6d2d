#include "core/codec/png/search.h"

#include "core/codec/png/collector.h"

enum {
    /* Shorter matches seldom pay unless they are near, and would crowd the chains. */
    HASHED_NBYTES = 6,
    /* Of a run, only the end is worth finding again. */
    LONGEST_PERIOD = 8,
    ENTERED_OF_RUN = 16,
    /* With a match in hand already, the search is this many times shallower. */
    SHALLOWER = 8,
};

struct offer {
    long length, distance, literal_bits, saved_bits;
};

/* Returns the place before in the same chain, or 0. */
INLINE long enter(struct search *search, const uint8_t *start, long position)
{
    uint32_t *latest =
        &search->latest[hash_to(SEARCH_HASH_BITS, first_bytes(start + position, HASHED_NBYTES))];
    uint32_t earlier = search->earlier[(size_t)position % FARTHEST_MATCH] = *latest;
    *latest = position;
    return earlier;
}

INLINE long price(const struct huffman_code *code, struct ranged_symbol ranged)
{
    return code->lengths[ranged.symbol] + ranged.extra_count;
}

INLINE void consider(const struct block_codes *prices, const uint8_t *at, const uint8_t *end, long distance,
                     struct offer *best)
{
    struct offer offer = {common_length(at, at - distance, end), distance,
                          .literal_bits = best->literal_bits};
    if (offer.length <= best->length || offer.length < SHORTEST_MATCH)
        return;
    for (long i = best->length; i < offer.length; i++)
        offer.literal_bits += prices->symbols.lengths[at[i]];
    struct ranged_symbol length = offer.length < LONGEST_MATCH
                                      ? length_symbol(offer.length)
                                      : (struct ranged_symbol){.symbol = LONGEST_MATCH_SYMBOL};
    offer.saved_bits = offer.literal_bits - price(&prices->symbols, length) -
                       price(&prices->distances, distance_symbol(distance));
    if (offer.saved_bits > best->saved_bits)
        *best = offer;
}

INLINE struct offer best_offer(struct search *search, const struct scanlines *lines, long position, int depth)
{
    const uint8_t *at = lines->bytes + position,
                  *end = at + MIN((long)lines->nbytes - position, LONGEST_MATCH);
    struct offer best = {0};
    if (position >= lines->pixel_nbytes) {
        long period = load_lane(at) == load_lane(at - 1) ? 1 : lines->pixel_nbytes;
        if (first_bytes(at, SHORTEST_MATCH) == first_bytes(at - period, SHORTEST_MATCH))
            consider(&search->prices, at, end, period, &best);
    }
    long earlier = enter(search, lines->bytes, position), earliest = MAX(position - FARTHEST_MATCH, 0);
    for (int tries = best.length >= HASHED_NBYTES ? search->depth / SHALLOWER : depth;
         tries > 0 && earlier > earliest && at + best.length < end; tries--) {
        /* To be longer, it must agree where the best so far ends. */
        long probe = MAX(best.length - 3, 0);
        if (load_lane(at + probe) == load_lane(lines->bytes + earlier + probe))
            consider(&search->prices, at, end, position - earlier, &best);
        earlier = search->earlier[(size_t)earlier % FARTHEST_MATCH];
    }
    return best;
}

static void find(struct search *search, const struct scanlines *lines, struct tokens *tokens)
{
    const uint8_t *start = lines->bytes;
    long position = (long)search->position;
    struct collector collector = {start + position, tokens->literals, tokens->matches};
    for (int count = 1; count <= MOST_BLOCK_TOKENS && position < (long)lines->nbytes; count++) {
        struct offer offer = best_offer(search, lines, position, search->depth);
        long entered = position + 1;
        /* A literal first may lead to a better match. */
        for (; offer.length > 0 && offer.length < LONGEST_MATCH && count < MOST_BLOCK_TOKENS;
             count++, position++) {
            struct offer next = best_offer(search, lines, entered++, search->depth / SHALLOWER);
            if (next.saved_bits <= offer.saved_bits)
                break;
            offer = next;
        }
        if (offer.length > 0)
            take_match(&collector, start + position, offer.length, offer.distance);
        position += MAX(offer.length, 1);
        if (offer.distance <= LONGEST_PERIOD)
            entered = MAX(entered, position - ENTERED_OF_RUN);
        while (entered < position)
            enter(search, start, entered++);
    }
    take_rest(&collector, start + position, tokens);
    search->position = position;
}

const struct search_kernels ISA_NAMED(search_kernels) = {find};
