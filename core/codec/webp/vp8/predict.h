/* What each mode predicts from the decoded samples around a block, with one in each lane. Only for *.simd.c
 * files. */
#pragma once

#include "core/codec/webp/vp8/block.h"

/* A square of one plane, with what lies above it and on its left. */
struct surroundings {
    const ints *above, *left;
    ints corner;
    ints has_above, has_left; /* As from a comparison. */
};

INLINE floats mean_around(const struct surroundings *around, int side)
{
    ints sum = {0};
    for (int i = 0; i < side; i++)
        sum += (around->above[i] & around->has_above) + (around->left[i] & around->has_left);
    floats count = to_floats(-(around->has_above + around->has_left) * side);
    return choose(count > 0, nearest_whole((to_floats(sum) + 0.5f) / max(count, splat(1))), splat(128));
}

/* Any whole mode is the sum of some of these: the sample above, that on the left, and a constant. */
struct whole_prediction {
    floats aboves[16], lefts[16];
};

INLINE void predict_whole(const struct surroundings *around, int side, ints mode,
                          struct whole_prediction *terms)
{
    ints is_motion = mode == MODE_TRUE_MOTION;
    floats constant =
        choose(mode == MODE_DC, mean_around(around, side), to_floats(-around->corner & is_motion));
    for (int i = 0; i < side; i++) {
        terms->aboves[i] = to_floats(around->above[i] & (is_motion | (mode == MODE_VERTICAL)));
        terms->lefts[i] = to_floats(around->left[i] & (is_motion | (mode == MODE_HORIZONTAL))) + constant;
    }
}

INLINE void predict_part(const struct whole_prediction *terms, int left, int top,
                         floats samples[BLOCK_VALUES])
{
    UP_TO (i, BLOCK_VALUES)
        samples[i] = clamp(terms->aboves[left + i % 4] + terms->lefts[top + i / 4], 0, 255);
}

/*
 * A split block's rim runs up its left side, round the corner, and on for eight samples above it. Every mode
 * picks from one stock of values that are made from the rim.
 */
enum { RIM_CORNER = 4, RIM_SAMPLES = 13 };
enum {
    SMOOTHED = 0,
    HALFWAY = RIM_SAMPLES,
    LOWEST = HALFWAY + 9,
    MEAN,
    MOTION,
    STOCK_VALUES = MOTION + BLOCK_VALUES
};

INLINE void make_stock(const floats rim[RIM_SAMPLES], floats stock[STOCK_VALUES])
{
    /* A half is rounded up, by adding less than the smallest fraction. */
    UP_TO (i, RIM_SAMPLES)
        stock[SMOOTHED + i] = nearest_whole(
            (rim[i ? i - 1 : 0] + 2 * rim[i] + rim[i + 1 < RIM_SAMPLES ? i + 1 : i]) * 0.25f + 0.0625f);
    UP_TO (i, LOWEST - HALFWAY)
        stock[HALFWAY + i] = nearest_whole((rim[i] + rim[i + 1]) * 0.5f + 0.0625f);
    floats sum = {0};
    UP_TO (i, 4)
        sum += rim[i] + rim[RIM_CORNER + 1 + i];
    stock[LOWEST] = rim[0];
    stock[MEAN] = nearest_whole(sum * 0.125f + 0.0625f);
    UP_TO (i, BLOCK_VALUES)
        stock[MOTION + i] =
            clamp(rim[RIM_CORNER + 1 + i % 4] + (rim[RIM_CORNER - 1 - i / 4] - rim[RIM_CORNER]), 0, 255);
}

#define S(i) (SMOOTHED + (i))
#define H(i) (HALFWAY + (i))
#define FOUR_OF(value) value, value, value, value
#define FOUR_FROM(value) value, (value) + 1, (value) + 2, (value) + 3
/* clang-format off */
static const uint8_t stock_picks[MODES][BLOCK_VALUES] = {
    [MODE_DC]              = {FOUR_OF(MEAN), FOUR_OF(MEAN), FOUR_OF(MEAN), FOUR_OF(MEAN)},
    [MODE_TRUE_MOTION]     = {FOUR_FROM(MOTION), FOUR_FROM(MOTION + 4), FOUR_FROM(MOTION + 8), FOUR_FROM(MOTION + 12)},
    [MODE_VERTICAL]        = {FOUR_FROM(S(5)), FOUR_FROM(S(5)), FOUR_FROM(S(5)), FOUR_FROM(S(5))},
    [MODE_HORIZONTAL]      = {FOUR_OF(S(3)), FOUR_OF(S(2)), FOUR_OF(S(1)), FOUR_OF(S(0))},
    [MODE_LEFT_DOWN]       = {FOUR_FROM(S(6)), FOUR_FROM(S(7)), FOUR_FROM(S(8)), FOUR_FROM(S(9))},
    [MODE_RIGHT_DOWN]      = {FOUR_FROM(S(4)), FOUR_FROM(S(3)), FOUR_FROM(S(2)), FOUR_FROM(S(1))},
    [MODE_VERTICAL_RIGHT]  = {FOUR_FROM(H(4)), FOUR_FROM(S(4)), S(3), H(4), H(5), H(6), S(2), S(4), S(5), S(6)},
    [MODE_VERTICAL_LEFT]   = {FOUR_FROM(H(5)), FOUR_FROM(S(6)), H(6), H(7), H(8), S(10), S(7), S(8), S(9), S(11)},
    [MODE_HORIZONTAL_DOWN] = {H(3), S(4), S(5), S(6), H(2), S(3), H(3), S(4),
                              H(1), S(2), H(2), S(3), H(0), S(1), H(1), S(2)},
    [MODE_HORIZONTAL_UP]   = {H(2), S(2), H(1), S(1), H(1), S(1), H(0), S(0),
                              H(0), S(0), LOWEST, LOWEST, FOUR_OF(LOWEST)},
};
/* clang-format on */
#undef S
#undef H
