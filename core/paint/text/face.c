#include "core/paint/text/face.h"

#include <hb-ot.h>
#include <math.h>

#include "core/runtime/numbers.h"

/* On each side of a stem; close to what FreeType adds. */
static const float BOLD_THICKENING = 1.0f / 56;
/* Fontconfig's, which is about 11 degrees. */
static const float ITALIC_SLANT = 0.2f, ITALIC_DEGREES = 11.3f;

struct face_style face_style_for(const struct font *font, struct face_style wanted)
{
    wanted.font = font;
    if (font->variable) {
        /* Finer steps do not show. */
        wanted.weight = (wanted.weight + 12) / 25 * 25;
    } else {
        wanted.weight = wanted.weight + 12 >= 700 ? 700 : 400;
        wanted.optical_size = 0;
    }
    return wanted;
}

static bool has_axis(hb_face_t *tables, hb_tag_t tag)
{
    return hb_ot_var_find_axis_info(tables, tag, &(hb_ot_var_axis_info_t){0});
}

/* HarfBuzz passes over the axes that a font lacks, and keeps the others within their ranges. */
static hb_font_t *font_in_style(hb_face_t *tables, const struct face_style *style)
{
    hb_font_t *font = hb_font_create(tables);
    hb_font_set_scale(font, UNITS_PER_EM, UNITS_PER_EM);
    hb_variation_t axes[] = {
        {HB_OT_TAG_VAR_AXIS_WEIGHT, (float)style->weight},
        {HB_OT_TAG_VAR_AXIS_OPTICAL_SIZE, style->optical_size},
        {HB_OT_TAG_VAR_AXIS_WIDTH, 100},
        has_axis(tables, HB_OT_TAG_VAR_AXIS_ITALIC)
            ? (hb_variation_t){HB_OT_TAG_VAR_AXIS_ITALIC, style->italic}
            : (hb_variation_t){HB_OT_TAG_VAR_AXIS_SLANT, style->italic ? -ITALIC_DEGREES : 0},
    };
    if (style->font->variable)
        hb_font_set_variations(font, axes, COUNT_OF(axes));
    hb_font_make_immutable(font);
    return font;
}

static struct rule rule_of(hb_font_t *font, hb_ot_metrics_tag_t offset_tag, hb_ot_metrics_tag_t size_tag,
                           float usual_top)
{
    hb_position_t offset, size;
    if (!hb_ot_metrics_get_position(font, offset_tag, &offset) ||
        !hb_ot_metrics_get_position(font, size_tag, &size) || size <= 0 || offset == 0)
        return (struct rule){usual_top, 0.05f};
    return (struct rule){(float)-offset / UNITS_PER_EM, (float)size / UNITS_PER_EM};
}

static void set_metrics(struct face *face)
{
    hb_font_extents_t extents;
    hb_font_get_extents_for_direction(face->font, HB_DIRECTION_LTR, &extents);
    face->ascent = (float)extents.ascender / UNITS_PER_EM;
    face->descent = (float)-extents.descender / UNITS_PER_EM;
    face->line_gap = (float)extents.line_gap / UNITS_PER_EM;
    face->underline =
        rule_of(face->font, HB_OT_METRICS_TAG_UNDERLINE_OFFSET, HB_OT_METRICS_TAG_UNDERLINE_SIZE, 0.1f);
    face->line_through =
        rule_of(face->font, HB_OT_METRICS_TAG_STRIKEOUT_OFFSET, HB_OT_METRICS_TAG_STRIKEOUT_SIZE, -0.3f);
}

static hb_bool_t on_extents(hb_font_t *shaper, void *tables, hb_codepoint_t glyph,
                            hb_glyph_extents_t *extents, void *unused)
{
    (void)unused;
    return font_tables_fetch_glyph(tables, glyph) &&
           hb_font_get_glyph_extents(hb_font_get_parent(shaper), glyph, extents);
}

/* HarfBuzz places marks by their extents where a font has no rule for them. */
static hb_font_t *shaper_of(hb_font_t *font, const struct font_tables *tables)
{
    if (!font_tables_are_partial(tables))
        return hb_font_reference(font);
    hb_font_t *shaper = hb_font_create_sub_font(font);
    hb_font_funcs_t *functions = hb_font_funcs_create();
    hb_font_funcs_set_glyph_extents_func(functions, on_extents, NULL, NULL);
    hb_font_set_funcs(shaper, functions, (void *)tables, NULL);
    hb_font_funcs_destroy(functions);
    hb_font_make_immutable(shaper);
    return shaper;
}

static void note_kinds_of_glyph(struct face *face)
{
    const struct font_tables *tables = face->tables;
    bool has_outlines = font_tables_have(tables, "glyf") || font_tables_have(tables, "CFF ") ||
                        font_tables_have(tables, "CFF2");
    face->has_bitmaps = hb_ot_color_has_png(tables->face);
    face->has_layers = hb_ot_color_has_layers(tables->face);
    face->has_unread_glyphs =
        font_tables_have(tables, "COLR") || font_tables_have(tables, "SVG ") || !has_outlines;
    /* This fetches the palettes, which only drawing reads. By then the file may be gone. */
    hb_ot_color_has_palettes(tables->face);
}

struct face *face_create(const struct font_tables *tables, const struct face_style *style)
{
    static _Atomic uint64_t serials;
    unsigned glyph_count = hb_face_get_glyph_count(tables->face);
    if (glyph_count == 0)
        return NULL;
    bool slants = style->font->slant != FC_SLANT_ROMAN ||
                  (style->font->variable && (has_axis(tables->face, HB_OT_TAG_VAR_AXIS_ITALIC) ||
                                             has_axis(tables->face, HB_OT_TAG_VAR_AXIS_SLANT)));
    struct face *face = g_new(struct face, 1);
    *face = (struct face){
        .tables = tables,
        .font = font_in_style(tables->face, style),
        .language = style->language,
        .serial = ++serials,
        .slant = style->italic && !slants ? ITALIC_SLANT : 0,
        .thickening = style->weight >= 700 && style->font->heaviest <= FC_WEIGHT_MEDIUM ? BOLD_THICKENING : 0,
        .glyph_count = glyph_count,
        .bounds = g_malloc0_n(glyph_count / GLYPHS_PER_GROUP + 1, sizeof *face->bounds),
    };
    face->shaper = shaper_of(face->font, tables);
    note_kinds_of_glyph(face);
    set_metrics(face);
    return face;
}

void face_free(struct face *face)
{
    if (!face)
        return;
    hb_font_destroy(face->shaper);
    hb_font_destroy(face->font);
    for (unsigned i = 0; i <= face->glyph_count / GLYPHS_PER_GROUP; i++)
        g_free((void *)face->bounds[i]);
    g_free((void *)face->bounds);
    g_free(face);
}

bool face_draws(const struct face *face, gunichar character)
{
    hb_codepoint_t glyph;
    if (!hb_font_get_nominal_glyph(face->font, character, &glyph))
        return false;
    if (!face->has_unread_glyphs || g_unichar_isspace(character) || g_unichar_iszerowidth(character))
        return true;
    struct glyph_shape shape = face_measure(face, glyph);
    return shape.right > shape.left;
}
