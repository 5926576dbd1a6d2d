/* GIF's compression. giflib's own decoder walks a linked list for each pixel, and is several times slower. */
#pragma once

#include <stddef.h>

#include "core/runtime/deadline.h"

/* The output needs this much room past its end: the longest string, and a copy's overrun. */
enum { LZW_SLACK_NBYTES = 4096 + 32 };

enum { LZW_MAX_CODE_SIZE = 11, MAX_CODE_BITS = 12, MAX_CODES = 1 << MAX_CODE_BITS };

/*
 * `bytes` starts at an image's code size, at most LZW_MAX_CODE_SIZE, which its data blocks follow. Fails
 * unless they hold `count` pixels; more are ignored.
 */
bool lzw_unpack(const uint8_t *bytes, size_t nbytes, uint8_t *indices, size_t count,
                const struct deadline *deadline, struct error *error);

/* The most that lzw_pack writes. */
size_t lzw_packed_room(size_t count);

/* Writes the code size, from 2 to 8, and the data blocks of at least one index. Returns their end, or NULL.
 */
uint8_t *lzw_pack(uint8_t *to, const uint8_t *indices, size_t count, int code_size,
                  const struct deadline *deadline, struct error *error);

bool fail_truncated_gif(struct error *error);
bool fail_damaged_gif(struct error *error);
