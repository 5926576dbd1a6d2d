/* What text_lay_out hands to text_draw. Lengths are in pixels. */
#pragma once

#include "core/paint/text.h"
#include "core/paint/text/face.h"

enum {
    PHASES = 4,      /* A glyph starts on one of this many steps across a pixel. */
    TILE_SIDE = 512, /* A larger glyph is drawn in tiles. */
};

struct placed_glyph {
    const struct face *face;
    unsigned id;
    int x, y, phase; /* Its origin in the box. */
    struct rect ink; /* From (x, y), with the stroke. */
    bool coloured;
};

struct text_layout {
    const struct text *text;
    double size; /* After shrinking. */
    GArray *glyphs;
};
