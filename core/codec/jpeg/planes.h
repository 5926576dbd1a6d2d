/* A JPEG's Y, Cb and Cr as they are, for the resampler. Both functions run under the decompressor's guard. */
#pragma once

#include "core/codec/jpeg/guard.h"
#include "core/runtime/picture.h"

/* What a plane_reader takes, beside one row. */
enum { PLANE_READER_NBYTES = 16 << 10 };

struct plane_reader;

/* After jpeg_start_decompress. The reader is freed with the decompressor. */
struct plane_reader *planes_open(j_decompress_ptr decompressor, const struct picture *picture,
                                 bool has_own_scan);

/* Rows come in order, in multiples of 16 but for the last. */
void planes_read(struct plane_reader *reader, const struct picture *picture, int top, int bottom);
