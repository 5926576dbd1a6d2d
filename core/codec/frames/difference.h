/* Finds the smallest frame that turns what a viewer shows into the next picture. */
#pragma once

#include "core/codec/frames/patch.h"

/* With a palette, alpha is on or off, and a frame can only be drawn over what is there. */
enum coding { CODING_LOSSLESS, CODING_LOSSY, CODING_PALETTE };

struct frame_change {
    const struct picture *shown;   /* The whole canvas, which is brought up to date. */
    const struct picture *picture; /* The new pixels of `area`, which may be changed. */
    struct rect area;
    int grid;
    enum coding coding;
    uint8_t tolerance; /* A lossy coder would lose a change of colour that is no greater. */
};

/* Both fill in a zeroed patch, whose pixels are the caller's. They are false when memory runs out. */

/* For the first picture, which covers the canvas. */
bool patch_of_all(const struct frame_change *change, struct patch *patch);

/*
 * The patch has no pixels if nothing changed. With a palette, `previous` is made to clear the pixels that
 * have vanished, and may grow for that.
 */
bool patch_of_changes(const struct frame_change *change, struct patch *previous, struct patch *patch);
