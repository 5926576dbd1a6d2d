/*
 * One font's tables, which are fetched when HarfBuzz first asks for them. Nearly all of a large font is its
 * glyphs' outlines or bitmaps, so those are left out, and fetched glyph by glyph. Any thread may use them.
 */
#pragma once

#include <hb.h>

#include "core/paint/text/font_bytes.h"

/* A list of offsets, of which two neighbours bound a glyph's data. */
struct offsets {
    size_t at, width, count; /* Of glyphs, so one less than there are offsets. */
    size_t base, unit;
};

struct font_tables {
    hb_face_t *face;
    struct font_bytes *bytes;
    struct byte_range directory;
    /* Those that are left out: CFF's, glyf's, gvar's and CBDT's. */
    struct offsets charstrings, outlines, variations;
    struct byte_range bitmaps;
};

/* `bytes` is borrowed until the tables are freed. */
struct font_tables *font_tables_create(struct font_bytes *bytes, unsigned index);
void font_tables_free(struct font_tables *tables);

bool font_tables_have(const struct font_tables *tables, const char *name);

/* Whether a glyph must be fetched before HarfBuzz measures or draws it. */
bool font_tables_are_partial(const struct font_tables *tables);

/* False if this or any earlier fetch has failed. */
bool font_tables_fetch_glyph(const struct font_tables *tables, unsigned glyph);
