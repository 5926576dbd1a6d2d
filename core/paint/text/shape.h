/*
 * A string as glyphs in reading order, not yet broken into lines. It is shaped once, whatever its size
 * and width turn out to be. Lengths are in ems.
 */
#pragma once

#include "core/paint/text.h"
#include "core/paint/text/face.h"

struct shaped_glyph {
    const struct face *face;
    unsigned id;
    float x, y; /* From the left end of its cluster's baseline. */
};

/* Glyphs that are never parted. */
struct cluster {
    int first_glyph, glyph_count;
    float advance;
    const struct face *face;
    uint8_t level, paragraph_level;     /* Of bidirectional embedding: odd runs from right to left. */
    bool starts_character, starts_word; /* A line may break before it: as a last resort, or freely. */
    bool is_space, is_soft_hyphen, ends_paragraph;
};

struct shaped {
    GArray *glyphs;
    GArray *clusters; /* The last ends a paragraph. */
    struct cluster ellipsis, hyphen;
    const struct face *main_face;
};

/* Free the result whether or not this succeeds. */
bool shape_text(const struct text *text, const struct deadline *deadline, struct shaped *shaped,
                struct error *error);
void shaped_free(struct shaped *shaped);

static inline const struct cluster *cluster_at(const struct shaped *shaped, int index)
{
    return &g_array_index(shaped->clusters, struct cluster, index);
}
