/* Looking up a picture's pixels through a mapping: flips, turns, perspective, tiles. Any thread may. */
#pragma once

#include "core/filter/homography.h"
#include "core/runtime/picture.h"
#include "core/simd/isa.h"
#include "core/simd/span.h"

/* Pixels are found by a 32-bit count of words. */
#define MAX_WARPED_NBYTES (4 * (size_t)INT32_MAX)

struct warp {
    struct homography to_picture;
    struct rect bounds; /* The picture's pixels that may be read; beyond them its edge repeats. */
    bool exact;         /* Pixels map to pixels, so none are mixed. */
    int samples; /* Along each side of a pixel; 0 takes the nearest pixel alone, and keeps edges hard. */

    /* If not 0, positions wrap around at these. The column and row there must repeat the first. */
    int period_x, period_y;

    /* The distance inside the top, right, bottom and left edge is a x + b y + c. Outside is clear. */
    bool feathered;
    double edges[4][3];
};

static inline bool warp_mixes(const struct warp *warp)
{
    return !warp->exact && warp->samples > 0;
}

struct warp_kernels {
    /* The picture has all its rows. Writes up to a vector beyond either end of the run. */
    void (*sample)(struct span *span, struct run run, const struct warp *warp, const struct picture *picture,
                   enum texels texels);
};

ISA_DECLARE(struct warp_kernels, warp_kernels);
