#include "core/codec/webp/vp8/header.h"

#include <stdlib.h>

/* A flag, and then the value and its sign unless it is 0. */
static void put_optional(struct arithmetic_coder *coder, int value, int bits)
{
    put_literal(coder, value != 0, 1);
    if (value)
        put_literal(coder, 2 * abs(value) + (value < 0), bits + 1);
}

static struct mode_chances fit_mode_chances(const struct macroblock_grid *grid)
{
    digit_counts segments[SEGMENTS - 1] = {0}, empty = {0};
    for (size_t i = 0; i < (size_t)grid->columns * grid->rows; i++) {
        count_leaf(segments, &vp8_segment_paths[grid->macroblocks[i].segment], 1);
        empty[is_empty(&grid->macroblocks[i])]++;
    }
    struct mode_chances chances = {.coded = likeliest_chance(empty)};
    for (int i = 0; i < SEGMENTS - 1; i++)
        chances.segments[i] = likeliest_chance(segments[i]);
    return chances;
}

static void put_segments(struct arithmetic_coder *coder, const struct frame_settings *settings,
                         const struct mode_chances *chances)
{
    /* There are segments, with a map, and with values of their own that are absolute. */
    put_literal(coder, 0xf, 4);
    for (int i = 0; i < SEGMENTS; i++)
        put_optional(coder, settings->quantisers[i], 7);
    for (int i = 0; i < SEGMENTS; i++)
        put_optional(coder, settings->filter_levels[i], 6);
    for (int i = 0; i < SEGMENTS - 1; i++)
        put_literal(coder, 0x100 | chances->segments[i], 9);
}

static float coded_bits(const digit_counts counts, unsigned chance)
{
    return (float)counts[0] * digit_bits(chance, 0) + (float)counts[1] * digit_bits(chance, 1);
}

/* Replaces the default only where that saves more than it takes to say. Returns the chance that then holds.
 */
static uint8_t put_token_chance(struct arithmetic_coder *coder, const digit_counts counts, uint8_t usual,
                                uint8_t update_chance)
{
    uint8_t fitted = likeliest_chance(counts);
    bool updates =
        counts[0] + counts[1] > 0 && coded_bits(counts, fitted) + 8 + digit_bits(update_chance, 1) <
                                         coded_bits(counts, usual) + digit_bits(update_chance, 0);
    put_digit(coder, update_chance, updates);
    if (updates)
        put_literal(coder, fitted, 8);
    return updates ? fitted : usual;
}

static void spell_key(int key, const uint8_t chances[TOKEN_NODES], uint16_t digits[8])
{
    const struct tree_path *path = &vp8_token_kinds[key % TOKEN_KINDS].path;
    uint16_t count = 0;
    for (int i = follows_zero(key / TOKEN_KINDS); path->digits[i]; i++)
        digits[count++] = (uint16_t)(2 * chances[path->nodes[i]] + (path->digits[i] - '0'));
    digits[7] = count;
}

static void put_token_chances(struct arithmetic_coder *coder, const struct token_collector *collector,
                              struct token_book *book)
{
    digit_counts counts[TOKEN_CONTEXTS][TOKEN_NODES] = {0};
    uint8_t chances[TOKEN_CONTEXTS][TOKEN_NODES];
    for (int key = 0; key < COUNT_OF(collector->counts); key++) {
        if (!collector->counts[key])
            continue;
        digit_counts *nodes = counts[context_of_setting(key / TOKEN_KINDS)];
        count_leaf(nodes, &vp8_token_kinds[key % TOKEN_KINDS].path, collector->counts[key]);
        nodes[0][1] -= follows_zero(key / TOKEN_KINDS) ? collector->counts[key] : 0;
    }
    for (int i = 0; i < TOKEN_CONTEXTS; i++)
        for (int node = 0; node < TOKEN_NODES; node++)
            chances[i][node] = put_token_chance(coder, counts[i][node], vp8_default_token_chances[i][node],
                                                vp8_token_update_chances[i][node]);
    for (int key = 0; key < COUNT_OF(collector->counts); key++)
        if (collector->counts[key])
            spell_key(key, chances[context_of_setting(key / TOKEN_KINDS)], book->digits[key]);
}

void put_frame_settings(struct arithmetic_coder *coder, const struct frame_settings *settings,
                        const struct macroblock_grid *grid, const struct token_collector *collector,
                        struct mode_chances *chances, struct token_book *book)
{
    *chances = fit_mode_chances(grid);
    put_literal(coder, 0, 2); /* BT.601, and samples that need clamping. */
    put_segments(coder, settings, chances);
    put_literal(coder, 0, 1); /* The normal loop filter. */
    put_literal(coder, settings->filter_levels[SEGMENTS - 1], 6);
    put_literal(coder, 0, 3 + 1 + 2); /* Its sharpness, no adjustments of it, and one partition of tokens. */
    put_literal(coder, settings->quantisers[0], 7);
    put_literal(coder, 0, 3); /* No deltas for luma. */
    put_optional(coder, settings->chroma_deltas[0], 4);
    put_optional(coder, settings->chroma_deltas[1], 4);
    put_literal(coder, 0, 1); /* No later frame needs these chances. */
    put_token_chances(coder, collector, book);
    put_literal(coder, 0x100 | chances->coded, 9);
}

/* Outside the picture, modes count as MODE_DC. */
static void put_split_modes(struct arithmetic_coder *coder, const int16_t *modes, const int16_t *above,
                            const int16_t *left)
{
    for (int i = 0; i < LUMA_BLOCKS; i++) {
        int upper = i >= 4 ? modes[i - 4] : above ? above[i + 12] : MODE_DC;
        int before = i % 4 ? modes[i - 1] : left ? left[i + 3] : MODE_DC;
        put_leaf(coder, &vp8_split_mode_paths[modes[i]], vp8_split_mode_chances[upper * MODES + before]);
    }
}

void put_row_modes(struct arithmetic_coder *shared, const struct macroblock_grid *grid,
                   const struct mode_chances *chances, int row)
{
    struct arithmetic_coder coder = *shared;
    const struct macroblock *macroblock = grid->macroblocks + (size_t)row * grid->columns;
    for (int column = 0; column < grid->columns; column++, macroblock++) {
        put_leaf(&coder, &vp8_segment_paths[macroblock->segment], chances->segments);
        put_digit(&coder, chances->coded, is_empty(macroblock));
        put_leaf(&coder, &vp8_luma_mode_paths[macroblock->luma_mode], vp8_luma_mode_chances);
        if (macroblock->luma_mode == LUMA_SPLIT)
            put_split_modes(&coder, macroblock->block_modes,
                            row ? macroblock[-grid->columns].block_modes : NULL,
                            column ? macroblock[-1].block_modes : NULL);
        put_leaf(&coder, &vp8_chroma_mode_paths[macroblock->chroma_mode], vp8_chroma_mode_chances);
    }
    *shared = coder;
}
