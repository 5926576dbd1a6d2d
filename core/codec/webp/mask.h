/*
 * The alpha of a frame that leaves some pixels as they were, as WebP's lossless data. libwebp spends as long
 * on such a mask as on the colours; but it is mostly runs, and rows like the one above.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline size_t mask_room(size_t count)
{
    return count + 512;
}

/* Each pixel's green is 0 or 255, and all else is equal. Writes the data without its header; returns its end.
 */
uint8_t *mask_pack(uint8_t *to, const uint32_t *pixels, size_t width, size_t count);
