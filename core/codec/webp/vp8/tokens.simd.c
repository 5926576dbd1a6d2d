/* Nothing here is a vector, but the wider instruction sets have quicker shifts. */
#include "core/codec/webp/vp8/tokens.h"

#include <stdlib.h>

#include "core/simd/vector.h"

enum block_kind { LUMA_WITHOUT_DC, DCS, CHROMA, LUMA_WITH_DC };
enum { BANDS = 8, LARGEST_PLAIN_LEVEL = 4 };

/* Each range after the plain levels ends two past a power of two. */
INLINE unsigned kind_of(unsigned size)
{
    static const uint8_t small[] = {0, 1, 2, 3, 4, 5, 5, 6};
    return __builtin_expect(size < sizeof small, true) ? small[size]
                                                       : MIN(35U - __builtin_clz(size - 3), TOKEN_END - 1U);
}

INLINE void collect_block(struct token_collector *collector, enum block_kind kind,
                          const struct macroblock *macroblock, int block, uint8_t *above, uint8_t *left)
{
    static const uint8_t bands[BLOCK_VALUES + 1] = {0, 1, 2, 3, 6, 4, 5, 6, 6, 6, 6, 6, 6, 6, 6, 7, 0};
    static const uint8_t nearby_after[TOKEN_KINDS] = {3, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2};
    struct vp8_token *to = collector->end;
    unsigned nearby = *above + *left, i = kind == LUMA_WITHOUT_DC, end = macroblock->ends[block];
    *above = *left = end > 0;
    for (; i < end; i++) {
        int level = macroblock->levels[block][i];
        unsigned token = kind_of(abs(level)),
                 key = ((kind * BANDS + bands[i]) * 4 + nearby) * TOKEN_KINDS + token;
        *to++ = (struct vp8_token){(uint16_t)key, (int16_t)level};
        collector->counts[key]++;
        nearby = nearby_after[token];
    }
    if (i < BLOCK_VALUES) {
        unsigned key = ((kind * BANDS + bands[i]) * 4 + nearby) * TOKEN_KINDS + TOKEN_END;
        *to++ = (struct vp8_token){(uint16_t)key, 0};
        collector->counts[key]++;
    }
    collector->end = to;
}

static void collect_row(struct token_collector *collector, const struct macroblock *macroblocks, int count,
                        struct coded_side *aboves)
{
    enum { DC_PLACE = 8 };
    uint8_t left[sizeof aboves->blocks] = {0};
    for (const struct macroblock *macroblock = macroblocks; macroblock < macroblocks + count; macroblock++) {
        uint8_t *above = aboves++->blocks;
        bool is_whole = macroblock->luma_mode != LUMA_SPLIT;
        if (is_empty(macroblock)) {
            memset(above, 0, DC_PLACE + is_whole);
            memset(left, 0, DC_PLACE + is_whole);
            continue;
        }
        if (is_whole)
            collect_block(collector, DCS, macroblock, DC_BLOCK, &above[DC_PLACE], &left[DC_PLACE]);
        for (int i = 0; i < LUMA_BLOCKS; i++)
            collect_block(collector, is_whole ? LUMA_WITHOUT_DC : LUMA_WITH_DC, macroblock, i, &above[i % 4],
                          &left[i / 4]);
        for (int i = 0; i < CHROMA_BLOCKS; i++)
            collect_block(collector, CHROMA, macroblock, LUMA_BLOCKS + i, &above[4 + i / 4 * 2 + i % 2],
                          &left[4 + i / 2]);
    }
}

INLINE uint16_t *spell_extra_bits(uint16_t *to, unsigned size)
{
    const struct token_kind *kind = &vp8_token_kinds[kind_of(size)];
    const uint8_t *chance = kind->extra_chances;
    for (int bit = kind->extra_count; bit-- > 0;)
        *to++ = (uint16_t)(2 * *chance++ + ((size - kind->least) >> bit & 1));
    return to;
}

/* The digits are first spelt out, so that neither loop has a branch that is hard to foresee. */
static void put(struct arithmetic_coder *shared, const struct token_book *book,
                const struct vp8_token *tokens, size_t count)
{
    uint16_t digits[TOKENS_AT_ONCE * MOST_TOKEN_DIGITS], *end = digits;
    for (const struct vp8_token *token = tokens; token < tokens + count; token++) {
        memcpy(end, book->digits[token->key], sizeof *book->digits);
        end += book->digits[token->key][COUNT_OF(*book->digits) - 1];
        if (__builtin_expect(abs(token->level) > LARGEST_PLAIN_LEVEL, false))
            end = spell_extra_bits(end, abs(token->level));
        *end = 2 * EVEN_CHANCE + (token->level < 0);
        end += token->level != 0;
    }
    /* A copy that no store can alias stays in registers. */
    struct arithmetic_coder coder = *shared;
    for (const uint16_t *digit = digits; digit < end; digit++)
        put_digit(&coder, *digit / 2, *digit % 2);
    *shared = coder;
}

const struct vp8_token_kernels ISA_NAMED(vp8_token_kernels) = {collect_row, put};
