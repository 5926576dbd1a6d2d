/* PNG files made chunk by chunk, and the two ways of reading them. The caller frees every array. */
#pragma once

#include <glib.h>

#include "core/codec/png/chunks.h"

struct recipe {
    int width, height;
    enum colour_type type;
    int depth;
    bool interlaced, transparency;
};

/* Every pair of colour type and depth that there is. */
enum { KIND_COUNT = 15 };
struct recipe recipe_of_kind(int kind, int width, int height);

void append_chunk(GByteArray *file, const char *name, const void *data, size_t nbytes);

/* The signature, IHDR, and any PLTE and tRNS. */
GByteArray *begin_png(struct recipe recipe, uint64_t *state);

/* Filtered rows: noise, blank stretches or both, under one filter or a mixture. */
GByteArray *random_rows(struct recipe recipe, uint64_t *state);

GByteArray *zlib_stream_of(const void *bytes, size_t nbytes, int level, int strategy);

/* IDAT chunks of at most `piece_nbytes`, and IEND. */
void end_png(GByteArray *file, const GByteArray *stream, size_t piece_nbytes);

/* All of those steps, with random compression. */
GByteArray *random_png(struct recipe recipe, uint64_t *state);

/* Makes the CRC of each whole chunk right. */
void mend_crcs(uint8_t *bytes, size_t nbytes);

struct reading {
    bool succeeded;
    struct error error;
    GByteArray *pixels; /* Rows without gaps. */
};

/* As the product does: into a ring of rows, `rows_at_once` (up to 64) at a time, if the plan streams. */
struct reading read_as_usual(const struct image_header *header, int rows_at_once);
struct reading read_with_libpng(const struct image_header *header);

bool fast_reader_finishes(const struct image_header *header);

/* NULL if both ways refuse the file or give the same pixels; else what is wrong. */
const char *readers_disagreement(const uint8_t *bytes, size_t nbytes, int rows_at_once);
