/* Picking each macroblock's modes and levels, by their error and the price of their bits. Only for *.simd.c
 * files. */
#pragma once

#include "core/codec/webp/vp8/mode_bits.h"
#include "core/codec/webp/vp8/predict.h"

struct macroblocks MACROBLOCK_OF(ints);
struct sides SIDE_OF(ints);

/* A macroblock in each lane. */
struct batch {
    floats source[DC_BLOCK][BLOCK_VALUES];
    struct sides above, left, above_right;
    ints has_above, has_left;
    struct quantiser luma, dcs, chroma;

    struct macroblocks chosen;
    floats decoded[DC_BLOCK][BLOCK_VALUES];
};

INLINE ints choose_ints(ints condition, ints if_true, ints if_false)
{
    return (ints)choose(condition, (floats)if_true, (floats)if_false);
}

/* The cheapest mode so far. */
struct contest {
    floats cost;
    ints mode;
};

INLINE void enter_mode(struct contest *contest, int mode, floats cost)
{
    ints wins = mode == 0 ? ~(ints){0} : cost < contest->cost;
    contest->cost = choose(wins, cost, contest->cost);
    contest->mode = choose_ints(wins, mode + (ints){0}, contest->mode);
}

INLINE void transform_residue(const floats *source, const floats *predicted,
                              floats coefficients[BLOCK_VALUES])
{
    UP_TO (i, BLOCK_VALUES)
        coefficients[i] = source[i] - predicted[i];
    cosine_transform(coefficients);
}

/* Quantises and decodes a block that has its own DC. `samples` come as its prediction. Returns its end. */
static ints code_block(const struct quantiser *quantiser, const floats *source, floats *samples, ints *levels)
{
    floats coefficients[BLOCK_VALUES];
    transform_residue(source, samples, coefficients);
    ints end = quantise(quantiser, coefficients, 0, levels);
    dequantise(quantiser, levels, coefficients);
    add_residue(coefficients, samples);
    return end;
}

INLINE floats try_block(const struct quantiser *quantiser, const floats *source, const floats *predicted)
{
    floats coefficients[BLOCK_VALUES];
    transform_residue(source, predicted, coefficients);
    return estimate_cost(quantiser, coefficients, 0);
}

static void predict_chroma(struct batch *batch, ints mode)
{
    for (int plane = 0; plane < 2; plane++) {
        struct whole_prediction terms;
        predict_whole(&(struct surroundings){batch->above.chroma[plane], batch->left.chroma[plane],
                                             batch->left.corners[1 + plane], batch->has_above,
                                             batch->has_left},
                      8, mode, &terms);
        for (int i = 0; i < 4; i++)
            predict_part(&terms, i % 2 * 4, i / 2 * 4, batch->decoded[LUMA_BLOCKS + 4 * plane + i]);
    }
}

static void code_chroma(struct batch *batch, ints mode)
{
    predict_chroma(batch, batch->chosen.chroma_mode = mode);
    for (int i = LUMA_BLOCKS; i < DC_BLOCK; i++)
        batch->chosen.ends[i] =
            code_block(&batch->chroma, batch->source[i], batch->decoded[i], batch->chosen.levels[i]);
}

static void choose_chroma(struct batch *batch, const struct mode_bits *bits)
{
    struct contest contest = {0};
    for (int mode = 0; mode < WHOLE_MODES; mode++) {
        predict_chroma(batch, mode + (ints){0});
        floats cost = bits->chroma[mode] * batch->chroma.bit_price;
        for (int i = LUMA_BLOCKS; i < DC_BLOCK; i++)
            cost += try_block(&batch->chroma, batch->source[i], batch->decoded[i]);
        enter_mode(&contest, mode, cost);
    }
    code_chroma(batch, contest.mode);
}

/* Leaves the prediction in `decoded`. The last block of coefficients is made of the others' DCs. */
static void transform_whole_luma(struct batch *batch, ints mode,
                                 floats coefficients[LUMA_BLOCKS + 1][BLOCK_VALUES])
{
    struct whole_prediction terms;
    predict_whole(&(struct surroundings){batch->above.luma, batch->left.luma, batch->left.corners[0],
                                         batch->has_above, batch->has_left},
                  16, mode, &terms);
#pragma GCC unroll 1
    for (int i = 0; i < LUMA_BLOCKS; i++) {
        predict_part(&terms, i % 4 * 4, i / 4 * 4, batch->decoded[i]);
        transform_residue(batch->source[i], batch->decoded[i], coefficients[i]);
        coefficients[LUMA_BLOCKS][i] = coefficients[i][0] * 0.5f;
    }
    walsh_transform(coefficients[LUMA_BLOCKS]);
}

static struct contest try_whole_luma(struct batch *batch, const struct mode_bits *bits)
{
    struct contest contest = {0};
    for (int mode = 0; mode < WHOLE_MODES; mode++) {
        floats coefficients[LUMA_BLOCKS + 1][BLOCK_VALUES], cost = bits->luma[mode] * batch->luma.bit_price;
        transform_whole_luma(batch, mode + (ints){0}, coefficients);
#pragma GCC unroll 1
        for (int i = 0; i < LUMA_BLOCKS; i++)
            cost += estimate_cost(&batch->luma, coefficients[i], 1);
        /* The second transform has doubled the DCs once more. */
        UP_TO (i, BLOCK_VALUES)
            coefficients[LUMA_BLOCKS][i] *= 0.5f;
        enter_mode(&contest, mode, cost + estimate_cost(&batch->luma, coefficients[LUMA_BLOCKS], 0));
    }
    return contest;
}

static void code_whole_luma(struct batch *batch, ints mode)
{
    struct macroblocks *chosen = &batch->chosen;
    floats coefficients[LUMA_BLOCKS + 1][BLOCK_VALUES], *dcs = coefficients[LUMA_BLOCKS];
    transform_whole_luma(batch, chosen->luma_mode = mode, coefficients);
    chosen->ends[DC_BLOCK] = quantise(&batch->dcs, dcs, 0, chosen->levels[DC_BLOCK]);
    dequantise(&batch->dcs, chosen->levels[DC_BLOCK], dcs);
    walsh_transform(dcs);
#pragma GCC unroll 1
    for (int i = 0; i < LUMA_BLOCKS; i++) {
        chosen->block_modes[i] = mode;
        chosen->ends[i] = quantise(&batch->luma, coefficients[i], 1, chosen->levels[i]);
        dequantise(&batch->luma, chosen->levels[i], coefficients[i]);
        coefficients[i][0] = to_floats((to_nearest(dcs[i]) + 3) >> 3);
        add_residue(coefficients[i], batch->decoded[i]);
    }
}

/* Luma as sixteen blocks, each predicted from those before it. */
struct split_luma {
    floats samples[1 + 16][1 + 16 + 4]; /* With a row above, a column on the left, and four on the right. */
    ints modes[1 + 4][1 + 4];
    ints levels[LUMA_BLOCKS][BLOCK_VALUES], ends[LUMA_BLOCKS];
    floats cost, mode_bits;
};

/* Blocks at the right side all look to the macroblock above and beyond, since the next is not yet decoded. */
INLINE void surround_split(struct split_luma *split, const struct batch *batch)
{
    split->samples[0][0] = to_floats(batch->left.corners[0]);
    for (int i = 0; i < 16; i++) {
        split->samples[0][1 + i] = to_floats(batch->above.luma[i]);
        split->samples[1 + i][0] = to_floats(batch->left.luma[i]);
        split->samples[i / 4 * 4][1 + 16 + i % 4] = to_floats(batch->above_right.luma[i % 4]);
    }
    for (int i = 0; i < 4; i++) {
        split->modes[0][1 + i] = batch->above.block_modes[i];
        split->modes[1 + i][0] = batch->left.block_modes[i];
    }
}

INLINE struct contest try_split_modes(const struct quantiser *quantiser, const floats *source,
                                      const floats *stock, const struct mode_bits *bits, ints context,
                                      floats *chosen_bits)
{
    struct contest contest = {0};
    uints packed = {0};
#pragma GCC unroll 1
    for (int mode = 0; mode < MODES; mode++, packed >>= 8) {
        if (mode % 4 == 0)
            packed = (uints)gather(bits->split[mode / 4], context);
        floats predicted[BLOCK_VALUES],
            own_bits = to_floats((ints)(packed & 0xff)) * (1.0f / SPLIT_UNITS_PER_BIT);
        UP_TO (i, BLOCK_VALUES)
            predicted[i] = stock[stock_picks[mode][i]];
        enter_mode(&contest, mode, try_block(quantiser, source, predicted) + own_bits * quantiser->bit_price);
        *chosen_bits = choose(contest.mode == mode, own_bits, *chosen_bits);
    }
    return contest;
}

static void choose_split_block(struct split_luma *split, const struct batch *batch,
                               const struct mode_bits *bits, int block)
{
    int column = block % 4, row = block / 4;
    floats rim[RIM_SAMPLES], stock[STOCK_VALUES], samples[BLOCK_VALUES] = {0}, chosen_bits = {0};
    UP_TO (i, RIM_SAMPLES)
        rim[i] = split->samples[4 * row + MAX(RIM_CORNER - i, 0)][4 * column + MAX(i - RIM_CORNER, 0)];
    make_stock(rim, stock);
    ints context = split->modes[row][1 + column] * MODES + split->modes[1 + row][column];
    struct contest contest =
        try_split_modes(&batch->luma, batch->source[block], stock, bits, context, &chosen_bits);
    UP_TO (mode, MODES)
        UP_TO (i, BLOCK_VALUES)
            samples[i] = choose(contest.mode == mode, stock[stock_picks[mode][i]], samples[i]);
    split->ends[block] = code_block(&batch->luma, batch->source[block], samples, split->levels[block]);
    UP_TO (i, BLOCK_VALUES)
        split->samples[1 + 4 * row + i / 4][1 + 4 * column + i % 4] = samples[i];
    split->modes[1 + row][1 + column] = contest.mode;
    split->cost += contest.cost;
    split->mode_bits += chosen_bits;
}

INLINE void adopt_split(struct batch *batch, const struct split_luma *split, ints wins)
{
    struct macroblocks *chosen = &batch->chosen;
    for (int block = 0; block < LUMA_BLOCKS; block++) {
        int column = block % 4, row = block / 4;
        UP_TO (i, BLOCK_VALUES) {
            chosen->levels[block][i] = choose_ints(wins, split->levels[block][i], chosen->levels[block][i]);
            batch->decoded[block][i] = choose(
                wins, split->samples[1 + 4 * row + i / 4][1 + 4 * column + i % 4], batch->decoded[block][i]);
        }
        chosen->ends[block] = choose_ints(wins, split->ends[block], chosen->ends[block]);
        chosen->block_modes[block] =
            choose_ints(wins, split->modes[1 + row][1 + column], chosen->block_modes[block]);
    }
    chosen->ends[DC_BLOCK] &= ~wins;
    chosen->luma_mode = choose_ints(wins, LUMA_SPLIT + (ints){0}, chosen->luma_mode);
}

/* In flat areas splitting soon loses in every lane, and is given up. */
static void choose_luma(struct batch *batch, const struct mode_bits *bits, float most_mode_bits)
{
    struct contest whole = try_whole_luma(batch, bits);
    code_whole_luma(batch, whole.mode);
    struct split_luma split;
    surround_split(&split, batch);
    split.mode_bits = splat(bits->luma[LUMA_SPLIT]);
    split.cost = split.mode_bits * batch->luma.bit_price;
    for (int block = 0; block < LUMA_BLOCKS; block++) {
        if (!any(split.cost < whole.cost))
            return;
        choose_split_block(&split, batch, bits, block);
    }
    adopt_split(batch, &split, (split.cost < whole.cost) & (split.mode_bits <= most_mode_bits));
}
