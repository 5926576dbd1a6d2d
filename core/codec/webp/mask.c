#include "core/codec/webp/mask.h"

#include <stdbool.h>

#include "core/codec/huffman.h"
#include "core/runtime/numbers.h"

enum {
    LITERALS = 256,
    GREEN_SYMBOLS = LITERALS + 24,
    SHORTEST_COPY = 4,
    LONGEST_COPY = 4096,
    /* The symbols in which a code's lengths are written. */
    LENGTH_SYMBOLS = 19,
    MANY_ZEROS = 18,
    FEWEST_ZEROS = 11,
    MOST_ZEROS = 138,
};

/* Symbols are counted on a first pass, which has no output, and written on a second. */
struct symbol_writer {
    uint8_t *to;
    uint64_t bits;
    int bit_count;
    uint32_t counts[MOST_SYMBOLS];
    struct huffman_code code;
};

static void put_bits(struct symbol_writer *writer, uint32_t value, int count)
{
    if (!writer->to)
        return;
    writer->bits |= (uint64_t)value << writer->bit_count;
    for (writer->bit_count += count; writer->bit_count >= 8; writer->bit_count -= 8, writer->bits >>= 8)
        *writer->to++ = (uint8_t)writer->bits;
}

static void put_symbol(struct symbol_writer *writer, int symbol)
{
    writer->counts[symbol]++;
    put_bits(writer, writer->code.words[symbol], writer->code.lengths[symbol]);
}

static void put_copy(struct symbol_writer *writer, uint32_t length, bool from_left)
{
    uint32_t value = length - 1;
    int extra_bits = value < 4 ? 0 : 30 - __builtin_clz(value);
    put_symbol(writer, LITERALS + 2 * extra_bits + (int)(value >> extra_bits));
    put_bits(writer, value & ((1U << extra_bits) - 1), extra_bits);
    put_bits(writer, from_left, 1);
}

static uint32_t repeated(const uint32_t *pixels, size_t at, size_t count, size_t distance)
{
    size_t end = at, limit = at < distance ? at : MIN(count, at + LONGEST_COPY);
    while (end < limit && pixels[end] == pixels[end - distance])
        end++;
    return (uint32_t)(end - at);
}

static void put_pixels(struct symbol_writer *writer, const uint32_t *pixels, size_t width, size_t count)
{
    for (size_t at = 0; at < count;) {
        uint32_t above = repeated(pixels, at, count, width), left = repeated(pixels, at, count, 1),
                 length = MAX(above, left);
        if (length < SHORTEST_COPY) {
            put_symbol(writer, (int)(pixels[at++] >> 8 & 255));
        } else {
            put_copy(writer, length, left > above);
            at += length;
        }
    }
}

static void put_lengths(struct symbol_writer *writer, const struct huffman_code *green)
{
    for (int at = 0; at < GREEN_SYMBOLS;) {
        int zeros = 0;
        while (zeros < MOST_ZEROS && at + zeros < GREEN_SYMBOLS && green->lengths[at + zeros] == 0)
            zeros++;
        if (zeros < FEWEST_ZEROS) {
            put_symbol(writer, green->lengths[at++]);
        } else {
            put_symbol(writer, MANY_ZEROS);
            put_bits(writer, zeros - FEWEST_ZEROS, 7);
            at += zeros;
        }
    }
}

/* Leaves the writer with green's code. Red, blue and alpha have one symbol each, which takes no bits. */
static void put_codes(struct symbol_writer *writer, uint8_t *to, const struct huffman_code *green)
{
    static const uint8_t order[LENGTH_SYMBOLS] = {17, 18, 0, 1,  2,  3,  4,  5,  16, 6,
                                                  7,  8,  9, 10, 11, 12, 13, 14, 15};
    put_lengths(writer, green);
    huffman_build(writer->counts, LENGTH_SYMBOLS, 7, &writer->code);
    writer->to = to;
    put_bits(writer, 0, 4); /* No transform, colour cache or further codes; and green's is not simple. */
    put_bits(writer, LENGTH_SYMBOLS - 4, 4);
    for (int i = 0; i < LENGTH_SYMBOLS; i++)
        put_bits(writer, writer->code.lengths[order[i]], 3);
    put_bits(writer, 0, 1); /* Every symbol's length follows. */
    put_lengths(writer, green);
    for (int i = 0; i < 3; i++)
        put_bits(writer, 1, 4);
    /* The distances are a simple code of 0, the pixel above, and 1, that to the left. */
    put_bits(writer, 3, 4);
    put_bits(writer, 1, 8);
    writer->code = *green;
}

uint8_t *mask_pack(uint8_t *to, const uint32_t *pixels, size_t width, size_t count)
{
    /* A code of one symbol would be read as taking no bits. */
    struct symbol_writer counter = {.counts = {[0] = 1, [255] = 1}}, writer = {0};
    put_pixels(&counter, pixels, width, count);
    huffman_build(counter.counts, GREEN_SYMBOLS, 15, &counter.code);
    put_codes(&writer, to, &counter.code);
    put_pixels(&writer, pixels, width, count);
    put_bits(&writer, 0, 7);
    return writer.to;
}
