/*
 * Image files to rows of RGBA, whatever their format. Pixels come as the file stores them: orientation
 * and colour conversion are later steps. Errors carry no place.
 */
#pragma once

#include "core/codec/format.h"
#include "core/runtime/deadline.h"
#include "core/runtime/picture.h"

enum colour_model { MODEL_RGB, MODEL_GREY, MODEL_CMYK };

/* What the helper has said of a file in a confined format. */
struct confined_facts {
    uint64_t profile_offset, profile_nbytes; /* In the file. */
    uint64_t ticket;                /* The daemon's own: for pixels that came with these facts, or 0. */
    uint64_t heap_nbytes;           /* What decoding allocates, */
    uint16_t heap_nbytes_per_pixel; /* and more for each pixel that it gives. */
    uint16_t nanoseconds_per_pixel;
    uint32_t microseconds;       /* For reading the file, however many pixels it gives. */
    uint8_t primaries, transfer; /* By H.273; or 0. */
    uint8_t inverted_inks;
    uint8_t most_divisor; /* It can shrink by the powers of two up to this. */
};

/* Borrows the file's bytes, which are never written. */
struct image_header {
    const uint8_t *bytes;
    size_t nbytes;
    enum image_format format;
    int width, height;  /* As stored; at least 1, and not yet held to any limit. */
    int depth;          /* Bits per sample in the file; 32 for any kind of float. */
    int orientation;    /* EXIF, 1 to 8. */
    bool opaque;        /* By the header alone; every alpha is then decoded as full. */
    bool premultiplied; /* The file says that its colours are. */

    /* Grey is decoded to r = g = b. CMYK fills the four channels, and always needs converting. */
    enum colour_model model;
    /* There is a profile or cICP that may not be sRGB: see colour.h. */
    bool has_profile;

    struct confined_facts confined;
};

/* Time and memory do not depend on the sizes that the file claims. Fails as unsupported or damaged. */
bool image_read_header(const uint8_t *bytes, size_t nbytes, struct image_header *header, struct error *error);

/* The same, for a request. A confined format's header takes a job in the helper, which is otherwise given 10
 * s. */
bool image_read_header_until(const uint8_t *bytes, size_t nbytes, const struct deadline *deadline,
                             struct image_header *header, struct error *error);

/* Whether the file looks like an image, as far as can be told without the helper. */
bool image_looks_sound(const uint8_t *bytes, size_t nbytes);

/* Decoded pixel (x, y) covers a vector image from (left + x * x_step, top + y * y_step), for one step. */
struct view {
    double left, top, x_step, y_step;
};

/* How floats are wanted. In a file they are linear light, and may pass 1. */
struct light {
    bool linear, unbounded;
};

struct decode_plan {
    double scale;      /* One stored pixel is this many decoded ones; 1 unless the format shrinks cheaply. */
    int width, height; /* The stored size times `scale`, rounded up. */
    enum pixel_format format; /* PIXELS_FLOAT only for a depth of 32. */
    enum pixel_format
        planes;   /* If this is planar, the caller may set `format` to it, and read 16 rows at a time. */
    bool streams; /* Rows may be asked for a few at a time. */
    size_t working_nbytes; /* The most that the decoder holds, beside the picture. */
    double seconds;        /* A rough estimate, for one core. */
    struct view view;      /* Of a vector image. */
    struct light light;    /* The caller's to set; it changes nothing above. */
};

/*
 * `wanted_scale` is what the image is about to be resized by, or 1. The decoder may do part of that shrinking
 * where it does not show. The plan follows from these arguments alone.
 */
struct decode_plan decode_plan(const struct image_header *header, double wanted_scale);

/* To draw a part of a vector image, at any size. */
struct decode_plan decode_plan_view(const struct image_header *header, struct view view, int width,
                                    int height);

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
