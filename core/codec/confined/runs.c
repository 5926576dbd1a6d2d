#include "core/codec/confined/runs.h"

#include <stdbool.h>
#include <string.h>

#include "core/runtime/numbers.h"

/* Runs start and end at multiples of this, but for the last in a row. */
enum { STRETCH = 8 };

typedef uint32_t four_pixels __attribute__((vector_size(16), aligned(4), may_alias));
typedef uint64_t two_halves __attribute__((vector_size(16)));

static inline bool is_all(const uint32_t *stretch, uint32_t pixel)
{
    const four_pixels *fours = (const four_pixels *)stretch;
    two_halves differences = (two_halves)((fours[0] ^ pixel) | (fours[1] ^ pixel));
    return !(differences[0] | differences[1]);
}

static inline uint32_t straightened(uint32_t pixel)
{
    uint32_t alpha = pixel >> 24, result = alpha << 24;
    if (alpha == 255)
        return (pixel & 0xff00ff00) | (pixel >> 16 & 255) | (pixel & 255) << 16;
    for (int shift = 0; shift < 24 && alpha > 0; shift += 8)
        result |= MIN(((pixel >> shift & 255) * 255 + alpha / 2) / alpha, 255) << (16 - shift);
    return result;
}

static inline uint32_t *copy_straightened(uint32_t *to, const uint32_t *from, size_t count)
{
    uint32_t common = UINT32_MAX;
    for (size_t i = 0; i < count; i++)
        common &= from[i];
    if (common >> 24 == 255)
        for (size_t i = 0; i < count; i++)
            to[i] = straightened(from[i] | 0xff000000);
    else
        for (size_t i = 0; i < count; i++)
            to[i] = straightened(from[i]);
    return to + count;
}

uint32_t *pack_row(uint32_t *to, const uint32_t *row, size_t width)
{
    for (size_t x = 0; x < width;) {
        size_t start = x;
        uint32_t first = row[x];
        while (x + STRETCH <= width && is_all(row + x, first))
            x += STRETCH;
        if (x > start) {
            *to++ = (uint32_t)(2 * (x - start));
            *to++ = straightened(first);
            continue;
        }
        while (x + STRETCH <= width && !is_all(row + x, row[x]))
            x += STRETCH;
        x = x + STRETCH > width ? width : x;
        *to++ = (uint32_t)(2 * (x - start) + 1);
        to = copy_straightened(to, row + start, x - start);
    }
    return to;
}

static void fill(uint32_t *to, uint32_t pixel, size_t count)
{
    for (; count >= 4; count -= 4, to += 4)
        *(four_pixels *)to = (four_pixels){pixel, pixel, pixel, pixel};
    while (count > 0)
        to[--count] = pixel;
}

size_t unpack_row(const uint32_t *words, size_t word_count, uint32_t *row, size_t width)
{
    size_t used = 0;
    for (size_t x = 0; x < width;) {
        if (used == word_count)
            return 0;
        bool repeats = words[used] % 2 == 0;
        size_t count = words[used++] / 2, stored = repeats ? 1 : count;
        if (count == 0 || count > width - x || stored > word_count - used)
            return 0;
        if (repeats)
            fill(row + x, words[used], count);
        else
            memcpy(row + x, words + used, 4 * count);
        used += stored;
        x += count;
    }
    return used;
}
