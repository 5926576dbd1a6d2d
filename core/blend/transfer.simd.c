#include "core/blend/transfer.h"

#include "core/simd/pixels.h"

INLINE void load_as(enum pixel_format format, struct span *span, struct run run, const uint8_t *row,
                    size_t stride, int offset, enum texels texels)
{
    EACH_VECTOR (x, run) {
        prefetch_next_span(format, row, offset + x);
        span_set(span, x, interpreted(row_get(format, row, stride, offset + x), texels));
    }
}

static void load(struct span *span, struct run run, const struct picture *picture, int y, int offset,
                 enum texels texels)
{
    WITH_FORMAT(picture->format, load_as, span, run, picture_row(picture, y), picture->stride, offset,
                texels);
}

/* Each channel from 0 to 1, as the file is to hold it. */
INLINE struct pixels finished(struct pixels p, struct packing packing, float largest_code)
{
    p = EACH_COLOUR(p, clamp(c, 0, 1));
    p.a = packing.alpha == OUTPUT_IGNORE ? splat(1) : clamp(p.a, 0, 1);
    if (packing.alpha == OUTPUT_STRAIGHT && any(p.a < 1)) {
        /* Raising alpha to the brightest channel keeps glow, which straight alpha cannot otherwise hold. */
        p.a = max(p.a, brightest(p));
        p = colour_times(p, choose(p.a * largest_code > 0.5f, 1 / p.a, splat(0)));
    }
    return packing.from_linear ? EACH_COLOUR(p, linear_to_srgb(c)) : p;
}

INLINE bool pack_codes(enum pixel_format format, const struct span *span, struct run run, uint8_t *to,
                       struct packing packing)
{
    int largest = format == PIXELS_RGBA8 ? UINT8_MAX : UINT16_MAX;
    ints missing_alpha = {0};
    EACH_VECTOR (x, run) {
        struct pixels p = pixels_times(finished(span_get(span, x), packing, largest), splat(largest));
        uints r = (uints)to_nearest(p.r), g = (uints)to_nearest(p.g), b = (uints)to_nearest(p.b);
        uints a = (uints)to_nearest(p.a);
        missing_alpha |= ((ints)a ^ largest) & (x + LANES > run.end ? lanes_in_run(run, x) : ~(ints){0});

        prefetch_next_span(format, to, x);
        if (format == PIXELS_RGBA8) {
            store_bytes(to + 4 * x, (ubytes)(r | g << 8 | b << 16 | a << 24));
        } else {
            uints rg = r | g << 16, ba = b | a << 16;
            store_bytes(to + 8 * x, (ubytes)SHUFFLE(rg, ba, ZIP_LOW));
            store_bytes(to + 8 * x + VECTOR_NBYTES, (ubytes)SHUFFLE(rg, ba, ZIP_HIGH));
        }
    }
    return any(missing_alpha);
}

static bool pack(const struct span *span, int count, const struct picture *picture, int x, int y,
                 struct packing packing)
{
    struct run run = {.end = count};
    uint8_t *row = picture_row(picture, y);
    if (picture->format == PIXELS_RGBA8)
        return pack_codes(PIXELS_RGBA8, span, run, row + 4 * x, packing);
    if (picture->format == PIXELS_RGBA16)
        return pack_codes(PIXELS_RGBA16, span, run, row + 8 * x, packing);

    float *red = (float *)row + x;
    size_t plane = picture->stride / 4 / sizeof *red;
    EACH_VECTOR (i, run) {
        struct pixels p = span_get(span, i);
        store_floats(red + i, p.r);
        store_floats(red + i + plane, p.g);
        store_floats(red + i + 2 * plane, p.b);
        store_floats(red + i + 3 * plane, p.a);
    }
    return false;
}

const struct transfer_kernels ISA_NAMED(transfer_kernels) = {.load = load, .pack = pack};
