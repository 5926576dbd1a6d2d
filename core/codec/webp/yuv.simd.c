/* Each lane is a square of four pixels, which share their chroma. */
#include "core/codec/webp/yuv.h"

#include "core/simd/pixels.h"

_Static_assert(YUV_STEP_PIXELS % (2 * LANES) == 0, "a row has room for whole vectors");

/* Beyond the row's end, the square's left pixels stand in for its right ones. */
INLINE void load_squares(const struct yuv_rows *rows, int x, struct pixels corners[4])
{
    ints has_right = 2 * lane_numbers() + 1 < rows->width - x;
    for (int y = 0; y < 2; y++) {
        const uint8_t *from = rows->pixels[y] + 4L * x;
        floats low = (floats)load_bytes(from), high = (floats)load_bytes(from + VECTOR_NBYTES);
        floats left = SHUFFLE(low, high, EVENS), right = choose(has_right, SHUFFLE(low, high, ODDS), left);
        corners[2 * y] = scaled_bytes((uints)left, 1, 1, 1, 1);
        corners[2 * y + 1] = scaled_bytes((uints)right, 1, 1, 1, 1);
    }
}

INLINE void store_squares(uint8_t *const rows[2], int x, uints squares)
{
    store_low_bytes(rows[0] + x, squares, 2);
    store_low_bytes(rows[1] + x, squares >> 16, 2);
}

INLINE floats brightness(struct pixels p)
{
    return p.r * 0.299f + p.g * 0.587f + p.b * 0.114f;
}

INLINE floats luma_of(struct pixels p)
{
    return brightness(p) * (219 / 255.0f) + 16;
}

/* A hidden colour must not tint its neighbours. Four clear pixels count alike. */
INLINE struct pixels mean_colour(const struct pixels corners[4], bool has_alpha)
{
    struct pixels sum = {0};
    floats total = {0};
    for (int i = 0; i < 4; i++) {
        floats weight = has_alpha ? max(corners[i].a, splat(0x1p-12f)) : splat(1);
        sum = pixels_plus(sum, pixels_times(corners[i], weight));
        total += weight;
    }
    return pixels_times(sum, 1 / total);
}

INLINE void store_chroma(const struct yuv_rows *rows, int x, struct pixels mean)
{
    floats blue = (mean.b - brightness(mean)) * (224 / 255.0f / 1.772f) + 128;
    floats red = (mean.r - brightness(mean)) * (224 / 255.0f / 1.402f) + 128;
    store_low_bytes(rows->blue + x / 2, (uints)to_nearest(blue), 1);
    store_low_bytes(rows->red + x / 2, (uints)to_nearest(red), 1);
}

static bool convert(const struct yuv_rows *shared)
{
    const struct yuv_rows rows = *shared;
    ints translucent = {0};
    for (int x = 0; x < rows.width; x += 2 * LANES) {
        struct pixels p[4];
        load_squares(&rows, x, p);
        store_squares(rows.luma, x, to_bytes(luma_of(p[0]), luma_of(p[1]), luma_of(p[2]), luma_of(p[3])));
        store_chroma(&rows, x, rows.alpha[0] ? mean_colour(p, true) : mean_colour(p, false));
        if (!rows.alpha[0])
            continue;
        uints alphas = to_bytes(p[0].a, p[1].a, p[2].a, p[3].a);
        store_squares(rows.alpha, x, alphas);
        translucent |= (alphas != UINT32_MAX) & (2 * lane_numbers() < rows.width - x);
    }
    return any(translucent);
}

const struct yuv_kernels ISA_NAMED(yuv_kernels) = {convert};
