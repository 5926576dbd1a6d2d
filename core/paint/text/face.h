/* One font file in one style, as glyphs that Cairo can paint. Lengths are in ems, and y grows downwards. */
#pragma once

#include <cairo.h>
#include <pango/pango.h>
#include <stdbool.h>

/*
 * Pango only ever sees this size, unhinted, and its results are scaled. So a new size loads no font,
 * and no size can overflow Pango's integers.
 */
enum { UNITS_PER_EM = 32 * PANGO_SCALE };

/* Lasts for ever, and any number of threads may use it. There are no more than the installed fonts have. */
struct face {
    hb_font_t *font;
    float ascent, descent;
    /* Stand-ins for an italic or bold that the family lacks. */
    float slant, thickening;
    bool has_bitmaps, has_layers;
};

/* For the thread that is using the font's map. */
const struct face *face_of(PangoFont *font);

struct glyph_shape {
    float left, top, right, bottom; /* Of its ink, from its origin; all zero if it has none. */
    bool coloured;
};

struct glyph_shape face_measure(const struct face *face, unsigned glyph);

/* These draw at the origin, taking the context's unit for an em. */

/* Adds an outline, still without its thickening, to the path. */
void face_trace(const struct face *face, unsigned glyph, cairo_t *context);
void face_paint_coloured(const struct face *face, unsigned glyph, cairo_t *context);
