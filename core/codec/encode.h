/* Rows of RGBA to an image file, strip by strip. Errors carry no place. */
#pragma once

#include <sys/uio.h>

#include "core/codec/format.h"
#include "core/runtime/deadline.h"
#include "core/runtime/picture.h"

struct encoding {
    struct file_options options;
    int width, height;
    bool opaque;       /* Every alpha is full, so none need be stored. */
    struct pool *pool; /* Whose idle workers may help to finish the file, or NULL. */
    bool is_masked;    /* Every alpha is full or none, as in a frame that leaves pixels as they were. */
    bool is_steady;    /* Parts of it are in other frames too, and lossy coding must treat them alike. */
};

/* Follows from the encoding alone. The strips are the same whether or not that is opaque. */
struct encode_plan {
    int strip_rows;        /* The last strip may have fewer. */
    size_t strip_nbytes;   /* The most that one call of encoder_write holds while it runs. */
    size_t working_nbytes; /* The most that is held besides, the finished file included. */
    double seconds;        /* A rough estimate, for one core. */
};

/* Fails if the format cannot hold such a picture. */
bool encode_plan(const struct encoding *encoding, struct encode_plan *plan, struct error *error);

/*
 * For the automatic format: sets encoding->options.format to the first that suits the picture, of the
 * preferred ones, JPEG and PNG; and plans that.
 */
bool encode_plan_automatic(struct encoding *encoding, struct encode_plan *plan, struct error *error);

/* A finished file: its pieces, in order. It refers to nothing but its own buffer. */
struct encoded {
    enum image_format format;
    struct iovec *pieces;
    int piece_count;
    size_t nbytes;      /* Of the file. */
    void *buffer;       /* From buffer_acquire; holds `pieces` and all they point to. */
    size_t held_nbytes; /* What the buffer takes. */
};

/* Accepts one that is all zero, and leaves it so. */
void encoded_free(struct encoded *file);

struct encoder;

/* Borrows `deadline` until it is closed. NULL on failure. */
struct encoder *encoder_open(const struct encoding *encoding, const struct deadline *deadline,
                             struct error *error);

/*
 * Compresses the strip from `top` up to `bottom`, and may read row top - 1 too. The picture is PIXELS_RGBA16
 * for a depth of 16, else PIXELS_RGBA8. Strips may be written in any order and by several threads at once;
 * the file's bytes do not depend on that.
 */
bool encoder_write(struct encoder *encoder, const struct picture *picture, int top, int bottom,
                   struct error *error);

/* After every strip. On success the caller owns *file. */
bool encoder_finish(struct encoder *encoder, struct encoded *file, struct error *error);

/* Accepts NULL. */
void encoder_close(struct encoder *encoder);
