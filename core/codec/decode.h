/*
 * Image files to rows of RGBA, whatever their format. Pixels come as the file stores them: orientation
 * and colour conversion are later steps. Errors carry no place.
 */
#pragma once

#include "core/codec/format.h"
#include "core/runtime/deadline.h"
#include "core/runtime/picture.h"

enum colour_model { MODEL_RGB, MODEL_GREY, MODEL_CMYK };

/* Borrows the file's bytes, which are never written. */
struct image_header {
    const uint8_t *bytes;
    size_t nbytes;
    enum image_format format;
    int width, height; /* As stored; at least 1, and not yet held to any limit. */
    int depth;         /* Bits per sample in the file. */
    int orientation;   /* EXIF, 1 to 8. */
    bool opaque;       /* By the header alone; every alpha is then decoded as full. */

    /* Grey is decoded to r = g = b. CMYK fills the four channels, and always needs converting. */
    enum colour_model model;
    /* There is a profile or cICP that may not be sRGB: see colour.h. */
    bool has_profile;
};

/* Time and memory do not depend on the sizes that the file claims. Fails as unsupported or damaged. */
bool image_read_header(const uint8_t *bytes, size_t nbytes, struct image_header *header, struct error *error);

struct decode_plan {
    double scale;      /* One stored pixel is this many decoded ones; 1 unless the format shrinks cheaply. */
    int width, height; /* The stored size times `scale`, rounded up. */
    enum pixel_format format; /* PIXELS_RGBA8 or PIXELS_RGBA16. */
    bool streams;             /* Rows may be asked for a few at a time. */
    size_t working_nbytes;    /* The most that the decoder holds, beside the picture. */
    double seconds;           /* A rough estimate, for one core. */
};

/*
 * `wanted_scale` is what the image is about to be resized by, or 1. The decoder may do part of that shrinking
 * where it does not show. The plan follows from these arguments alone.
 */
struct decode_plan decode_plan(const struct image_header *header, double wanted_scale);

/* Used by one thread at a time, though not always the same one. */
struct decoder;

/* Borrows its first three arguments until it is closed. NULL on failure. */
struct decoder *decoder_open(const struct image_header *header, const struct decode_plan *plan,
                             const struct deadline *deadline, struct error *error);

/*
 * Writes the next rows, from `top` up to `bottom`; all at once unless the plan streams. Row top - 1
 * is still as the last call left it. The call that reaches the last row also checks the file's end.
 */
bool decoder_read(struct decoder *decoder, const struct picture *picture, int top, int bottom,
                  struct error *error);

/* Accepts NULL. */
void decoder_close(struct decoder *decoder);
