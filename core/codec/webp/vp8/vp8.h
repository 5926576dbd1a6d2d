/* The colour of a lossy WebP, which is one VP8 key frame. Any thread may compress one. */
#pragma once

#include <sys/uio.h>

#include "core/codec/webp/yuv.h"
#include "core/runtime/deadline.h"

/* The most that compressing holds, the result included. */
size_t vp8_working_nbytes(int width, int height);

/*
 * Makes a whole WebP file, which the caller gives to buffer_release. `quality` is from 0 to 100.
 *
 * A prediction from a macroblock's neighbours usually decides which of its details are lost. If `is_steady`,
 * every prediction is flat, so equal macroblocks come out nearly equal in any picture. That takes more bytes.
 */
bool vp8_compress(const struct yuv_picture *picture, int quality, bool is_steady,
                  const struct deadline *deadline, struct iovec *file, struct error *error);
