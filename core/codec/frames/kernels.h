/* Work on the rows of whole frames, which are PIXELS_RGBA8 with straight alpha. Any thread may call these. */
#pragma once

#include <string.h>

#include "core/runtime/picture.h"
#include "core/simd/isa.h"

#define FULL_ALPHA_BITS 0xff000000U

/* Columns from `first` up to `end`; none unless first < end. */
struct stretch {
    int first, end;
};

struct row_changes {
    struct stretch changed, vanished; /* The second has the pixels that have become clear. */
    int count;
    bool translucent; /* Some pixel that changed is now not opaque. */
};

struct frame_kernels {
    void (*draw_over)(uint32_t *canvas, const uint32_t *frame, int count);
    /* Pixels under half alpha become 0, and the rest opaque. */
    void (*harden_alpha)(uint32_t *pixels, int count);
    uint32_t (*common_bits)(const uint32_t *pixels, int count);
    /* Whether no alpha differs, and no colour by more than the tolerance. */
    bool (*are_close)(const uint32_t *before, const uint32_t *after, int count, uint8_t tolerance);
    struct row_changes (*compare)(const uint32_t *before, const uint32_t *after, int count);
    /* Copies `after`, but of a pixel that has not changed only the bits of `kept_bits`. */
    void (*keep_changes)(uint32_t *to, const uint32_t *before, const uint32_t *after, int count,
                         uint32_t kept_bits);
};

ISA_DECLARE(struct frame_kernels, frame_kernels);

static inline uint32_t *pixel_at(const struct picture *picture, int x, int y)
{
    return (uint32_t *)picture_row(picture, y) + x;
}

static inline struct rect picture_area(const struct picture *picture)
{
    return rect_at(0, 0, picture->width, picture->height);
}

static inline void picture_clear(const struct picture *picture, struct rect area)
{
    for (int y = area.top; y < area.bottom; y++)
        memset(pixel_at(picture, area.left, y), 0, 4 * (size_t)rect_width(area));
}

/* Fills an area of `to` with the pixels of `from` whose first is at (left, top). */
static inline void picture_copy(const struct picture *to, struct rect area, const struct picture *from,
                                int left, int top)
{
    for (int y = area.top; y < area.bottom; y++)
        memcpy(pixel_at(to, area.left, y), pixel_at(from, left, top + y - area.top),
               4 * (size_t)rect_width(area));
}
