/* Filtering and compressing one strip of rows, by itself. */
#pragma once

#include "core/codec/png/block.h"

struct strip {
    const struct picture *picture;
    int top, bottom;
    bool last;

    /* Comes with its sizes and room, and is left holding what was compressed. */
    struct scanlines lines;
    /* Has block_room for the lines, and is left holding deflate blocks that end on a byte. */
    uint8_t *deflated;
    size_t deflated_nbytes;
    void *scratch;
};

/* One for each effort. */
struct strip_coder {
    size_t strip_nbytes; /* Of pixels; what it works best on. */
    double seconds_per_byte;

    size_t (*scratch_nbytes)(const struct scanlines *lines);
    void (*compress)(struct strip *strip);
};

extern const struct strip_coder fast_strip_coder, small_strip_coder;

/* What libdeflate holds meanwhile, up to level 9. */
enum { LIBRARY_DEFLATE_NBYTES = 1 << 20 };

/* Compresses lines that are ready, with libdeflate. False for lack of memory. */
bool strip_deflate_by_library(struct strip *strip, int level);

/* Noise is stored as it is, which bounds the size of a file. */
static inline void strip_store_if_shorter(struct strip *strip)
{
    const struct scanlines *lines = &strip->lines;
    if (strip->deflated_nbytes > block_stored_nbytes(lines->nbytes))
        strip->deflated_nbytes =
            block_store(lines->bytes, lines->nbytes, strip->last, strip->deflated) - strip->deflated;
}
