/* What text_lay_out hands to text_draw. Lengths are in pixels of the output. */
#pragma once

#include "core/paint/paint.h"
#include "core/paint/text/shape.h"
#include "core/paint/text/sprite.h"

struct placed_glyph {
    const struct face
        *face;       /* NULL for an underline or a line through, which fills its ink but for the stroke. */
    int x, y;        /* Its origin in the box. */
    struct rect ink; /* From (x, y), with the stroke. */
    uint16_t id, run;
    uint8_t phase;
    bool coloured;
};

struct placed_line {
    int first_glyph, end_glyph;
    /* Of the ink of this and all later lines, and of this and all earlier ones. So both are in order. */
    int top, bottom;
};

struct text_layout {
    const struct shaped_text *shaped;
    double size, stroke_width; /* After shrinking and scaling. */
    GArray *glyphs, *lines;
    const struct paint **paints; /* For each run. */
    bool has_coloured_glyphs;
    struct arena arena;
};

/* For a tile of the glyph, or all of its ink. */
struct sprite_key sprite_key_of(const struct text_layout *layout, const struct placed_glyph *glyph,
                                struct rect window);

static inline bool has_kept_sprite(const struct placed_glyph *glyph)
{
    return rect_pixels(glyph->ink) <= MAX_KEPT_SPRITE_PIXELS;
}

static inline const struct placed_glyph *glyph_at(const struct text_layout *layout, int index)
{
    return &g_array_index(layout->glyphs, struct placed_glyph, index);
}

static inline struct placed_line *line_at(const struct text_layout *layout, int index)
{
    return &g_array_index(layout->lines, struct placed_line, index);
}

/* Fills in what drawing will cost. The extent has its ink already. */
void estimate_drawing(const struct text_layout *layout, struct text_extent *extent);
