/* What a PNG file's chunks say, short of its pixels. Everything here points into the file's bytes. */
#pragma once

#include "core/codec/codec.h"
#include "core/codec/png/format.h"

/* `data` is NULL for a chunk that the file lacks. */
struct chunk {
    const uint8_t *data;
    uint32_t nbytes;
};

struct contents {
    int width, height, depth, channels;
    enum colour_type type;
    bool interlaced;

    struct chunk palette, transparency, profile, cicp, exif;

    /* The zlib stream: the first of a row of IDAT chunks, whose CRCs are not checked yet. */
    struct chunk first_data;
    size_t stream_nbytes;
    uint32_t stream_head, stream_tail; /* Its first two and last four bytes. */

    bool cut; /* The file ends within those chunks, or right after them. */
    /* The fcTL of an APNG's first frame, if the IDAT chunks hold some other image. */
    struct chunk first_frame;

    /* Something is out of order, and libpng is to say what that means. */
    bool doubted;
};

/* The bytes begin with the signature. Takes time in proportion to the file. */
bool contents_read(const uint8_t *bytes, size_t nbytes, struct contents *contents, struct error *error);

/* As a format's read_colours. */
bool contents_colours(const struct contents *contents, size_t most_nbytes, struct colour_description *colours,
                      struct error *error);

bool chunk_is_intact(struct chunk chunk);
bool chunk_is_named(struct chunk chunk, const char *name);

/* Takes the chunk at *offset, if all of it is there. */
bool chunk_take(const uint8_t *bytes, size_t nbytes, size_t *offset, struct chunk *chunk);

bool fail_truncated_png(struct error *error);

/* For a chunk that is known to have a successor. */
struct chunk chunk_after(struct chunk chunk);
