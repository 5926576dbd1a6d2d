/*
 * Reduces a picture to a palette. Nothing is shared between calls, so the frames of an animation may be
 * reduced on several threads at once.
 */
#pragma once

#include "core/runtime/deadline.h"
#include "core/runtime/picture.h"

enum { MAX_PALETTE_COLOURS = 256 };

struct palette_source {
    const struct picture *picture; /* PIXELS_RGBA8. */
    struct rect area;              /* The part to reduce; not empty. */
    bool premultiplied;            /* Colour is stored times alpha, and may be lit where alpha is zero. */
    bool binary_alpha;             /* Pixels under half alpha become clear, and the rest opaque. */
    bool opaque;                   /* No pixel is clear or translucent. False if that is not known. */
    struct pool *pool;             /* Whose idle workers may help, or NULL. The result is the same. */
};

struct palette {
    int count;
    int translucent_count;                 /* These come first. If any pixel is clear, so is entry 0. */
    uint32_t colours[MAX_PALETTE_COLOURS]; /* As a picture's pixels. */
};

struct indexed_picture {
    struct palette palette;
    int width, height;
    bool exact;       /* Every pixel has its own colour. */
    uint8_t *indices; /* Rows without gaps, from buffer_acquire; the caller's to release. */
};

/* The most memory that quantise takes, its indices included, and a rough estimate of its time. */
size_t quantise_nbytes(int width, int height);
double quantise_seconds(int width, int height);

/*
 * Chooses at most `most_colours`, from 2, and maps the area to them. An area that has no more comes back
 * exact. Opaque pixels stay opaque and clear ones clear. `dither`, from 0 to 1, is how much of each pixel's
 * error its neighbours make up for. On failure there is nothing to release.
 */
bool quantise(const struct palette_source *source, int most_colours, double dither,
              const struct deadline *deadline, struct indexed_picture *result, struct error *error);
