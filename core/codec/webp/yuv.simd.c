/* Each lane is a square of four pixels, which share their chroma. */
#include "core/codec/webp/yuv.h"

#include "core/simd/pixels.h"

_Static_assert(YUV_STRIDE_MULTIPLE % (2 * LANES) == 0, "a row has room for whole vectors");

/* Two rows of pixels, which may be the same one, and what is made of them. */
struct row_pair {
    const uint8_t *pixels[2];
    uint8_t *luma, *blue, *red, *alpha;
    int width;
    size_t stride;
};

/* Beyond the row's end, the square's left pixels stand in for its right ones. */
INLINE void load_squares(const struct row_pair *rows, int x, struct pixels corners[4])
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

INLINE void store_squares(uint8_t *to, size_t stride, uints squares)
{
    store_low_bytes(to, squares, 2);
    store_low_bytes(to + stride, squares >> 16, 2);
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

INLINE void store_chroma(const struct row_pair *rows, int x, struct pixels mean)
{
    floats blue = (mean.b - brightness(mean)) * (224 / 255.0f / 1.772f) + 128;
    floats red = (mean.r - brightness(mean)) * (224 / 255.0f / 1.402f) + 128;
    store_low_bytes(rows->blue + x / 2, (uints)to_nearest(blue), 1);
    store_low_bytes(rows->red + x / 2, (uints)to_nearest(red), 1);
}

INLINE bool convert_pair(struct row_pair rows)
{
    ints translucent = {0};
    for (int x = 0; x < rows.width; x += 2 * LANES) {
        struct pixels p[4];
        load_squares(&rows, x, p);
        store_squares(rows.luma + x, rows.stride,
                      to_bytes(luma_of(p[0]), luma_of(p[1]), luma_of(p[2]), luma_of(p[3])));
        store_chroma(&rows, x, rows.alpha ? mean_colour(p, true) : mean_colour(p, false));
        if (!rows.alpha)
            continue;
        uints alphas = to_bytes(p[0].a, p[1].a, p[2].a, p[3].a);
        store_squares(rows.alpha + x, rows.stride, alphas);
        translucent |= (alphas != UINT32_MAX) & (2 * lane_numbers() < rows.width - x);
    }
    return any(translucent);
}

static bool convert(const struct picture *from, const struct yuv_picture *to, int top, int bottom)
{
    bool translucent = false;
    for (int y = top; y < bottom; y += 2)
        translucent |=
            convert_pair((struct row_pair){{picture_row(from, y), picture_row(from, MIN(y + 1, bottom - 1))},
                                           yuv_row(to, PLANE_Y, y),
                                           yuv_row(to, PLANE_U, y / 2),
                                           yuv_row(to, PLANE_V, y / 2),
                                           to->planes[PLANE_ALPHA] ? yuv_row(to, PLANE_ALPHA, y) : NULL,
                                           to->width,
                                           to->stride});
    return translucent;
}

const struct yuv_kernels ISA_NAMED(yuv_kernels) = {convert};
