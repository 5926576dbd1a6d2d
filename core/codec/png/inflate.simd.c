/*
 * Filtered photographs are short literals and short matches, so one look-up gives up to three literals, or a
 * literal and a length. Flat pictures are runs, which are stored a vector at a time.
 */
#include "core/codec/png/inflate.h"

#include "core/simd/bytes.h"

enum { SHORT_COPY_NBYTES = 32 };

/* All 64 bits are true after a refill, though only whole bytes are counted. */
struct bit_reader {
    const uint8_t *next;
    uint64_t bits;
    unsigned count; /* In its lowest six bits. */
};

INLINE void refill(struct bit_reader *reader)
{
    reader->bits |= peek_bits(reader->next, 0) << reader->count % 64;
    reader->next += ~reader->count / 8 % 8;
    reader->count |= 56;
}

/* Only the lowest six bits of `count` matter, so an entry need not be masked. */
INLINE void drop(struct bit_reader *reader, unsigned count)
{
    reader->bits >>= count % 64;
    reader->count -= count;
}

/* Drops an entry's bits, and returns the last `extra_count` of them. */
INLINE size_t take_extra(struct bit_reader *reader, unsigned count, unsigned extra_count)
{
    size_t extra = (reader->bits & ((1ULL << count % 64) - 1)) >> (count - extra_count) % 64;
    drop(reader, count);
    return extra;
}

INLINE void fill_with(uint8_t *to, const uint8_t *end, uint32_t pattern)
{
    for (ubytes repeated = repeat_lane(pattern); to < end; to += 2L * VECTOR_NBYTES) {
        store_bytes(to, repeated);
        store_bytes(to + VECTOR_NBYTES, repeated);
    }
}

INLINE void copy_long(uint8_t *to, size_t length, size_t distance)
{
    const uint8_t *from = to - distance, *end = to + length;
    if (distance == 1 || distance == 4) {
        fill_with(to, end, distance == 1 ? *from * 0x01010101U : load_lane(from));
        return;
    }
    /* Each copy doubles the part that is right. */
    for (; to - from < VECTOR_NBYTES && to < end; to += to - from)
        store_bytes(to, load_bytes(from));
    for (; to < end; to += VECTOR_NBYTES, from += VECTOR_NBYTES)
        store_bytes(to, load_bytes(from));
}

INLINE void copy_match(uint8_t *to, size_t length, size_t distance)
{
    typedef uint8_t short_copy __attribute__((vector_size(MIN(SHORT_COPY_NBYTES, VECTOR_NBYTES))));
    if (__builtin_expect(length > MIN(distance, sizeof(short_copy)), false)) {
        copy_long(to, length, distance);
        return;
    }
    short_copy bytes;
    memcpy(&bytes, to - distance, sizeof bytes);
    memcpy(to, &bytes, sizeof bytes);
}

INLINE uint32_t symbol_at(const struct lookup *lookup, const struct bit_reader *reader)
{
    return lookup->symbols[reader->bits % (1 << SYMBOL_INDEX_BITS)];
}

INLINE uint8_t *put_literals(uint8_t *to, uint32_t entry)
{
    memcpy(to, &(uint32_t){entry >> 8}, sizeof entry);
    return to + entry / ENTRY_ONE_LITERAL % 4;
}

/* Takes 48 bits at most, which leaves enough for the next look-up. Returns 0 for a faulty distance. */
INLINE size_t take_match(struct bit_reader *reader, const struct lookup *lookup, uint32_t entry,
                         size_t *length)
{
    *length = SHORTEST_MATCH + (entry >> 16 & 0xff) + take_extra(reader, entry - ENTRY_LENGTH, entry >> 24);
    entry = lookup->distances[reader->bits % (1 << DISTANCE_INDEX_BITS)];
    if (__builtin_expect(entry & ENTRY_RARE, false) &&
        (entry = lookup_long_distance(lookup, reader->bits)) == ENTRY_OTHER)
        return 0;
    return (entry >> 16) + take_extra(reader, entry, entry >> 8);
}

/* The next entry is looked up before each refill, so that it does not wait for it. */
INLINE enum inflate_outcome inflate_words(struct bit_reader *reader, struct inflation *inflation,
                                          const struct lookup *lookup)
{
    const uint8_t *last_next = inflation->input + inflation->input_nbytes + sizeof reader->bits;
    uint32_t entry = symbol_at(lookup, reader);
    for (refill(reader); inflation->to < inflation->stop && reader->next <= last_next; refill(reader)) {
        if (!(entry & ENTRY_LENGTH)) {
            inflation->to = put_literals(inflation->to, entry);
            drop(reader, entry);
            entry = symbol_at(lookup, reader);
        } else if (__builtin_expect(!(entry & ENTRY_RARE), true)) {
            inflation->to = put_literals(inflation->to, entry);
            size_t length, distance = take_match(reader, lookup, entry, &length);
            entry = symbol_at(lookup, reader);
            if (distance - 1 >= (size_t)(inflation->to - inflation->history))
                return INFLATE_FAULTY;
            copy_match(inflation->to, length, distance);
            inflation->to += length;
        } else if (entry != ENTRY_OTHER) {
            drop(reader, entry & ENTRY_USED_BITS);
            return INFLATE_BLOCK_ENDED;
        } else if ((entry = lookup_long_symbol(lookup, reader->bits)) == ENTRY_OTHER) {
            return INFLATE_FAULTY;
        }
    }
    return INFLATE_PAUSED;
}

static enum inflate_outcome inflate(struct inflation *shared, const struct lookup *lookup)
{
    /* A copy that no store can alias stays in registers. */
    struct inflation inflation = *shared;
    struct bit_reader reader = {.next = inflation.input + inflation.position / 8};
    refill(&reader);
    drop(&reader, inflation.position % 8);
    enum inflate_outcome outcome = inflate_words(&reader, &inflation, lookup);
    shared->position = 8 * (size_t)(reader.next - inflation.input) - reader.count % 64;
    shared->to = inflation.to;
    return outcome;
}

const struct inflate_kernels ISA_NAMED(inflate_kernels) = {inflate};
