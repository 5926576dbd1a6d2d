#include "core/paint/text/ink.h"
#include "core/simd/floats.h"

/* Zero past the sprite's `left` pixels. */
INLINE ints load_sprite(const uint32_t *sprite, int left)
{
    return (ints)load_bytes(sprite) & (lane_numbers() < left);
}

INLINE floats byte_of(ints pixels, int index)
{
    return to_floats(pixels >> 8 * index & 255);
}

/* Each colour is from 0 to 255, times `alpha`, which is from 0 to 255 too. */
INLINE void store_straight(uint32_t *to, floats red, floats green, floats blue, floats alpha)
{
    floats inverse = 1 / max(alpha, splat(1e-6f));
    uints pixels = (uints)to_nearest(red * inverse) | (uints)to_nearest(green * inverse) << 8 |
                   (uints)to_nearest(blue * inverse) << 16 | (uints)to_nearest(alpha) << 24;
    store_bytes(to, (ubytes)(pixels & (uints)(pixels >> 24 != 0)));
}

/* Coverage adds up, so that no seam shows where letters join. */
static void add_coverage(uint32_t *to, const uint32_t *sprite, int count)
{
    for (int x = 0; x < count; x += LANES) {
        ubytes before = load_bytes(to + x), sum = before + (ubytes)load_sprite(sprite + x, count - x);
        store_bytes(to + x, sum | (ubytes)(sum < before));
    }
}

static void colour_in(uint32_t *row, int count, const struct text *text)
{
    const struct colour fill = text->colour, stroke = text->stroke_colour;
    for (int x = 0; x < count; x += LANES) {
        ints coverage = (ints)load_bytes(row + x);
        if (!any_bit((ubytes)coverage))
            continue;
        floats letter = byte_of(coverage, 0) * fill.a;
        floats outline = max(byte_of(coverage, 1) - byte_of(coverage, 0), splat(0)) * stroke.a;
        store_straight(row + x, letter * (255 * fill.r) + outline * (255 * stroke.r),
                       letter * (255 * fill.g) + outline * (255 * stroke.g),
                       letter * (255 * fill.b) + outline * (255 * stroke.b), letter + outline);
    }
}

static void lay_over(uint32_t *to, const uint32_t *sprite, int count, float opacity)
{
    for (int x = 0; x < count; x += LANES) {
        ints above = load_sprite(sprite + x, count - x), below = (ints)load_bytes(to + x);
        floats alpha = byte_of(above, 3) * opacity, kept = byte_of(below, 3) * (1 - alpha * (1.0f / 255));
        store_straight(to + x, min(byte_of(above, 2) * opacity, alpha) * 255 + byte_of(below, 0) * kept,
                       min(byte_of(above, 1) * opacity, alpha) * 255 + byte_of(below, 1) * kept,
                       min(byte_of(above, 0) * opacity, alpha) * 255 + byte_of(below, 2) * kept,
                       alpha + kept);
    }
}

const struct ink_kernels ISA_NAMED(ink_kernels) = {add_coverage, colour_in, lay_over};
