#include "core/paint/text/shape.h"

#include <string.h>

#include "core/paint/text/families.h"
#include "core/paint/text/shaper.h"

enum {
    /* Unicode's bound for stream-safe text. Placing marks takes time quadratic in their number. */
    MAX_MARKS = 30,
    SOFT_HYPHEN = 0xad,
    EM_SPACE = 0x2003,
    LEFT_TO_RIGHT_MARK = 0x200e,
    RIGHT_TO_LEFT_MARK = 0x200f,
};

struct shaping {
    struct shaped *shaped;
    PangoContext *context;
    PangoGlyphString *glyphs;
    const char *paragraph;
    int paragraph_nbytes;
    bool right_to_left;
};

static bool breaks_line(gunichar character)
{
    return (character >= '\n' && character <= '\r') || character == 0x85 || character == 0x2028 ||
           character == 0x2029;
}

/* Leaves one kind of line break and no other control character, nor blanks at the end. */
static char *tidied(const char *string)
{
    GString *tidy = g_string_sized_new(strlen(string));
    int marks = 0;
    for (const char *at = string; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        marks = g_unichar_ismark(character) || g_unichar_iszerowidth(character) ? marks + 1 : 0;
        if (marks > MAX_MARKS || (at[0] == '\r' && at[1] == '\n'))
            continue;
        if (breaks_line(character))
            g_string_append_c(tidy, '\n');
        else if (character == '\t')
            g_string_append_unichar(tidy, EM_SPACE);
        else if (!g_unichar_iscntrl(character))
            g_string_append_unichar(tidy, character);
    }
    return g_strchomp(g_string_free(tidy, FALSE));
}

static void add_glyph(struct shaped *shaped, struct cluster *cluster, PangoGlyphInfo info)
{
    if (info.glyph != PANGO_GLYPH_EMPTY) {
        /* What no font has is drawn as this font's empty box. */
        if (info.glyph & PANGO_GLYPH_UNKNOWN_FLAG)
            info = (PangoGlyphInfo){.geometry.width = hb_font_get_glyph_h_advance(cluster->face->font, 0)};
        struct shaped_glyph glyph = {cluster->face, info.glyph,
                                     cluster->advance + (float)info.geometry.x_offset / UNITS_PER_EM,
                                     (float)info.geometry.y_offset / UNITS_PER_EM};
        g_array_append_val(shaped->glyphs, glyph);
        cluster->glyph_count++;
    }
    cluster->advance += (float)info.geometry.width / UNITS_PER_EM;
}

/* `breaks` has an entry for each of the item's characters. */
static void shape_item(const struct shaping *shaping, PangoItem *item, const PangoLogAttr *breaks)
{
    struct shaped *shaped = shaping->shaped;
    const struct face *face = item->analysis.font ? face_of(item->analysis.font) : shaped->main_face;
    pango_shape_with_flags(shaping->paragraph + item->offset, item->length, shaping->paragraph,
                           shaping->paragraph_nbytes, &item->analysis, shaping->glyphs, PANGO_SHAPE_NONE);
    PangoGlyphItem run = {.item = item, .glyphs = shaping->glyphs};
    PangoGlyphItemIter at;
    for (bool more = pango_glyph_item_iter_init_start(&at, &run, shaping->paragraph); more;
         more = pango_glyph_item_iter_next_cluster(&at)) {
        struct cluster cluster = {
            .first_glyph = (int)shaped->glyphs->len,
            .face = face,
            .level = item->analysis.level,
            .paragraph_level = shaping->right_to_left,
            .starts_character = breaks[at.start_char].is_cursor_position,
            .starts_word = breaks[at.start_char].is_line_break,
            .is_space = breaks[at.start_char].is_white && at.end_char == at.start_char + 1,
            .is_soft_hyphen =
                g_utf8_get_char(g_utf8_prev_char(shaping->paragraph + at.end_index)) == SOFT_HYPHEN,
        };
        /* Glyphs are stored from left to right, so a right-to-left run is walked from its end. */
        int leftmost = at.start_glyph < at.end_glyph ? at.start_glyph : at.end_glyph + 1;
        for (int i = 0; i < ABS(at.end_glyph - at.start_glyph); i++)
            add_glyph(shaped, &cluster, shaping->glyphs->glyphs[leftmost + i]);
        g_array_append_val(shaped->clusters, cluster);
    }
}

/* As its first letter or direction mark does; with neither, as the last paragraph did. */
static bool runs_right_to_left(const char *paragraph, int nbytes, bool last_did)
{
    for (const char *at = paragraph; at < paragraph + nbytes; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == LEFT_TO_RIGHT_MARK || character == RIGHT_TO_LEFT_MARK)
            return character == RIGHT_TO_LEFT_MARK;
        if (g_unichar_isalpha(character)) {
            hb_script_t script = hb_unicode_script(hb_unicode_funcs_get_default(), character);
            return hb_script_get_horizontal_direction(script) == HB_DIRECTION_RTL;
        }
    }
    return last_did;
}

static bool shape_paragraph(struct shaping *shaping, const char *paragraph, int nbytes,
                            const struct deadline *deadline, struct error *error)
{
    shaping->paragraph = paragraph;
    shaping->paragraph_nbytes = nbytes;
    shaping->right_to_left = runs_right_to_left(paragraph, nbytes, shaping->right_to_left);
    PangoDirection direction = shaping->right_to_left ? PANGO_DIRECTION_RTL : PANGO_DIRECTION_LTR;

    int positions = (int)g_utf8_strlen(paragraph, nbytes) + 1;
    PangoLogAttr *breaks = g_new0(PangoLogAttr, positions);
    pango_get_log_attrs(paragraph, nbytes, -1, pango_context_get_language(shaping->context), breaks,
                        positions);
    GList *items = pango_itemize_with_base_dir(shaping->context, direction, paragraph, 0, nbytes, NULL, NULL);
    bool ok = true;
    const PangoLogAttr *item_breaks = breaks;
    for (GList *link = items; link && (ok = deadline_check(deadline, error)); link = link->next) {
        PangoItem *item = link->data;
        shape_item(shaping, item, item_breaks);
        item_breaks += item->num_chars;
    }
    g_list_free_full(items, (GDestroyNotify)pango_item_free);
    g_free(breaks);
    return ok;
}

static bool shape_paragraphs(struct shaping *shaping, const char *string, const struct deadline *deadline,
                             struct error *error)
{
    for (const char *start = string;;) {
        const char *end = strchrnul(start, '\n');
        if (!shape_paragraph(shaping, start, (int)(end - start), deadline, error))
            return false;
        struct cluster ending = {.paragraph_level = shaping->right_to_left, .ends_paragraph = true};
        g_array_append_val(shaping->shaped->clusters, ending);
        if (*end == '\0')
            return true;
        start = end + 1;
    }
}

/* `lacking` stands in, `repeats` times, if the main font has no `character`. */
static struct cluster line_ending(struct shaped *shaped, gunichar character, gunichar lacking, int repeats)
{
    struct cluster cluster = {.first_glyph = (int)shaped->glyphs->len, .face = shaped->main_face};
    hb_font_t *font = cluster.face->font;
    hb_codepoint_t glyph;
    if (hb_font_get_nominal_glyph(font, character, &glyph))
        repeats = 1;
    else
        hb_font_get_nominal_glyph(font, lacking, &glyph);
    for (int i = 0; i < repeats; i++)
        add_glyph(shaped, &cluster,
                  (PangoGlyphInfo){glyph, {.width = hb_font_get_glyph_h_advance(font, glyph)}, {0}});
    return cluster;
}

static bool shape_string(struct shaped *shaped, PangoContext *context, const char *string,
                         const struct deadline *deadline, struct error *error)
{
    shaped->ellipsis = line_ending(shaped, 0x2026, '.', 3);
    shaped->hyphen = line_ending(shaped, 0x2010, '-', 1);
    struct shaping shaping = {.shaped = shaped, .context = context, .glyphs = pango_glyph_string_new()};
    char *tidy = tidied(string);
    bool ok = shape_paragraphs(&shaping, tidy, deadline, error);
    g_free(tidy);
    pango_glyph_string_free(shaping.glyphs);
    return ok;
}

bool shape_text(const struct text *text, const struct deadline *deadline, struct shaped *shaped,
                struct error *error)
{
    *shaped = (struct shaped){.glyphs = g_array_new(FALSE, FALSE, sizeof(struct shaped_glyph)),
                              .clusters = g_array_new(FALSE, FALSE, sizeof(struct cluster))};
    if (!g_utf8_validate(text->string, -1, NULL))
        return fail(error, STATUS_BAD_SCENE, "The text is not valid UTF-8.");
    const char *family = family_find(text->font, error);
    if (!family || !deadline_check(deadline, error))
        return false;

    struct shaper *shaper = shaper_borrow();
    shaped->main_face = shaper_choose_font(shaper, text, family, error);
    bool ok = shaped->main_face && shape_string(shaped, shaper->context, text->string, deadline, error);
    shaper_return(shaper);
    return ok;
}

void shaped_free(struct shaped *shaped)
{
    g_array_unref(shaped->glyphs);
    g_array_unref(shaped->clusters);
}
