/* Transforming and quantising 4 by 4 blocks, one in each lane. Only for *.simd.c files. */
#pragma once

#include "core/codec/webp/vp8/macroblock.h"
#include "core/runtime/numbers.h"
#include "core/simd/floats.h"

static const uint8_t block_zigzag[BLOCK_VALUES] = {0, 1, 4, 8, 5, 2, 3, 6, 9, 12, 13, 10, 7, 11, 14, 15};

/* For values of less than 2^22 either way. */
INLINE floats nearest_whole(floats value)
{
    return value + 0x1.8p23f - 0x1.8p23f;
}

INLINE void transform_four(floats *values, int step, float outer, float inner)
{
    floats ends = values[0] + values[3 * step], middles = values[step] + values[2 * step];
    floats wide = values[0] - values[3 * step], narrow = values[step] - values[2 * step];
    values[0] = ends + middles;
    values[step] = wide * outer + narrow * inner;
    values[2 * step] = ends - middles;
    values[3 * step] = wide * inner - narrow * outer;
}

INLINE void transform_square(floats values[BLOCK_VALUES], float outer, float inner)
{
    UP_TO (y, 4)
        transform_four(values + 4 * y, 1, outer, inner);
    UP_TO (x, 4)
        transform_four(values + x, 4, outer, inner);
}

/* Gives twice the coefficients that a file has, and so sixteen times the samples' energy. */
INLINE void cosine_transform(floats values[BLOCK_VALUES])
{
    transform_square(values, 1.306562965f, 0.541196100f);
}

/* It is its own inverse, but for a factor of 16. */
INLINE void walsh_transform(floats values[BLOCK_VALUES])
{
    transform_square(values, 1, 1);
}

/* Later blocks are predicted from this one, so it must round just as a decoder does. */
INLINE void invert_four(ints *values, int step)
{
    ints sum = values[0] + values[2 * step], difference = values[0] - values[2 * step];
    ints low = values[step], high = values[3 * step];
    ints wide = low + (low * 20091 >> 16) + (high * 35468 >> 16);
    ints narrow = (low * 35468 >> 16) - high - (high * 20091 >> 16);
    values[0] = sum + wide;
    values[step] = difference + narrow;
    values[2 * step] = difference - narrow;
    values[3 * step] = sum - wide;
}

struct quantiser {
    floats steps[2], reciprocals[2]; /* For the DC, and for the rest. */
    /* In squared error, as cosine_transform measures it: a bit, and a coefficient that is coded. */
    floats bit_price, least_cost, cost_slope;
};

INLINE void dequantise(const struct quantiser *quantiser, const ints levels[BLOCK_VALUES],
                       floats values[BLOCK_VALUES])
{
    UP_TO (i, BLOCK_VALUES)
        values[block_zigzag[i]] = to_floats(levels[i]) * quantiser->steps[i > 0];
}

/* Adds what the dequantised coefficients stand for to a prediction. */
INLINE void add_residue(const floats coefficients[BLOCK_VALUES], floats samples[BLOCK_VALUES])
{
    ints values[BLOCK_VALUES];
    UP_TO (i, BLOCK_VALUES)
        values[i] = to_nearest(coefficients[i]) + (i == 0 ? 4 : 0);
    UP_TO (x, 4)
        invert_four(values + x, 4);
    UP_TO (y, 4)
        invert_four(values + 4 * y, 1);
    UP_TO (i, BLOCK_VALUES)
        samples[i] = clamp(samples[i] + to_floats(values[i] >> 3), 0, 255);
}

/*
 * A size is rounded up only from these fractions of a step. A level of 1 that would make its block longer
 * costs the most bits, and so needs the largest.
 */
static const float DC_THRESHOLD = 0.55f, AC_THRESHOLD = 0.6f, LAST_THRESHOLD = 0.7f;

/* Returns the place from which all levels are 0. Those before `first` are left so. */
INLINE ints quantise(const struct quantiser *quantiser, const floats coefficients[BLOCK_VALUES], int first,
                     ints *levels)
{
    floats end = {0};
    levels[0] = (ints){0};
    UP_TO (k, BLOCK_VALUES - first) {
        int i = BLOCK_VALUES - 1 - k;
        floats value = coefficients[block_zigzag[i]], exact = absolute(value) * quantiser->reciprocals[i > 0];
        floats size = nearest_whole(exact + (0.5f - (i ? AC_THRESHOLD : DC_THRESHOLD)));
        if (i > 0)
            size = choose((end > 0) | (exact > LAST_THRESHOLD), size, splat(0));
        end = max(end, min(size, splat(1)) * (float)(i + 1));
        levels[i] = to_nearest((floats)((ints)size | ((ints)value & INT32_MIN)));
    }
    return to_nearest(end);
}

/* Each coefficient is either dropped, at the cost of its square, or coded, at a cost that grows slowly with
 * its size. */
INLINE floats estimate_cost(const struct quantiser *quantiser, const floats coefficients[BLOCK_VALUES],
                            int first)
{
    floats costs[2] = {0};
    UP_TO (k, BLOCK_VALUES - first) {
        floats value = coefficients[first + k];
        costs[k % 2] += min(value * value, absolute(value) * quantiser->cost_slope + quantiser->least_cost);
    }
    return costs[0] + costs[1];
}
