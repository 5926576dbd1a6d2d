#include "core/codec/confined/light.h"

#include <math.h>

#include "core/simd/span.h"
#include "core/simd/srgb.h"

/* NaN becomes 0. */
INLINE floats bounded(floats value, float most)
{
    return choose(value > 0, min(value, splat(most)), splat(0));
}

INLINE floats encoded(floats linear)
{
    floats result = linear_to_srgb(min(linear, splat(1)));
    if (any(linear > 1))
        for (int i = 0; i < LANES; i++)
            result[i] = linear[i] > 1 ? 1.055f * powf(linear[i], 1 / 2.4f) - 0.055f : result[i];
    return result;
}

/* The curve applies to the colour under the coverage. Light beyond that adds what it would add over black. */
INLINE floats encoded_premultiplied(floats linear, floats alpha)
{
    floats covered = encoded(min(linear, alpha) / max(alpha, splat(1e-30f))) * alpha;
    if (!any(linear > alpha))
        return covered;
    /* The sum rounds differently, so another lane, perhaps a stale one past the row, must not choose it. */
    return choose(linear > alpha, covered + encoded(max(linear, alpha)) - encoded(alpha), covered);
}

static void settle(const struct picture *picture, int y, struct light light, bool premultiplied)
{
    floats *row = (floats *)picture_row(picture, y);
    size_t plane = picture->stride / 4 / sizeof *row;
    for (size_t x = 0; x < (size_t)DIVIDE_UP(picture->width, LANES); x++) {
        floats alpha = row[3 * plane + x] = bounded(row[3 * plane + x], 1);
        for (size_t at = x; at < 3 * plane; at += plane) {
            floats colour = bounded(row[at], light.unbounded ? HDR_MAX : 1);
            row[at] = light.linear    ? colour
                      : premultiplied ? encoded_premultiplied(colour, alpha)
                                      : encoded(colour);
        }
    }
}

const struct light_kernels ISA_NAMED(light_kernels) = {.settle = settle};
