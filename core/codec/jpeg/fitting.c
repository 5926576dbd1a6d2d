#include "core/codec/jpeg/fitting.h"

#include "core/codec/huffman.h"
#include "core/runtime/numbers.h"

/* JPEG allows one bit more than deflate, which would gain nothing. */
enum { LONGEST_CODE = 15 };

static void find_lengths(const uint64_t *counts, struct huffman_code *code)
{
    uint64_t total = 0;
    for (int i = 0; i < TABLE_SYMBOLS; i++)
        total += counts[i];
    uint32_t weights[TABLE_SYMBOLS + 1];
    for (int i = 0; i < TABLE_SYMBOLS; i++)
        weights[i] = (uint32_t)DIVIDE_UP(counts[i], (total >> 30) + 1);
    /* No code may be all ones, so one more symbol takes up that room and is then left out. */
    weights[TABLE_SYMBOLS] = 1;
    huffman_build(weights, TABLE_SYMBOLS + 1, LONGEST_CODE, code);
}

static void fit_table(const uint64_t *counts, JHUFF_TBL *table, struct symbol_code *codes)
{
    struct huffman_code found;
    find_lengths(counts, &found);
    *table = (JHUFF_TBL){0};
    uint32_t code = 0, listed = 0;
    for (unsigned length = 1; length <= LONGEST_CODE; length++, code *= 2) {
        for (unsigned symbol = 0; symbol < TABLE_SYMBOLS; symbol++) {
            if (found.lengths[symbol] != length)
                continue;
            table->bits[length]++;
            table->huffval[listed++] = (uint8_t)symbol;
            codes[symbol] = (struct symbol_code){code++ << symbol % 16, length + symbol % 16};
        }
    }
}

void fit_codes(const uint64_t counts[ALL_SYMBOLS], struct fitted_codes *fitted)
{
    for (int i = 0; i < TABLE_COUNT; i++)
        fit_table(counts + i * TABLE_SYMBOLS, &fitted->tables[i], fitted->codes + i * TABLE_SYMBOLS);
}
