/*
 * Cairo draws each glyph once, into a sprite that is kept. Its own cache of glyphs is bounded in number, not
 * in bytes. Any thread may call these.
 */
#pragma once

#include "core/paint/text/face.h"
#include "core/runtime/memo.h"
#include "core/runtime/rect.h"

enum {
    PHASES = 4,      /* A glyph starts on one of this many steps across a pixel. */
    TILE_SIDE = 512, /* A larger glyph is drawn in tiles. */
    MAX_KEPT_SPRITE_PIXELS = 256 * 256,
    KEPT_SPRITES_NBYTES = 8 << 20,
};

/* All that a sprite's pixels follow from. It has no padding, since its bytes are a key. Lengths are in
 * pixels. */
struct sprite_key {
    uint64_t face_serial;
    double size, stroke_width;
    struct rect window; /* From the glyph's origin. */
    hb_color_t foreground;
    uint16_t glyph;
    uint8_t phase, coloured;
};

/*
 * Rows of Cairo's ARGB32, as wide as the window: coverage as ink.h describes it, or a coloured glyph's
 * premultiplied pixels. The value is NULL when memory runs out. It is kept if `keep` is set.
 */
struct memo_hold sprite_hold(const struct face *face, const struct sprite_key *key, bool keep);

bool sprite_is_kept(const struct sprite_key *key);

/* An estimate of making every tile of the window. */
double sprite_seconds(const struct face *face, const struct sprite_key *key);
