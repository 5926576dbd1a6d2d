/*
 * A macroblock is predicted from its neighbours' decoded samples, so a row must be done in turn. Those on a
 * slanted line are independent, though, and each takes a lane. This file moves them into and out of the
 * lanes.
 */
#include "core/codec/webp/vp8/choose.h"
#include "core/runtime/numbers.h"
#include "core/simd/pixels.h"

enum { SOURCE_NBYTES = DC_BLOCK * BLOCK_VALUES };
_Static_assert(sizeof(struct macroblock) % 64 == 0 && sizeof(struct macroblock_side) % 64 == 0,
               "whole vectors");

/* Vector i gets the 32 bits at `offset` + 4 i of each lane's record. */
INLINE void load_square(void *const records[LANES], size_t offset, ubytes square[LANES])
{
    UP_TO (lane, LANES)
        square[lane] = load_bytes((const uint8_t *)records[lane] + offset);
    transpose_lanes(square);
}

/* Turns 16-bit numbers into a vector each. None may be negative, since the sign is not extended. */
static void load_records(void *const records[LANES], size_t nbytes, ints *numbers)
{
    for (size_t offset = 0; offset < nbytes; offset += VECTOR_NBYTES, numbers += 2L * LANES) {
        ubytes square[LANES];
        load_square(records, offset, square);
        UP_TO (i, LANES) {
            numbers[2 * i] = (ints)square[i] & 0xffff;
            numbers[2 * i + 1] = (ints)square[i] >> 16;
        }
    }
}

static void store_records(void *const records[LANES], size_t nbytes, const ints *numbers)
{
    for (size_t offset = 0; offset < nbytes; offset += VECTOR_NBYTES, numbers += 2L * LANES) {
        ubytes square[LANES];
        UP_TO (i, LANES)
            square[i] = (ubytes)(((uints)numbers[2 * i] & 0xffff) | (uints)numbers[2 * i + 1] << 16);
        transpose_lanes(square);
        UP_TO (lane, LANES)
            store_bytes((uint8_t *)records[lane] + offset, square[lane]);
    }
}

/* Beyond the picture, its edge repeats. */
INLINE uint8_t *copy_square(const struct yuv_picture *picture, int plane, int column, int row, uint8_t *to)
{
    int shift = plane > 0, side = 16 >> shift, left = column * side;
    int width = (picture->width + shift) >> shift, height = (picture->height + shift) >> shift;
    for (int y = row * side; y < (row + 1) * side; y++, to += side) {
        const uint8_t *from = yuv_row(picture, plane, MIN(y, height - 1));
        if (left + side <= width)
            memcpy(to, from + left, side);
        else
            for (int x = 0; x < side; x++)
                to[x] = from[MIN(left + x, width - 1)];
    }
    return to;
}

/* Each 32 bits of a copied square are one row of a block. */
static void load_source(struct batch *batch, void *const squares[LANES])
{
    for (int first = 0; first < SOURCE_NBYTES / 4; first += LANES) {
        ubytes square[LANES];
        load_square(squares, 4L * first, square);
        for (int i = 0; i < LANES; i++) {
            int word = first + i, across = word < 4 * LUMA_BLOCKS ? 4 : 2, y = word / across;
            struct pixels four = scaled_bytes((uints)square[i], 1, 1, 1, 1);
            memcpy(&batch->source[y / 4 * across + word % across][y % 4 * 4], &four, sizeof four);
        }
    }
}

/* Texture and edges hide errors, so macroblocks whose blocks have more variance get coarser steps. */
static ints segment_of(const struct batch *batch)
{
    floats energy = {0};
    for (int block = 0; block < LUMA_BLOCKS; block++) {
        floats sum = {0}, squares = {0};
        UP_TO (i, BLOCK_VALUES) {
            sum += batch->source[block][i];
            squares += batch->source[block][i] * batch->source[block][i];
        }
        energy += squares - sum * sum * (1.0f / BLOCK_VALUES);
    }
    floats variance = energy * (1.0f / (LUMA_BLOCKS * BLOCK_VALUES));
    return -((variance > 15) + (variance > 82) + (variance > 332));
}

INLINE void set_quantiser(struct quantiser *quantiser, const struct macroblock_grid *grid, ints segment,
                          size_t offset)
{
    for (int i = 0; i < 2; i++) {
        quantiser->steps[i] = (floats)gather((const uint8_t *)grid->steps + offset,
                                             segment * (int)(sizeof *grid->steps / sizeof(float)) + i);
        quantiser->reciprocals[i] = 0.5f / quantiser->steps[i];
    }
    /* These were fitted to photographs, drawings and screenshots, for the smallest file at one error. */
    floats step = quantiser->steps[1];
    quantiser->bit_price = 0.2f * step * step;
    quantiser->least_cost = 0.9f * step * step;
    quantiser->cost_slope = 0.17f * step;
}

static void set_quantisers(struct batch *batch, const struct macroblock_grid *grid)
{
    ints segment = batch->chosen.segment = segment_of(batch);
    set_quantiser(&batch->luma, grid, segment, offsetof(struct segment_steps, luma));
    set_quantiser(&batch->dcs, grid, segment, offsetof(struct segment_steps, dcs));
    set_quantiser(&batch->chroma, grid, segment, offsetof(struct segment_steps, chroma));
}

/* The sides become those of the macroblocks below and on the right. */
static void pass_sides_on(struct batch *batch)
{
    struct sides *above = &batch->above, *left = &batch->left;
    left->corners[0] = above->luma[15];
    for (int i = 0; i < 16; i++) {
        above->luma[i] = to_nearest(batch->decoded[12 + i / 4][12 + i % 4]);
        left->luma[i] = to_nearest(batch->decoded[i / 4 * 4 + 3][i % 4 * 4 + 3]);
    }
    for (int plane = 0, first = LUMA_BLOCKS; plane < 2; plane++, first += 4) {
        left->corners[1 + plane] = above->chroma[plane][7];
        for (int i = 0; i < 8; i++) {
            above->chroma[plane][i] = to_nearest(batch->decoded[first + 2 + i / 4][12 + i % 4]);
            left->chroma[plane][i] = to_nearest(batch->decoded[first + i / 4 * 2 + 1][i % 4 * 4 + 3]);
        }
    }
    for (int i = 0; i < 4; i++) {
        above->block_modes[i] = batch->chosen.block_modes[12 + i];
        left->block_modes[i] = batch->chosen.block_modes[4 * i + 3];
    }
}

/* Where each lane's macroblock is kept. Spare lanes repeat the last. */
struct places {
    void *macroblocks[LANES], *aboves[LANES], *above_rights[LANES], *lefts[LANES], *squares[LANES];
    ints columns, rows;
    uint8_t copies[LANES][SOURCE_NBYTES];
};

static void find_places(struct places *places, const struct macroblock_grid *grid, int diagonal,
                        int first_row, int last_row)
{
    for (int lane = 0; lane < LANES; lane++) {
        int row = places->rows[lane] = MIN(first_row + lane, last_row),
            column = places->columns[lane] = diagonal - 2 * row;
        places->macroblocks[lane] = &grid->macroblocks[(size_t)row * grid->columns + column];
        places->aboves[lane] = &grid->aboves[column];
        places->above_rights[lane] = &grid->aboves[MIN(column + 1, grid->columns - 1)];
        places->lefts[lane] = &grid->lefts[row];
        uint8_t *copy = places->squares[lane] = places->copies[row - first_row];
        UP_TO (plane, 3)
            copy = row == first_row + lane ? copy_square(grid->picture, plane, column, row, copy) : copy;
    }
}

static void choose_batch(const struct macroblock_grid *grid, const struct places *places)
{
    struct batch batch;
    load_source(&batch, places->squares);
    load_records(places->aboves, sizeof(struct macroblock_side), (ints *)&batch.above);
    load_records(places->lefts, sizeof(struct macroblock_side), (ints *)&batch.left);
    load_records(places->above_rights, VECTOR_NBYTES, (ints *)&batch.above_right);
    for (int i = 0; i < 4; i++)
        batch.above_right.luma[i] = choose_ints(places->columns == grid->columns - 1, batch.above.luma[15],
                                                batch.above_right.luma[i]);
    batch.has_above = places->rows > 0;
    batch.has_left = places->columns > 0;
    memset(batch.chosen.unused, 0, sizeof batch.chosen.unused);

    set_quantisers(&batch, grid);
    if (grid->is_steady) {
        code_whole_luma(&batch, MODE_DC + (ints){0});
        code_chroma(&batch, MODE_DC + (ints){0});
    } else {
        choose_luma(&batch, vp8_mode_bits(), grid->most_mode_bits);
        choose_chroma(&batch, vp8_mode_bits());
    }
    pass_sides_on(&batch);

    store_records(places->macroblocks, sizeof(struct macroblock), (const ints *)&batch.chosen);
    store_records(places->aboves, sizeof(struct macroblock_side), (const ints *)&batch.above);
    store_records(places->lefts, sizeof(struct macroblock_side), (const ints *)&batch.left);
}

static void choose_diagonal(const struct macroblock_grid *grid, int diagonal)
{
    int last_row = MIN(diagonal / 2, grid->rows - 1);
    for (int row = MAX(diagonal - grid->columns + 2, 0) / 2; row <= last_row; row += LANES) {
        struct places places;
        find_places(&places, grid, diagonal, row, last_row);
        choose_batch(grid, &places);
    }
}

const struct macroblock_kernels ISA_NAMED(macroblock_kernels) = {choose_diagonal};
