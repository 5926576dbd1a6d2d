/*
 * Every place in a block gives at most one token, so all of them are worked out side by side, a lane for each
 * MCU, with no branch. The vectors are then transposed, and the tokens that exist are stored in the file's
 * order.
 */
#include <endian.h>

#include "core/codec/jpeg/forward.h"
#include "core/simd/compact.h"

enum { LONGEST_RUN = 15 };
_Static_assert(LANES <= SPARE_TOKENS, "tokens are stored a vector at a time");

/* A value's token, less the first part of its symbol. Its size comes from its exponent as a float; that of 0
 * is 0. */
INLINE ints value_token(ints value)
{
    floats power = max((floats)((ints)to_floats(value) & 0x7f800000), splat(0.5f));
    ints all_ones = 2 * to_nearest(power) - 1;
    return ((value + (all_ones & value >> 31)) << 16) + ((ints)power >> 23) - 126;
}

/* A place without a token becomes negative. `before` is the DC of the block that each lane's follows. Returns
 * how many vectors a lane's tokens take. */
INLINE int tokenise_block(union dct_block *block, ints last, ints before, int table)
{
    const int dc = 2 * table * TABLE_SYMBOLS, ac = dc + TABLE_SYMBOLS;
    int latest = 0;
    for (int lane = 0; lane < LANES; lane++)
        latest = MAX(latest, last[lane]);
    int vectors = MIN(latest + 1, DCTSIZE2 - 1) / LANES + 1;

    block->values[0] = value_token(block->values[0] - before) + dc;
    /* A zero with no run before it has the symbol of the block's end, and one with the longest that of
     * sixteen zeros. */
    ints run = {0}, remaining = last;
    for (int place = 1; place < vectors * LANES; place++, remaining -= 1) {
        ints value = block->values[place];
        ints in_run = (value == 0) & (remaining != 0) & (run != LONGEST_RUN << 4);
        block->values[place] = (value_token(value) + run + ac) | in_run | remaining >> 31;
        run = in_run & (run + (1 << 4));
    }
    for (int i = 0; i < vectors; i++)
        transpose(block->samples + i * LANES, 1, block->samples + i * LANES, 1);
    return vectors;
}

/* The DC of the MCU before each lane's. *carried is that of the one before the first, and then of the last.
 */
INLINE ints previous_lanes(ints dc, int32_t *carried)
{
    ints previous = (ints)SHIFT_LANES(dc, repeat_lane((uint32_t)*carried), 1);
    *carried = dc[LANES - 1];
    return previous;
}

/* A block of luma that lies wholly outside the picture is made the cheapest there is: flat, and like the
 * last. */
INLINE void flatten_outside(const struct mcu_pixels *pixels, int index, union dct_block *blocks, ints *last)
{
    ints inside = (pixels->widths > index % 2 * DCTSIZE) & (pixels->heights > index / 2 * DCTSIZE);
    blocks[index].samples[0] = choose(inside, blocks[index].samples[0], blocks[index - 1].samples[0]);
    blocks[index].values[1] &= inside;
    *last &= inside;
}

struct tokeniser {
    struct divisors divisors;
    int32_t last_dc[3];
    struct mcu_pixels pixels;
    union dct_block blocks[MAX_MCU_BLOCKS];
};

static uint32_t *tokenise_mcus(struct tokeniser *tokeniser, int luma_blocks, int mcu_count, uint32_t *to)
{
    union dct_block *blocks = tokeniser->blocks;
    int block_count = luma_blocks + 2, vectors[MAX_MCU_BLOCKS];
    ints lasts[MAX_MCU_BLOCKS], dcs[MAX_MCU_BLOCKS];
    for (int i = 0; i < block_count; i++) {
        lasts[i] = transform_block(&blocks[i], &tokeniser->divisors, i >= luma_blocks);
        if (i > 0 && i < luma_blocks)
            flatten_outside(&tokeniser->pixels, i, blocks, &lasts[i]);
        dcs[i] = blocks[i].values[0];
    }
    for (int i = 0; i < block_count; i++) {
        int channel = MAX(i - luma_blocks + 1, 0);
        ints before = channel == 0 && i > 0
                          ? dcs[i - 1]
                          : previous_lanes(dcs[luma_blocks - 1 + channel], &tokeniser->last_dc[channel]);
        vectors[i] = tokenise_block(&blocks[i], lasts[i], before, channel > 0);
    }
    for (int lane = 0; lane < mcu_count; lane++)
        for (int i = 0; i < block_count; i++)
            for (int vector = 0; vector < vectors[i]; vector++)
                to = store_non_negative(to, blocks[i].values[vector * LANES + lane]);
    return to;
}

static size_t tokenise(const struct quantisation *quantisation, const struct picture *picture, int top,
                       int bottom, uint32_t *tokens)
{
    struct tokeniser tokeniser;
    set_divisors(quantisation, &tokeniser.divisors);
    tokeniser.pixels.widths = tokeniser.pixels.heights = (ints){0};
    memset(tokeniser.last_dc, 0, sizeof tokeniser.last_dc);
    int side = mcu_side(quantisation), left = 0;
    uint32_t *to = tokens;
    while (top < bottom) {
        int count = 0;
        for (; count < LANES && top < bottom; count++) {
            locate_mcu(&tokeniser.pixels, count, side, picture, left, top, bottom);
            left = left + side < picture->width ? left + side : 0;
            top += left ? 0 : side;
        }
        for (int lane = count; lane < LANES; lane++) {
            tokeniser.pixels.first_rows[lane] = tokeniser.pixels.first_rows[0];
            tokeniser.pixels.strides[lane] = 0;
        }
        if (quantisation->subsampled)
            convert_subsampled(&tokeniser.pixels, tokeniser.blocks);
        else
            convert_full(&tokeniser.pixels, tokeniser.blocks);
        to = tokenise_mcus(&tokeniser, quantisation->subsampled ? 4 : 1, count, to);
    }
    return (size_t)(to - tokens);
}

struct entropy_writer {
    uint8_t *next;
    uint64_t bits; /* At the bottom. */
    unsigned count;
};

/* From 1 to 56 bits. */
INLINE void put(struct entropy_writer *writer, uint64_t bits, unsigned count)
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
    struct entropy_writer writer = {(uint8_t *)tokens, 0, 0};
    for (size_t i = 0; i < count; i += 2) {
        struct symbol_code first = code_of(tokens[i], codes);
        struct symbol_code second = i + 1 < count ? code_of(tokens[i + 1], codes) : (struct symbol_code){0};
        put(&writer, (uint64_t)first.bits << second.bit_count | second.bits,
            first.bit_count + second.bit_count);
    }
    put(&writer, 0x7f, 7); /* Ones fill the last byte. */
    return (size_t)(writer.next - (uint8_t *)tokens);
}

const struct symbol_kernels ISA_NAMED(symbol_kernels) = {tokenise, encode};
