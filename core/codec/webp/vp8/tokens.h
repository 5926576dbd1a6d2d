/* Macroblocks' levels as tokens, which are counted first so that they can be coded with the chances that fit
 * them. */
#pragma once

#include "core/codec/webp/vp8/arithmetic.h"
#include "core/codec/webp/vp8/macroblock.h"

enum {
    /* Each context comes once more for a token that follows a zero, and so cannot be the block's end. */
    TOKEN_SETTINGS = TOKEN_CONTEXTS / 3 * 4,
    MOST_MACROBLOCK_TOKENS = BLOCKS * BLOCK_VALUES,
    MOST_TOKEN_DIGITS = 7 + 11 + 1,
    TOKENS_AT_ONCE = 512,
};

struct vp8_token {
    uint16_t key; /* Its setting, times TOKEN_KINDS, and its kind. */
    int16_t level;
};

/* Whether each block along a side had a level: four of luma, two of each chroma, and the DCs'. */
struct coded_side {
    uint8_t blocks[9];
};

struct token_collector {
    struct vp8_token *end;
    uint32_t counts[TOKEN_SETTINGS * TOKEN_KINDS];
};

/* For each key, the digits that name it: a chance, doubled, and the digit. The last is their number. */
struct token_book {
    uint16_t digits[TOKEN_SETTINGS * TOKEN_KINDS][8];
};

static inline int context_of_setting(int setting)
{
    return setting / 4 * 3 + setting % 4 % 3;
}

static inline bool follows_zero(int setting)
{
    return setting % 4 == 3;
}

struct vp8_token_kernels {
    /* Takes a row of macroblocks. `aboves` has a side for each, and is all zero before the first row. */
    void (*collect_row)(struct token_collector *collector, const struct macroblock *macroblocks, int count,
                        struct coded_side *aboves);
    /* At most TOKENS_AT_ONCE. */
    void (*put)(struct arithmetic_coder *coder, const struct token_book *book, const struct vp8_token *tokens,
                size_t count);
};

ISA_DECLARE(struct vp8_token_kernels, vp8_token_kernels);
