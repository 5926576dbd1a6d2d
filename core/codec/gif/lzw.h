/* GIF's compression. giflib's own decoder walks a linked list for each pixel, and is several times slower. */
#pragma once

#include <stddef.h>

#include "core/runtime/deadline.h"

/* The output needs this much room past its end: the longest string, and a copy's overrun. */
enum { LZW_SLACK_NBYTES = 4096 + 32 };

enum { LZW_MAX_CODE_SIZE = 11 };

/*
 * `bytes` starts at an image's code size, at most LZW_MAX_CODE_SIZE, which its data blocks follow. Fails
 * unless they hold `count` pixels; more are ignored.
 */
bool lzw_unpack(const uint8_t *bytes, size_t nbytes, uint8_t *indices, size_t count,
                const struct deadline *deadline, struct error *error);

bool fail_truncated_gif(struct error *error);
bool fail_damaged_gif(struct error *error);
