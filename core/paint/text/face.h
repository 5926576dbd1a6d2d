/*
 * One font in one style, as glyphs that Cairo can paint. Lengths are in ems, and y grows downwards.
 * Any number of threads may use a face: HarfBuzz's immutable fonts allow it, and neither FreeType nor Cairo's
 * own fonts, which do not, take part.
 */
#pragma once

#include <cairo.h>

#include "core/paint/text/font_file.h"
#include "core/paint/text/tables.h"

/* HarfBuzz only ever sees this size, unhinted, and its results are scaled. So a new size loads no font. */
enum { UNITS_PER_EM = 1 << 15 };

/* It has no padding, since its bytes are a key. */
struct face_style {
    const struct font *font;
    hb_language_t language; /* HarfBuzz keeps a plan for each, so they count as faces. */
    int32_t weight;
    int16_t optical_size; /* In pixels. */
    int16_t italic;
};

/* `wanted`, without the differences that this font would not show. */
struct face_style face_style_for(const struct font *font, struct face_style wanted);

/* An underline or a line through the text. */
struct rule {
    float top, thickness;
};

enum { GLYPHS_PER_GROUP = 64 };

struct face {
    const struct font_tables *tables;
    hb_font_t *font;
    hb_font_t *shaper; /* The same for hb_shape, which measures glyphs that may not have been fetched yet. */
    hb_language_t language;
    uint64_t serial; /* No other face has had it, so it can be a key that outlives this one. */
    float ascent, descent, line_gap;
    struct rule underline, line_through;
    float slant, thickening; /* Stand-ins for an italic or bold that the family lacks. */
    bool has_bitmaps, has_layers;
    bool has_unread_glyphs; /* COLR version 1, SVG or bitmaps that are not PNG. */
    unsigned glyph_count;
    /* What face_measure has found for each glyph, or 0, in groups that are made when first needed. */
    _Atomic uint64_t *_Atomic *bounds;
};

/* The tables are borrowed until the face is freed. NULL if they are not those of a font. */
struct face *face_create(const struct font_tables *tables, const struct face_style *style);
void face_free(struct face *face); /* Accepts NULL. */

/* Whether it has a glyph for the character that can be drawn. */
bool face_draws(const struct face *face, gunichar character);

struct glyph_shape {
    float left, top, right, bottom; /* Of its ink, from its origin; all zero if it has none. */
    bool coloured;
};

/* It fetches the glyph, which may then be drawn whatever becomes of the file. */
struct glyph_shape face_measure(const struct face *face, unsigned glyph);

/* These draw at the origin, taking the context's unit for an em. */

/* Adds an outline, still without its thickening, to the path. */
void face_trace(const struct face *face, unsigned glyph, cairo_t *context);
/* `foreground` is for layers that take the text's colour. */
void face_paint_coloured(const struct face *face, unsigned glyph, hb_color_t foreground, cairo_t *context);
