/* A frame's first partition: its settings, its tokens' chances and its macroblocks' modes. */
#pragma once

#include "core/codec/webp/vp8/tokens.h"

/* Room for the settings and chances, and for the modes of one macroblock. */
enum { MOST_SETTINGS_NBYTES = 4 << 10, MOST_MODES_NBYTES = 128 };

struct frame_settings {
    int quantisers[SEGMENTS], filter_levels[SEGMENTS];
    int chroma_deltas[2]; /* Added to the quantisers, for the DC and for the rest. */
};

struct mode_chances {
    uint8_t segments[SEGMENTS - 1], coded;
};

/* Fits the chances to the macroblocks and to their tokens. */
void put_frame_settings(struct arithmetic_coder *coder, const struct frame_settings *settings,
                        const struct macroblock_grid *grid, const struct token_collector *collector,
                        struct mode_chances *chances, struct token_book *book);

void put_row_modes(struct arithmetic_coder *shared, const struct macroblock_grid *grid,
                   const struct mode_chances *chances, int row);
