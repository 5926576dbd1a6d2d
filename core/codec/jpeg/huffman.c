#include "core/codec/jpeg/huffman.h"

#include <string.h>

#include "core/codec/jpeg/zigzag.h"

enum { ENTRIES = 1 << LOOKUP_BITS };

static const struct coefficient_pair no_pair = {.second_step = DCTSIZE2};

static void index_codes(struct huffman_table *table, const JHUFF_TBL *codes)
{
    memcpy(table->symbols, codes->huffval, sizeof table->symbols);
    memset(table->short_codes, 0, sizeof table->short_codes);
    int code = 0, index = 0, entry = 0;
    for (int length = 1; length <= MAX_CODE_BITS; length++, code *= 2) {
        table->index_offsets[length] = index - code;
        for (int i = 0; i < codes->bits[length]; i++, code++, index++) {
            for (int copies = ENTRIES >> length; copies > 0; copies--)
                table->short_codes[entry++] = (uint16_t)(codes->huffval[index] << 8 | length);
        }
        table->code_ends[length] = code;
    }
}

/* The end of a block counts as a zero in the next place, so that it needs no branch of its own. */
static struct coefficient_pair lone_coefficient(const struct huffman_table *table, unsigned bits)
{
    int length = table->short_codes[bits] & 255, symbol = table->short_codes[bits] >> 8;
    int size = symbol & 15, bit_count = length + size;
    if (length == 0 || bit_count > LOOKUP_BITS)
        return no_pair;
    if (size == 0 && symbol != SIXTEEN_ZEROS)
        return (struct coefficient_pair){bit_count, 1, 1, DCTSIZE2, 0, 0};
    int step = (symbol >> 4) + 1;
    int value = coefficient_value(bits >> (LOOKUP_BITS - bit_count) & ((1U << size) - 1), size);
    return (struct coefficient_pair){bit_count, step, step, step, value, value};
}

static void pair_up(struct huffman_table *table)
{
    struct coefficient_pair lone[ENTRIES];
    for (unsigned bits = 0; bits < ENTRIES; bits++)
        lone[bits] = lone_coefficient(table, bits);
    for (unsigned bits = 0; bits < ENTRIES; bits++) {
        struct coefficient_pair pair = lone[bits], next = lone[bits << pair.bit_count & (ENTRIES - 1)];
        if (next.bit_count > 0 && pair.advance < DCTSIZE2 && pair.bit_count + next.bit_count <= LOOKUP_BITS) {
            pair.bit_count += next.bit_count;
            pair.second_step += next.first_step;
            pair.advance += next.advance;
            pair.second = next.first;
        }
        table->pairs[bits] = pair;
    }
}

void huffman_table_build(struct huffman_table *table, const JHUFF_TBL *codes, bool is_ac)
{
    index_codes(table, codes);
    if (is_ac)
        pair_up(table);
}
