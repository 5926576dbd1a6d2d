/* Nothing here is a vector, but the wider instruction sets have quicker shifts. */
#include <endian.h>

#include "core/codec/jpeg/huffman.h"
#include "core/codec/jpeg/inverse.h"
#include "core/codec/jpeg/zigzag.h"
#include "core/runtime/numbers.h"
#include "core/simd/vector.h"

enum { LAST_PLACE = DCTSIZE2 - 1, BAD_CODE = -1 };

struct entropy_reader {
    const uint8_t *next;
    uint64_t bits; /* From the top. */
    unsigned count;
};

/* Leaves at least 56 bits, with no branch. */
INLINE void refill(struct entropy_reader *reader)
{
    uint64_t word;
    memcpy(&word, reader->next, sizeof word);
    reader->bits |= be64toh(word) >> reader->count;
    reader->next += (63 - reader->count) / 8;
    reader->count |= 56;
}

INLINE unsigned peek(const struct entropy_reader *reader, int count)
{
    return (unsigned)(reader->bits >> (64 - count));
}

INLINE void skip(struct entropy_reader *reader, unsigned count)
{
    reader->bits <<= count;
    reader->count -= count;
}

INLINE int read_symbol(struct entropy_reader *reader, const struct huffman_table *table)
{
    unsigned entry = table->short_codes[peek(reader, LOOKUP_BITS)];
    if (__builtin_expect(entry != 0, true)) {
        skip(reader, entry & 63);
        return (int)(entry >> 8);
    }
    for (int length = LOOKUP_BITS + 1; length <= MAX_CODE_BITS; length++) {
        int code = (int)peek(reader, length);
        if (code < table->code_ends[length]) {
            skip(reader, length);
            return table->symbols[code + table->index_offsets[length]];
        }
    }
    skip(reader, MAX_CODE_BITS);
    return BAD_CODE;
}

INLINE int read_value(struct entropy_reader *reader, int size)
{
    unsigned bits = (unsigned)(reader->bits >> 1 >> (63 - size));
    skip(reader, size);
    return coefficient_value(bits, size);
}

INLINE bool read_dc(struct entropy_reader *reader, const struct huffman_table *table, int16_t *last,
                    JCOEF *block)
{
    refill(reader);
    int size = read_symbol(reader, table);
    if (size == BAD_CODE)
        return false;
    block[0] = *last = (int16_t)(*last + read_value(reader, size));
    return true;
}

INLINE size_t index_of(enum block_order order, size_t place)
{
    return order == IN_BATCH ? place * BATCH_BLOCKS : zigzag[place];
}

/* Starts, and leaves, with at least LOOKUP_BITS bits: looking up need not wait for the refill. */
INLINE bool read_ac(struct entropy_reader *reader, const struct huffman_table *table, enum block_order order,
                    JCOEF *block)
{
    for (size_t place = 0; place < LAST_PLACE;) {
        const struct coefficient_pair pair = table->pairs[peek(reader, LOOKUP_BITS)];
        refill(reader);
        if (__builtin_expect(place + pair.second_step <= LAST_PLACE, true)) {
            size_t first = index_of(order, place + pair.first_step),
                   second = index_of(order, place + pair.second_step);
            skip(reader, pair.bit_count);
            place += pair.advance;
            block[first] = pair.first;
            block[second] = pair.second;
            continue;
        }
        int symbol = read_symbol(reader, table), zeros = symbol >> 4, size = symbol & 15;
        if (symbol == BAD_CODE)
            return false;
        if (size == 0 && symbol != SIXTEEN_ZEROS)
            break;
        place += zeros + 1;
        /* libjpeg too lets a run pass the block's end. */
        if (size > 0)
            block[index_of(order, MIN(place, LAST_PLACE))] = (JCOEF)read_value(reader, size);
    }
    return true;
}

INLINE bool read_blocks(const struct mcu_layout *layout, const uint8_t *bytes, size_t *position,
                        enum block_order order, JCOEF *const *blocks)
{
    struct entropy_reader reader = {bytes + *position / 8, 0, 0};
    refill(&reader);
    skip(&reader, *position % 8);
    bool ok = true;
    for (int i = 0; i < layout->block_count && ok; i++) {
        JCOEF *block = blocks[i];
        ok = read_dc(&reader, layout->blocks[i].dc, layout->blocks[i].last_dc, block) &&
             read_ac(&reader, layout->blocks[i].ac, order, block);
    }
    *position = (size_t)(reader.next - bytes) * 8 - reader.count;
    return ok;
}

static bool read_mcu(const struct mcu_layout *layout, const uint8_t *bytes, size_t *position,
                     enum block_order order, JCOEF *const *blocks)
{
    return order == IN_BATCH ? read_blocks(layout, bytes, position, IN_BATCH, blocks)
                             : read_blocks(layout, bytes, position, IN_ROWS, blocks);
}

const struct huffman_kernels ISA_NAMED(huffman_kernels) = {read_mcu};
