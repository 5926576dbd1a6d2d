/* Undoes one of HTTP's content codings, piece by piece. One thread at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <brotli/decode.h>
#include <zlib.h>
#include <zstd.h>

enum content_coding { CODING_NONE, CODING_DEFLATE, CODING_BROTLI, CODING_ZSTD };

/* CODING_NONE for a name that is no compression. */
enum content_coding coding_named(const char *name);

/* The caller sets `coding`, and all else to zero. */
struct decompressor {
    enum content_coding coding;
    z_stream *deflate;
    BrotliDecoderState *brotli;
    ZSTD_DStream *zstd;
};

/* A step moves both starts forward, by what it has read and written. */
struct coding_buffers {
    const uint8_t *input;
    size_t input_nbytes;
    uint8_t *output;
    size_t output_room;
};

enum coding_state { CODING_GOES_ON, CODING_ENDED, CODING_DAMAGED, CODING_NO_MEMORY };

/* The first step needs at least one byte of input. */
enum coding_state decompressor_step(struct decompressor *decompressor, struct coding_buffers *buffers);

void decompressor_clear(struct decompressor *decompressor);
