#include "core/paint/text/ink.h"
#include "core/simd/pixels.h"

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
INLINE void add_vector(uint32_t *to, ints added, int run)
{
    ubytes before = load_bytes(to), sum = before + (ubytes)(added & 0xffff);
    ints total = (ints)(sum | (ubytes)(sum < before));
    ints takes_over = (added & LETTER_COVERAGE) > ((ints)before & LETTER_COVERAGE);
    store_bytes(to, (ubytes)((total & ~(takes_over & ~0xffff)) | (takes_over & run << 16)));
}

static void add_coverage(uint32_t *to, const uint32_t *sprite, int count, int run)
{
    for (int x = 0; x < count; x += LANES)
        add_vector(to + x, load_sprite(sprite + x, count - x), run);
}

static void add_even_coverage(uint32_t *to, uint32_t coverage, int count, int run)
{
    for (int x = 0; x < count; x += LANES)
        add_vector(to + x, (lane_numbers() < count - x) & (int)coverage, run);
}

INLINE struct pixels paint_at(const struct paint *paint, int x, int y, struct span *scratch)
{
    if (paint->kind == PAINT_COLOUR)
        return splat_pixels(paint->stops[0].rgba);
    ISA_NAMED(paint_kernels).paint(scratch, (struct run){x, y, 0, LANES}, paint);
    return span_get(scratch, 0);
}

/* Premultiplied. Nearly every vector has letters of only one run, which is likely to be the last one's. */
INLINE struct pixels fill_at(ints coverage, int x, int y, const struct inks *inks, int *run,
                             struct span *scratch)
{
    ints runs = coverage >> 16, pending = (coverage & LETTER_COVERAGE) != 0;
    struct pixels fill = paint_at(inks->paints[*run], x, y, scratch);
    for (int lane = 0; any(pending &= runs != *run);) {
        while (!pending[lane])
            lane++;
        *run = runs[lane];
        fill = choose_pixels(runs == *run, paint_at(inks->paints[*run], x, y, scratch), fill);
    }
    return fill;
}

static void colour_in(uint32_t *row, int count, int left, int y, const struct inks *inks)
{
    const struct colour stroke = inks->stroke;
    struct span scratch;
    for (int x = 0, run = 0; x < count; x += LANES) {
        ints coverage = (ints)load_bytes(row + x);
        if (!any_bit((ubytes)coverage))
            continue;
        floats letter = byte_of(coverage, 0);
        struct pixels fill = pixels_times(fill_at(coverage, left + x, y, inks, &run, &scratch), letter);
        floats outline = max(byte_of(coverage, 1) - letter, splat(0)) * stroke.a;
        store_straight(row + x, fill.r * 255 + outline * (255 * stroke.r),
                       fill.g * 255 + outline * (255 * stroke.g), fill.b * 255 + outline * (255 * stroke.b),
                       fill.a + outline);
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

const struct ink_kernels ISA_NAMED(ink_kernels) = {add_coverage, add_even_coverage, colour_in, lay_over};
