/*
 * What a format supplies to decode.h and encode.h, whose rules each function follows. A format's decoder
 * and encoder begin with the structs below.
 */
#pragma once

#include "core/codec/decode.h"
#include "core/codec/encode.h"

/* What a file says of its colours. */
struct colour_description {
    uint8_t *icc; /* From buffer_acquire, and the caller's to release; or NULL. */
    size_t icc_nbytes;
    bool has_cicp; /* Outranks `icc`, if it can be used. */
    uint8_t cicp[4];
    bool inverted_inks;   /* CMYK in which 0 is full ink. */
    size_t unread_nbytes; /* Of the profile, past the part that was asked for. */
};

/* A larger profile is ignored. */
enum { MAX_ICC_NBYTES = 4 << 20 };

struct decoder {
    const struct format_reader *reader; /* Set by decoder_open. */
};

struct format_reader {
    bool (*recognises)(const uint8_t *bytes, size_t nbytes);
    /* `header` comes with its bytes and format set, an orientation of 1, and zero elsewhere. */
    bool (*read_header)(struct image_header *header, struct error *error);
    /*
     * Given a zeroed description. Reads at most `most_nbytes` of a profile, in time that follows that number.
     * Fails only for lack of memory. NULL if the format has none.
     */
    bool (*read_colours)(const struct image_header *header, size_t most_nbytes,
                         struct colour_description *colours, struct error *error);
    struct decode_plan (*plan)(const struct image_header *header, double wanted_scale);
    struct decoder *(*open)(const struct image_header *header, const struct decode_plan *plan,
                            const struct deadline *deadline, struct error *error);
    bool (*read)(struct decoder *decoder, const struct picture *picture, int top, int bottom,
                 struct error *error);
    void (*close)(struct decoder *decoder);
    /* A confined format has this in place of `read_header`. */
    bool (*ask_header)(struct image_header *header, const struct deadline *deadline, struct error *error);
    /* Only of a vector format. */
    struct decode_plan (*plan_view)(const struct image_header *header, struct view view, int width,
                                    int height);
};

struct encoder {
    const struct format_writer *writer; /* Set by encoder_open. */
};

struct format_writer {
    bool (*plan)(const struct encoding *encoding, struct encode_plan *plan, struct error *error);
    struct encoder *(*open)(const struct encoding *encoding, const struct deadline *deadline,
                            struct error *error);
    bool (*write)(struct encoder *encoder, const struct picture *picture, int top, int bottom,
                  struct error *error);
    bool (*finish)(struct encoder *encoder, struct encoded *file, struct error *error);
    void (*close)(struct encoder *encoder);
    /* If set, gives the writer that takes this encoding. */
    const struct format_writer *(*choose)(const struct encoding *encoding);
};

/* Whether a decoder may average squares of `divisor` pixels, given that the resampler does the rest. */
bool shrinking_is_hidden(int divisor, double wanted_scale);

/* Gives the description room for the start of a profile of `nbytes`. False when memory runs out. */
bool colours_allocate_profile(struct colour_description *colours, size_t nbytes, size_t most_nbytes,
                              struct error *error);

/* Makes *file one piece of `nbytes`, and returns that for the caller to fill; NULL when memory runs out. */
uint8_t *encoded_allocate(struct encoded *file, enum image_format format, size_t nbytes);

/* Cuts such a file short at `end`. For NULL it frees the file instead, and returns false. */
bool encoded_end_at(struct encoded *file, const uint8_t *end);

/* The memory that encoded_allocate takes. */
size_t encoded_footprint(size_t nbytes);

/* As encoded_allocate, and filled with `bytes`. False when memory runs out. */
bool encoded_copy(struct encoded *file, enum image_format format, const void *bytes, size_t nbytes);

/* The orientation, 1 to 8, in EXIF data with or without its "Exif\0\0" prefix; 1 if none can be read. */
int exif_orientation(const uint8_t *bytes, size_t nbytes);
