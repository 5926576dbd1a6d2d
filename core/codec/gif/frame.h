/* The pieces of a GIF file. Each frame has its own palette, so frames can be made on any threads and then
 * joined. */
#pragma once

#include "core/codec/palette.h"

enum { GIF_OPENING_NBYTES = 13, GIF_TRAILER = ';' };

/* Returns the end of what it wrote. Frames follow, and then GIF_TRAILER. */
uint8_t *gif_put_opening(uint8_t *to, int width, int height);

struct gif_frame {
    struct palette_source source; /* Alpha is always made binary. */
    int left, top;                /* Where the source's picture lies on the canvas. */
    int most_colours;
    double dither;
    int centiseconds;
    bool cleared_after; /* Otherwise the next frame is drawn over it, and cannot make a pixel clear. */
    bool names_clear;   /* Even if no pixel is clear, since some readers clear to a colour otherwise. */
    atomic_bool *approximated; /* Or NULL. It is raised if the palette lacks any of the colours. */
};

/* For an area of this size: the most bytes that a frame has, the memory besides, and a rough estimate of
 * time. */
size_t gif_frame_room(int width, int height);
size_t gif_frame_working_nbytes(int width, int height);
double gif_frame_seconds(int width, int height);

/* `to` has gif_frame_room. Returns the end of what it wrote, or NULL. */
uint8_t *gif_put_frame(uint8_t *to, const struct gif_frame *frame, const struct deadline *deadline,
                       struct error *error);
