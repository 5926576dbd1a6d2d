/* JPEG's two writers, and the settings that make their pixels the same. */
#pragma once

#include "core/codec/codec.h"
#include "core/codec/jpeg/guard.h"

/* Of the largest square of blocks that is coded together. */
enum { MCU_SIDE = 16 };

/* The first needs jpeg_hooks_available; the second uses only libjpeg's public interface. */
extern const struct format_writer jpeg_strip_writer, jpeg_plain_writer;

bool jpeg_is_subsampled(const struct encoding *encoding);

/* In all channels of so many rows, padded to whole MCUs. */
size_t jpeg_samples_in(const struct encoding *encoding, int rows);

/* These call libjpeg, and so run under a guard. */
void jpeg_configure(j_compress_ptr compressor, const struct encoding *encoding, int rows);
void jpeg_put_rows(j_compress_ptr compressor, const struct picture *picture, int top, int bottom);
