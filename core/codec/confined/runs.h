/*
 * Rows of RGBA8 packed as runs. A drawing is mostly flat, and each page that two processes share costs more
 * than packing it does. A word gives a count of pixels, doubled. If it is odd, that many pixels follow; if
 * even, one that is repeated. No run passes the end of its row.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The most words that a packed row takes. */
static inline size_t longest_packed_row(size_t width)
{
    return width + 2;
}

/*
 * In the helper. Takes cairo's premultiplied BGRA, and packs straight RGBA. `to` may lie two words or more
 * before `row` in the same memory. Returns the end of what it wrote.
 */
uint32_t *pack_row(uint32_t *to, const uint32_t *row, size_t width);

/* Returns how many of the words made the row, or 0 if they make none. */
size_t unpack_row(const uint32_t *words, size_t word_count, uint32_t *row, size_t width);
