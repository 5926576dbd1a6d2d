#include <endian.h>
#include <stdlib.h>

#include "core/codec/jpeg/symbols.h"
#include "core/codec/jpeg/zigzag.h"
#include "core/simd/bytes.h"

enum { HALF_BLOCK = DCTSIZE2 / 2, SHORTS = VECTOR_NBYTES / 2 };

/* For each byte of what nonzero_places finds, the same coefficients' bits in zigzag order. */
static uint64_t in_zigzag_order[8][256];
static pthread_once_t ordered = PTHREAD_ONCE_INIT;

static void work_out_order(void)
{
    for (int place = 0; place < DCTSIZE2; place++) {
        int bit = zigzag[place] % HALF_BLOCK * 2 + zigzag[place] / HALF_BLOCK;
        for (int byte = 0; byte < 256; byte++)
            in_zigzag_order[bit / 8][byte] |= (uint64_t)(byte >> bit % 8 & 1) << place;
    }
}

INLINE uint64_t nonzero_places(const JCOEF *block)
{
    /* The block's two halves share each 16-bit lane, so their bits alternate. */
    uint64_t zeros = 0, places = 0;
#pragma GCC unroll 4
    for (int i = 0; i < HALF_BLOCK; i += SHORTS) {
        ushorts upper = (ushorts)load_bytes(block + i), lower = (ushorts)load_bytes(block + HALF_BLOCK + i);
        ushorts folded = ((upper | upper >> 8) & 0x00ff) | ((lower | lower << 8) & 0xff00);
        zeros |= equal_bits((ubytes)folded, (ubytes){0}) << 2 * i;
    }
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        places |= in_zigzag_order[i][~zeros >> 8 * i & 255];
    return places;
}

/* The size of `value` completes the symbol. */
INLINE uint32_t *add_token(uint32_t *to, uint32_t *counts, unsigned symbol, int value)
{
    unsigned size = 31 - __builtin_clz(2 * abs(value) + 1);
    unsigned bits = (unsigned)(value + (value >> 31)) & ((1U << size) - 1);
    counts[symbol + size]++;
    *to = bits << 16 | (symbol + size);
    return to + 1;
}

static void add_blocks(struct token_list *list, const JBLOCKROW *blocks, const int *channels, int count)
{
    pthread_once(&ordered, work_out_order);
    uint32_t *to = list->end;
    for (int i = 0; i < count; i++) {
        const JCOEF *block = *blocks[i];
        unsigned dc = channels[i] == 0 ? 0 : 2 * TABLE_SYMBOLS, ac = dc + TABLE_SYMBOLS, next = 1;
        to = add_token(to, list->counts, dc, block[0] - list->last_dc[channels[i]]);
        list->last_dc[channels[i]] = block[0];
        for (uint64_t places = nonzero_places(block) & ~1ULL; places; places &= places - 1) {
            unsigned place = __builtin_ctzll(places), run = place - next;
            for (; __builtin_expect(run >= 16, false); run -= 16)
                to = add_token(to, list->counts, ac + SIXTEEN_ZEROS, 0);
            to = add_token(to, list->counts, ac + 16 * run, block[zigzag[place]]);
            next = place + 1;
        }
        if (next < DCTSIZE2)
            to = add_token(to, list->counts, ac + END_OF_BLOCK, 0);
    }
    list->end = to;
}

struct bit_writer {
    uint8_t *next;
    uint64_t bits; /* At the bottom. */
    unsigned count;
};

/* From 1 to 56 bits. */
INLINE void put(struct bit_writer *writer, uint64_t bits, unsigned count)
{
    writer->bits = writer->bits << count | bits;
    writer->count += count;
    memcpy(writer->next, &(uint64_t){htobe64(writer->bits << (64 - writer->count))}, sizeof(uint64_t));
    writer->next += writer->count / 8;
    writer->count %= 8;
}

INLINE struct symbol_code code_of(uint32_t token, const struct symbol_code *codes)
{
    struct symbol_code code = codes[token & 0xffff];
    code.bits |= token >> 16;
    return code;
}

/* A code is at most 27 bits, so writing never overtakes reading. */
static size_t encode(uint32_t *tokens, size_t count, const struct symbol_code *codes)
{
    struct bit_writer writer = {(uint8_t *)tokens, 0, 0};
    for (size_t i = 0; i < count; i += 2) {
        struct symbol_code first = code_of(tokens[i], codes);
        struct symbol_code second = i + 1 < count ? code_of(tokens[i + 1], codes) : (struct symbol_code){0};
        put(&writer, (uint64_t)first.bits << second.bit_count | second.bits,
            first.bit_count + second.bit_count);
    }
    put(&writer, 0x7f, 7); /* Ones fill the last byte. */
    return (size_t)(writer.next - (uint8_t *)tokens);
}

const struct symbol_kernels ISA_NAMED(symbol_kernels) = {add_blocks, encode};
