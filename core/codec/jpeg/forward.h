/* From RGBA to quantised coefficients, for as many MCUs at once as a vector has lanes. Only for *.simd.c
 * files. */
#pragma once

#include <math.h>

#include "core/codec/jpeg/symbols.h"
#include "core/codec/jpeg/zigzag.h"
#include "core/simd/pixels.h"

enum { MAX_MCU_SIDE = 2 * DCTSIZE, MAX_MCU_BLOCKS = 6 };

/* Each lane is an MCU's. A block holds its samples, then its coefficients in zigzag order, then their tokens.
 */
union dct_block {
    floats samples[DCTSIZE2];
    ints values[DCTSIZE2];
};

/* Where each lane's MCU has its pixels. One that passes the picture's edge is a copy, padded with that edge.
 */
struct mcu_pixels {
    const uint8_t *first_rows[LANES];
    size_t strides[LANES];
    ints widths, heights; /* Of the picture from each MCU's corner on. */
    uint32_t padded[LANES][MAX_MCU_SIDE][MAX_MCU_SIDE];
};

/* `bottom` is the strip's. Its rows lie one after another, since a ring holds whole strips. */
INLINE void locate_mcu(struct mcu_pixels *pixels, int lane, int side, const struct picture *picture, int left,
                       int top, int bottom)
{
    pixels->widths[lane] = picture->width - left;
    pixels->heights[lane] = bottom - top;
    bool whole = left + side <= picture->width && top + side <= bottom;
    pixels->first_rows[lane] =
        whole ? picture_row(picture, top) + 4 * (size_t)left : (uint8_t *)pixels->padded[lane];
    pixels->strides[lane] = whole ? picture->stride : sizeof **pixels->padded;
    for (int y = 0; !whole && y < side; y++) {
        const uint32_t *row = (const uint32_t *)picture_row(picture, MIN(top + y, bottom - 1));
        for (int x = 0; x < MAX_MCU_SIDE; x++)
            pixels->padded[lane][y][x] = row[MIN(left + x, picture->width - 1)];
    }
}

/* Vector i becomes pixel (x + i, y) of every MCU. */
INLINE void load_columns(const struct mcu_pixels *pixels, int x, int y, ubytes columns[LANES])
{
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++)
        columns[lane] = load_bytes(pixels->first_rows[lane] + y * pixels->strides[lane] + 4 * (size_t)x);
    transpose_lanes(columns);
}

/* JFIF's conversion, with every channel centred on 0. Chroma is taken of a sum of `count` pixels. */
INLINE floats luma_of(ubytes rgba)
{
    struct pixels parts = scaled_bytes((uints)rgba, 0.299f, 0.587f, 0.114f, 0);
    return parts.r - 128 + parts.g + parts.b;
}

INLINE void set_chroma(union dct_block *chroma, int place, uints red_and_blue, uints green, float count)
{
    floats r = to_floats((ints)(red_and_blue & 0xffff)), b = to_floats((ints)(red_and_blue >> 16));
    floats g = to_floats((ints)green);
    chroma[0].samples[place] = r * (-0.168736f / count) + g * (-0.331264f / 256 / count) + b * (0.5f / count);
    chroma[1].samples[place] = r * (0.5f / count) + g * (-0.418688f / 256 / count) + b * (-0.081312f / count);
}

enum { RED_AND_BLUE = 0xff00ff, GREEN = 0xff00 };

/* Luma, then blue and red chroma. */
INLINE void convert_full(const struct mcu_pixels *pixels, union dct_block *blocks)
{
    for (int y = 0; y < DCTSIZE; y++) {
        for (int x = 0; x < DCTSIZE; x += LANES) {
            ubytes columns[LANES];
            load_columns(pixels, x, y, columns);
#pragma GCC unroll 8
            for (int i = 0; i < MIN(LANES, DCTSIZE); i++) {
                blocks[0].samples[y * DCTSIZE + x + i] = luma_of(columns[i]);
                set_chroma(blocks + 1, y * DCTSIZE + x + i, (uints)columns[i] & RED_AND_BLUE,
                           (uints)columns[i] & GREEN, 1);
            }
        }
    }
}

/* Four blocks of luma, then blue and red chroma. */
INLINE void convert_subsampled(const struct mcu_pixels *pixels, union dct_block *blocks)
{
    for (int pair = 0; pair < DCTSIZE; pair++) {
        for (int x = 0; x < MAX_MCU_SIDE; x += LANES) {
            uints red_and_blue[LANES / 2] = {0}, green[LANES / 2] = {0};
#pragma GCC unroll 2
            for (int y = 2 * pair; y < 2 * pair + 2; y++) {
                ubytes columns[LANES];
                load_columns(pixels, x, y, columns);
                floats *luma =
                    blocks[pair / 4 * 2 + x / DCTSIZE].samples + y % DCTSIZE * DCTSIZE + x % DCTSIZE;
#pragma GCC unroll 16
                for (int i = 0; i < LANES; i++) {
                    luma[i / DCTSIZE * DCTSIZE2 + i % DCTSIZE] = luma_of(columns[i]);
                    red_and_blue[i / 2] += (uints)columns[i] & RED_AND_BLUE;
                    green[i / 2] += (uints)columns[i] & GREEN;
                }
            }
#pragma GCC unroll 8
            for (int i = 0; i < LANES / 2; i++)
                set_chroma(blocks + 4, pair * DCTSIZE + x / 2 + i, red_and_blue[i], green[i], 4);
        }
    }
}

/* The factoring of Arai, Agui and Nakajima, which leaves each frequency multiplied by its transform_gain. */
INLINE void transform_eight(const floats *from, size_t step, floats to[DCTSIZE])
{
    const float cos_2 = 0.923879533f, cos_4 = 0.707106781f, cos_6 = 0.382683432f; /* Of sixteenths of pi. */
    floats sums[4], differences[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        sums[i] = from[i * step] + from[(7 - i) * step];
        differences[i] = from[i * step] - from[(7 - i) * step];
    }
    floats outer = sums[0] + sums[3], inner = sums[1] + sums[2], outer_slope = sums[0] - sums[3];
    floats slopes = (outer_slope + (sums[1] - sums[2])) * cos_4;
    to[0] = outer + inner;
    to[4] = outer - inner;
    to[2] = outer_slope + slopes;
    to[6] = outer_slope - slopes;

    floats near = differences[2] + differences[3], far = differences[0] + differences[1];
    floats middle = (differences[1] + differences[2]) * cos_4;
    floats low = far * cos_2 + near * cos_6, high = near * cos_2 - far * cos_6;
    to[1] = (differences[0] + middle) + low;
    to[7] = (differences[0] + middle) - low;
    to[5] = (differences[0] - middle) + high;
    to[3] = (differences[0] - middle) - high;
}

INLINE double transform_gain(int frequency)
{
    return sqrt(DCTSIZE) * (frequency ? M_SQRT2 * cos(frequency * M_PI / 16) : 1);
}

/* What quantises each coefficient, row by row, and where it goes in the zigzag. */
struct divisors {
    float reciprocals[2][DCTSIZE2];
    int places[DCTSIZE2];
};

INLINE void set_divisors(const struct quantisation *quantisation, struct divisors *divisors)
{
    float gains[DCTSIZE];
#pragma GCC unroll 8
    for (int i = 0; i < DCTSIZE; i++)
        gains[i] = (float)transform_gain(i);
    for (int i = 0; i < DCTSIZE2; i++) {
        divisors->places[zigzag[i]] = i;
        for (int table = 0; table < 2; table++)
            divisors->reciprocals[table][i] =
                1 / (quantisation->steps[table][i] * gains[i / DCTSIZE] * gains[i % DCTSIZE]);
    }
}

/* Turns samples into coefficients. Returns each lane's last place that is not zero, or else 0. */
INLINE ints transform_block(union dct_block *block, const struct divisors *divisors, int table)
{
    floats rows[DCTSIZE2], last = splat(0);
    for (int y = 0; y < DCTSIZE; y++)
        transform_eight(block->samples + y * DCTSIZE, 1, rows + y * DCTSIZE);
    for (int x = 0; x < DCTSIZE; x++) {
        floats column[DCTSIZE];
        transform_eight(rows + x, DCTSIZE, column);
#pragma GCC unroll 8
        for (int y = 0; y < DCTSIZE; y++) {
            int place = divisors->places[y * DCTSIZE + x];
            ints value = block->values[place] =
                to_nearest(column[y] * divisors->reciprocals[table][y * DCTSIZE + x]);
            /* Small whole numbers keep their order when their bits are read as those of floats above 1. */
            last = max(last, (floats)((value != 0) & (0x40000000 | place)));
        }
    }
    return (ints)last & (DCTSIZE2 - 1);
}
