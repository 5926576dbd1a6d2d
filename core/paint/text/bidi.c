/*
 * FriBidi never sees an isolate (U+2066 to U+2069), since some orders of them make version 1.0.8 use freed
 * memory. The text around an isolate takes it for a neutral character, and its inside is a paragraph of its
 * own, which is what the algorithm makes of them too.
 */
#include "core/paint/text/bidi.h"

#include <stdlib.h>

enum { FIRST_RIGHT_TO_LEFT = 0x590, OBJECT_REPLACEMENT = 0xfffc, DEEPEST_EVEN_LEVEL = 124 };

struct bidi {
    const struct characters *paragraph;
    /* Room for the whole paragraph. */
    FriBidiChar *codes;
    FriBidiCharType *types;
    FriBidiBracketType *brackets;
    FriBidiLevel *levels;
};

static bool opens_isolate(gunichar code)
{
    return code >= FRIBIDI_CHAR_LRI && code <= FRIBIDI_CHAR_FSI;
}

/* The next character, or the one that closes the isolate which opens at `index`. */
static int next_outside(const struct bidi *bidi, int index, int end)
{
    const gunichar *codes = bidi->paragraph->codes;
    for (int depth = opens_isolate(codes[index]); ++index < end && depth > 0;) {
        depth += opens_isolate(codes[index]) - (codes[index] == FRIBIDI_CHAR_PDI);
        if (depth == 0)
            break;
    }
    return index;
}

/* Sets the levels of what is outside isolates, counting from `base`, which is even. */
static bool resolve_outside(const struct bidi *bidi, int first, int end, FriBidiParType *direction, int base)
{
    int count = 0;
    for (int i = first; i < end; i = next_outside(bidi, i, end)) {
        gunichar code = bidi->paragraph->codes[i];
        bidi->codes[count++] = opens_isolate(code) || code == FRIBIDI_CHAR_PDI ? OBJECT_REPLACEMENT : code;
    }
    fribidi_get_bidi_types(bidi->codes, count, bidi->types);
    fribidi_get_bracket_types(bidi->codes, count, bidi->types, bidi->brackets);
    if (!fribidi_get_par_embedding_levels_ex(bidi->types, bidi->brackets, count, direction, bidi->levels))
        return false;
    for (int i = first, j = 0; i < end; i = next_outside(bidi, i, end), j++) {
        int level = base + bidi->levels[j];
        bidi->paragraph->facts[i].level = (uint8_t)MIN(level, DEEPEST_EVEN_LEVEL + level % 2);
    }
    return true;
}

static bool resolve(const struct bidi *bidi, int first, int end, FriBidiParType *direction, int base)
{
    if (base > DEEPEST_EVEN_LEVEL) {
        for (int i = first; i < end; i++)
            bidi->paragraph->facts[i].level = DEEPEST_EVEN_LEVEL;
        return true;
    }
    bool ok = resolve_outside(bidi, first, end, direction, base);
    for (int i = first, next; ok && i < end; i = next) {
        next = next_outside(bidi, i, end);
        gunichar code = bidi->paragraph->codes[i];
        FriBidiParType inner = code == FRIBIDI_CHAR_LRI   ? FRIBIDI_PAR_LTR
                               : code == FRIBIDI_CHAR_RLI ? FRIBIDI_PAR_RTL
                                                          : FRIBIDI_PAR_WLTR;
        if (next > i + 1)
            ok = resolve(bidi, i + 1, next, &inner, bidi->paragraph->facts[i].level / 2 * 2 + 2);
    }
    return ok;
}

static bool is_all_left_to_right(const struct characters *paragraph, FriBidiParType direction)
{
    bool plain = !FRIBIDI_IS_RTL(direction);
    for (int i = 0; i < paragraph->count && plain; i++)
        plain = paragraph->codes[i] < FIRST_RIGHT_TO_LEFT;
    return plain;
}

bool bidi_find_levels(const struct characters *paragraph, FriBidiParType *direction, struct error *error)
{
    int count = paragraph->count;
    if (is_all_left_to_right(paragraph, *direction))
        return true;
    struct bidi bidi = {paragraph, g_new(FriBidiChar, count), g_new(FriBidiCharType, count),
                        g_new(FriBidiBracketType, count), g_new(FriBidiLevel, count)};
    bool ok = resolve(&bidi, 0, count, direction, 0);
    for (int i = 0; i < count; i++)
        paragraph->facts[i].paragraph_level = FRIBIDI_IS_RTL(*direction) != 0;
    g_free(bidi.codes);
    g_free(bidi.types);
    g_free(bidi.brackets);
    g_free(bidi.levels);
    return ok || fail_memory(error);
}
