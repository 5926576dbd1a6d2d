#include "core/paint/text/characters.h"

#include <pango/pango.h>

#include "core/paint/text/bidi.h"
#include "core/paint/text/language.h"

enum {
    /* Unicode's bound for stream-safe text. Placing marks takes time quadratic in their number. */
    MAX_MARKS = 30,
    EM_SPACE = 0x2003,
    /* Finding breaks cannot be interrupted, so a long paragraph is given to Pango in pieces of about this. */
    PIECE_LENGTH = 2048,
    PIECE_OVERLAP = 128,
};

static bool breaks_line(gunichar code)
{
    return (code >= '\n' && code <= '\r') || code == 0x85 || code == 0x2028 || code == 0x2029;
}

static void add(struct characters *characters, gunichar code, int run)
{
    characters->codes[characters->count] = code;
    characters->facts[characters->count++] = (struct character){.run = (uint16_t)run};
}

static void gather(const struct text *text, struct characters *characters)
{
    int marks = 0, run = 0;
    const char *run_start = text->string;
    for (const char *at = text->string; *at; at = g_utf8_next_char(at)) {
        while (run + 1 < text->run_count && at >= run_start + text->runs[run].nbytes)
            run_start += text->runs[run++].nbytes;
        gunichar code = g_utf8_get_char(at);
        marks = code > 0x7f && (g_unichar_ismark(code) || g_unichar_iszerowidth(code)) ? marks + 1 : 0;
        if (marks > MAX_MARKS || (at[0] == '\r' && at[1] == '\n'))
            continue;
        if (breaks_line(code))
            add(characters, '\n', run);
        else if (code == '\t' || !g_unichar_iscntrl(code))
            add(characters, code == '\t' ? EM_SPACE : code, run);
    }
    while (characters->count > 0 && (characters->codes[characters->count - 1] == ' ' ||
                                     characters->codes[characters->count - 1] == '\n'))
        characters->count--;
    add(characters, '\n', characters->count > 0 ? characters->facts[characters->count - 1].run : 0);
}

static void find_scripts(const struct characters *paragraph)
{
    GUnicodeScript current = G_UNICODE_SCRIPT_COMMON;
    for (int i = 0; i < paragraph->count; i++) {
        GUnicodeScript own = g_unichar_get_script(paragraph->codes[i]);
        if (own > G_UNICODE_SCRIPT_INHERITED && own != G_UNICODE_SCRIPT_UNKNOWN) {
            for (int j = 0; j < i && current == G_UNICODE_SCRIPT_COMMON; j++)
                paragraph->facts[j].script = (int16_t)own;
            current = own;
        }
        paragraph->facts[i].script = (int16_t)current;
    }
}

/* Sets the breaks from `first` up to `end`, looking a little to either side. */
static void find_breaks(const struct characters *paragraph, int first, int end)
{
    int from = MAX(first - PIECE_OVERLAP, 0), count = MIN(end + PIECE_OVERLAP, paragraph->count) - from;
    char *string = g_ucs4_to_utf8(paragraph->codes + from, count, NULL, NULL, NULL);
    PangoLogAttr *breaks = g_new0(PangoLogAttr, count + 1);
    pango_get_log_attrs(string, (int)strlen(string), -1, pango_language_from_string("en"), breaks, count + 1);
    for (int i = first; i < end; i++) {
        paragraph->facts[i].starts_grapheme = breaks[i - from].is_cursor_position;
        paragraph->facts[i].starts_word = breaks[i - from].is_line_break;
        paragraph->facts[i].is_space = breaks[i - from].is_white;
    }
    g_free(breaks);
    g_free(string);
}

/* Only the language tells which way a curly quote faces, and that a line may start with a wave dash. */
static void add_cjk_breaks(const struct text *text, const struct characters *paragraph)
{
    for (int i = 1; i < paragraph->count; i++) {
        gunichar before = paragraph->codes[i - 1], after = paragraph->codes[i];
        bool opens = (after == 0x201c || after == 0x301c || after == 0x30a0) && g_unichar_iswide(before) &&
                     g_unichar_break_type(before) != G_UNICODE_BREAK_OPEN_PUNCTUATION;
        bool closes = before == 0x201d && g_unichar_break_type(after) == G_UNICODE_BREAK_IDEOGRAPHIC;
        if (opens || closes) {
            enum han_forms forms = han_forms_of_tag(style_of_run(text, paragraph->facts[i].run)->lang);
            paragraph->facts[i].starts_word |= forms != HAN_UNKNOWN && forms != HAN_KOREAN;
        }
    }
}

static bool analyse_paragraph(const struct text *text, const struct characters *paragraph,
                              FriBidiParType *direction, const struct deadline *deadline, struct error *error)
{
    find_scripts(paragraph);
    for (int first = 0; first < paragraph->count; first += PIECE_LENGTH) {
        if (!deadline_check(deadline, error))
            return false;
        find_breaks(paragraph, first, MIN(first + PIECE_LENGTH, paragraph->count));
    }
    add_cjk_breaks(text, paragraph);
    return bidi_find_levels(paragraph, direction, error);
}

/* A paragraph with no letter runs as the one before it did. */
static FriBidiParType next_direction(const struct text *text, FriBidiParType last)
{
    if (text->direction == TEXT_DIRECTION_AUTO)
        return FRIBIDI_IS_RTL(last) ? FRIBIDI_PAR_WRTL : FRIBIDI_PAR_WLTR;
    return text->direction == TEXT_DIRECTION_RTL ? FRIBIDI_PAR_RTL : FRIBIDI_PAR_LTR;
}

bool characters_analyse(const struct text *text, const struct deadline *deadline,
                        struct characters *characters, struct error *error)
{
    *characters = (struct characters){0};
    if (!g_utf8_validate(text->string, -1, NULL))
        return fail(error, STATUS_BAD_SCENE, "The text is not valid UTF-8.");
    size_t most = strlen(text->string) + 1;
    *characters = (struct characters){g_new(gunichar, most), g_new(struct character, most), 0};
    gather(text, characters);

    FriBidiParType direction = FRIBIDI_PAR_LTR;
    for (int first = 0, end = 0; end < characters->count; first = end) {
        while (characters->codes[end++] != '\n')
            continue;
        struct characters paragraph = {characters->codes + first, characters->facts + first, end - first};
        direction = next_direction(text, direction);
        if (!analyse_paragraph(text, &paragraph, &direction, deadline, error))
            return false;
    }
    return true;
}

void characters_free(struct characters *characters)
{
    g_free(characters->codes);
    g_free(characters->facts);
}
