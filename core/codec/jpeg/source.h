/* A JPEG file whose markers have been read, up to its first scan. */
#pragma once

#include "core/codec/codec.h"
#include "core/codec/jpeg/guard.h"

enum { MAX_PROFILE_PIECES = 255 };

/* Points into the file's bytes, and into itself: it cannot be moved. */
struct jpeg_source {
    struct jpeg_decompress_struct decompressor;
    struct guard guard;
    int orientation; /* 0 without EXIF. */
    int profile_piece_count;
    struct iovec profile_pieces[MAX_PROFILE_PIECES];
};

/* Close the source whether or not this succeeds. */
bool source_open_jpeg(struct jpeg_source *source, const struct image_header *header, struct error *error);
void source_close_jpeg(struct jpeg_source *source);

/* 0 if there is no ICC profile, or a piece of it is missing. */
size_t source_profile_nbytes(const struct jpeg_source *source);
/* Copies its first `nbytes`. */
void source_copy_profile(const struct jpeg_source *source, uint8_t *to, size_t nbytes);
