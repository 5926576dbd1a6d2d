#include "core/paint/text/fallback.h"

#include <math.h>

enum { TEXT_SELECTOR = 0xfe0e, EMOJI_SELECTOR = 0xfe0f, KEYCAP = 0x20e3 };

struct font_search {
    const struct font_request *request;
    const struct grapheme *grapheme;
    bool only_emoji_fonts;
};

/* Joiners, selectors and tags steer shaping, and need no glyph. */
static bool needs_glyph(gunichar character)
{
    return character < 0xad || !(g_unichar_type(character) == G_UNICODE_FORMAT || character == 0x34f ||
                                 (character >= 0xfe00 && character <= EMOJI_SELECTOR) ||
                                 (character >= 0xe0100 && character <= 0xe01ef));
}

/* HarfBuzz makes a space of any width from the plain one, and a hyphen that does not break likewise. */
static gunichar stand_in_for(gunichar character)
{
    if (character == 0x2011)
        return 0x2010;
    bool is_blank = g_unichar_type(character) == G_UNICODE_SPACE_SEPARATOR && character != 0x1680;
    return is_blank ? ' ' : character;
}

static bool font_has(const struct font *font, const struct grapheme *grapheme)
{
    gunichar base = grapheme->characters[0], composed;
    for (int i = 1; i < grapheme->count; i++) {
        gunichar mark = grapheme->characters[i];
        if (!needs_glyph(mark) || FcCharSetHasChar(font->characters, mark))
            continue;
        if (!g_unichar_compose(base, mark, &composed))
            return false;
        base = composed;
    }
    return FcCharSetHasChar(font->characters, stand_in_for(base));
}

/* Slant counts most, then weight, then width, as in Fontconfig. Of two that are equal, the first is nearer.
 */
static double distance(const struct family *family, unsigned index, const struct face_style *style)
{
    const struct font *font = family->fonts->pdata[index];
    double weight = FcWeightFromOpenType((style->weight + 12) / 25 * 25);
    double off_weight = round(MAX(MAX(font->lightest - weight, weight - font->heaviest), 0));
    int off_slant = abs(font->slant - (style->italic ? FC_SLANT_ITALIC : FC_SLANT_ROMAN));
    int off_width = 2 * abs(font->width - FC_WIDTH_NORMAL) + !font->variable;
    return ((off_slant * 1e3 + off_weight) * 1e3 + off_width) * 1e6 + index;
}

/* The family's nearest font beyond *passed that may serve; it is then passed too. */
static const struct font *next_font(const struct font_search *search, const struct family *family,
                                    double *passed)
{
    const struct font *nearest = NULL;
    double least = INFINITY;
    for (unsigned i = 0; i < family->fonts->len; i++) {
        const struct font *font = family->fonts->pdata[i];
        if ((search->only_emoji_fonts && !font->coloured && !family->for_emoji) ||
            (search->grapheme && !font_has(font, search->grapheme)))
            continue;
        double away = distance(family, i, &search->request->style);
        if (away > *passed && away < least) {
            least = away;
            nearest = font;
        }
    }
    *passed = least;
    return nearest;
}

static const struct face *search_family(const struct font_search *search, const struct family *family)
{
    double passed = -1;
    for (const struct font *font; family && (font = next_font(search, family, &passed));) {
        const struct face *face = font_holds_face(search->request->holds, font, search->request->style);
        if (face && (!search->grapheme || face_draws(face, stand_in_for(search->grapheme->characters[0]))))
            return face;
    }
    return NULL;
}

static const struct face *search_wanted(const struct font_search *search)
{
    const struct face *face = NULL;
    for (int i = 0; i < search->request->families.count && !face; i++)
        face = search_family(search, search->request->families.items[i]);
    return face;
}

static const struct face *search_named(const struct font_search *search, const char *name, const char *suffix)
{
    return suffix ? search_family(search, family_named(&search->request->catalog->families, name, suffix))
                  : NULL;
}

/* Noto Serif's Arabic comes from Noto Serif Arabic if there is one, and else from Noto Sans Arabic. */
static const struct face *search_all(const struct font_search *search)
{
    const char *suffix = search->grapheme->script_suffix;
    const struct face *face = search_wanted(search);
    face = face ? face
                : search_named(search, search->only_emoji_fonts ? "Noto Color Emoji" : DEFAULT_FAMILY, "");
    face = face ? face : search_named(search, search->request->families.items[0]->name, suffix);
    face = face ? face : search_named(search, DEFAULT_FAMILY, suffix);
    const GPtrArray *fallbacks = search->request->catalog->families.fallbacks;
    for (unsigned i = 0; i < fallbacks->len && !face; i++)
        face = search_family(search, fallbacks->pdata[i]);
    return face;
}

/* Unicode makes a symbol in these blocks wide exactly when it is shown as an emoji by default; flags apart.
 */
static bool is_emoji_by_default(gunichar character)
{
    bool is_flag = character >= 0x1f1e6 && character <= 0x1f1ff;
    bool in_blocks =
        (character >= 0x231a && character <= 0x2b55) || (character >= 0x1f000 && character <= 0x1faff);
    return is_flag || (in_blocks && g_unichar_iswide(character));
}

static bool is_emoji(const struct grapheme *grapheme)
{
    for (int i = grapheme->count - 1; i >= 0; i--) {
        gunichar character = grapheme->characters[i];
        if (character == TEXT_SELECTOR)
            return false;
        if (character == EMOJI_SELECTOR || character == KEYCAP || is_emoji_by_default(character))
            return true;
    }
    return false;
}

const struct face *choose_face(const struct font_request *request, const struct grapheme *grapheme)
{
    gunichar base = grapheme->characters[0];
    bool emoji = is_emoji(grapheme);
    if (!needs_glyph(base) || (grapheme->count == 1 && !emoji && face_draws(request->main_face, base)))
        return request->main_face;
    /* If no font has all of it, one that has its first character will do. */
    struct grapheme first = {grapheme->characters, 1, grapheme->script_suffix};
    const struct face *face = NULL;
    for (int only_emoji_fonts = emoji; only_emoji_fonts >= 0 && !face; only_emoji_fonts--) {
        face = search_all(&(struct font_search){request, grapheme, only_emoji_fonts});
        if (!face && grapheme->count > 1)
            face = search_all(&(struct font_search){request, &first, only_emoji_fonts});
    }
    return face ? face : request->main_face;
}

bool choose_main_face(struct font_request *request, struct error *error)
{
    request->main_face = search_wanted(&(struct font_search){.request = request});
    return request->main_face ||
           fail(error, STATUS_BAD_SCENE, "The font \"%s\" cannot be loaded; choose another.",
                request->families.items[0]->name);
}
