/* What RFC 6386 fixes for a VP8 key frame. A chance is that of a 0, in 256ths. */
#pragma once

#include <stdint.h>

/* How a block is predicted. A whole macroblock may have only the first four. */
enum prediction_mode {
    MODE_DC,
    MODE_TRUE_MOTION,
    MODE_VERTICAL,
    MODE_HORIZONTAL,
    MODE_LEFT_DOWN,
    MODE_RIGHT_DOWN,
    MODE_VERTICAL_RIGHT,
    MODE_VERTICAL_LEFT,
    MODE_HORIZONTAL_DOWN,
    MODE_HORIZONTAL_UP,
    MODES,
};

enum {
    WHOLE_MODES = MODE_HORIZONTAL + 1,
    LUMA_SPLIT = WHOLE_MODES, /* In place of a whole mode: each of the sixteen blocks has its own. */
    SEGMENTS = 4,
    QUANTISER_INDICES = 128,
    TOKEN_CONTEXTS = 4 * 8 * 3, /* By the kind of block, the band of frequencies, and the levels nearby. */
    TOKEN_NODES = 11,
    TOKEN_KINDS = 12,
    TOKEN_END = TOKEN_KINDS - 1,
};

/* The way to one leaf of a tree: the digit that is coded at each of these nodes. */
struct tree_path {
    char digits[8];
    uint8_t nodes[7];
};

/* A level, or a range of them that is told apart by extra bits. */
struct token_kind {
    struct tree_path path;
    uint8_t least, extra_count;
    uint8_t extra_chances[11]; /* From the highest bit. */
};

extern const uint8_t vp8_dc_steps[QUANTISER_INDICES];
extern const uint16_t vp8_ac_steps[QUANTISER_INDICES];

/* By the mode of the block above, and then that of the one on the left. */
extern const uint8_t vp8_split_mode_chances[MODES * MODES][MODES - 1];
extern const uint8_t vp8_luma_mode_chances[4], vp8_chroma_mode_chances[3];
extern const struct tree_path vp8_split_mode_paths[MODES], vp8_luma_mode_paths[WHOLE_MODES + 1],
    vp8_chroma_mode_paths[WHOLE_MODES], vp8_segment_paths[SEGMENTS];

extern const uint8_t vp8_default_token_chances[TOKEN_CONTEXTS][TOKEN_NODES],
    vp8_token_update_chances[TOKEN_CONTEXTS][TOKEN_NODES];
extern const struct token_kind vp8_token_kinds[TOKEN_KINDS];
