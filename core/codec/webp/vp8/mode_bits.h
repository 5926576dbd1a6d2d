/* What naming each mode takes. */
#pragma once

#include "core/codec/webp/vp8/tables.h"

enum { SPLIT_UNITS_PER_BIT = 8 };

struct mode_bits {
    float luma[WHOLE_MODES + 1], chroma[WHOLE_MODES];
    /* Four modes at a time, so that one look-up by a block's context gives them all. */
    uint8_t split[(MODES + 3) / 4][MODES * MODES][4];
};

/* Any thread may ask. */
const struct mode_bits *vp8_mode_bits(void);
