/*
 * A text as glyphs in reading order, not yet broken into lines. It is shaped once, whatever its size
 * and width turn out to be. Lengths are in ems of the text's own size, of which a run's may be any multiple.
 */
#pragma once

#include "core/paint/text.h"
#include "core/paint/text/loaded.h"

struct shaped_glyph {
    unsigned id;
    float x, y; /* From the left end of its cluster's baseline. */
};

/* Glyphs that are never parted. */
struct cluster {
    const struct face *face;
    int first_glyph, glyph_count;
    float advance;
    uint16_t run;
    uint8_t level, paragraph_level;    /* Of bidirectional embedding: odd runs from right to left. */
    bool starts_grapheme, starts_word; /* A line may break before it: as a last resort, or freely. */
    bool is_space, is_soft_hyphen, ends_paragraph;
};

struct shaped_run {
    const struct text_style *style;
    const struct face *main_face;
    double size;
    struct cluster ellipsis, hyphen;
};

struct shaped_text {
    const struct text *text;
    struct font_holds fonts;
    double size; /* An em in pixels, before shrinking. */
    bool in_flow;
    const struct face *main_face;
    struct shaped_run *runs;
    GArray *glyphs;
    GArray *clusters; /* The last ends a paragraph. */
};

static inline const struct cluster *cluster_at(const struct shaped_text *shaped, int index)
{
    return &g_array_index(shaped->clusters, struct cluster, index);
}
