#include "core/filter/sharpen.h"

#include "core/simd/pixels.h"

enum { TAPS = 2 * SHARPEN_REACH + 1, MARGIN = 16 };

static const float weights[TAPS] = {0.00443305f, 0.05400558f, 0.24203623f, 0.39905028f,
                                    0.24203623f, 0.05400558f, 0.00443305f};

/* Rows of floats, in the arrangement of a float picture's. */
struct planes {
    float *red;
    size_t apart;
};

INLINE void planes_set(struct planes planes, int x, struct pixels p)
{
    store_floats(planes.red + x, p.r);
    store_floats(planes.red + planes.apart + x, p.g);
    store_floats(planes.red + 2 * planes.apart + x, p.b);
    store_floats(planes.red + 3 * planes.apart + x, p.a);
}

INLINE struct pixels planes_get(struct planes planes, int x)
{
    return row_get(PIXELS_FLOAT, (const uint8_t *)planes.red, 4 * planes.apart * sizeof(float), x);
}

/* Also puts the middle row in `own`. What is blurred has its cover in place of its alpha. */
INLINE void blur_down(enum pixel_format format, const struct sharpening *how, const struct picture *from,
                      int y, struct planes blurred, struct planes own)
{
    const uint8_t *rows[TAPS];
    for (int i = 0; i < TAPS; i++)
        rows[i] = picture_row(
            from, CLAMP(how->area.top + y + i - SHARPEN_REACH, how->area.top, how->area.bottom - 1));
    for (int x = 0, width = rect_width(how->area); x < width; x += LANES) {
        struct pixels sum = {0};
#pragma GCC unroll 7
        for (int i = 0; i < TAPS; i++) {
            struct pixels p =
                interpreted(row_get(format, rows[i], from->stride, how->area.left + x), how->texels);
            if (i == SHARPEN_REACH)
                planes_set(own, x, p);
            p.a = cover_of(p);
            sum = pixels_plus(sum, pixels_times(p, splat(weights[i])));
        }
        planes_set(blurred, x, sum);
    }
}

static void repeat_ends(struct planes planes, int width)
{
    for (float *plane = planes.red; plane < planes.red + 4 * planes.apart; plane += planes.apart) {
        for (int i = 1; i <= SHARPEN_REACH; i++) {
            plane[-i] = plane[0];
            plane[width - 1 + i] = plane[width - 1];
        }
    }
}

/* The mask is of straight colour, weighted by cover, so that the outline of a cut-out gets no halo. */
INLINE struct pixels sharpened(struct pixels p, struct pixels around, float amount)
{
    floats cover = cover_of(p);
    struct pixels result = pixels_plus(colour_times(p, splat(1 + amount)),
                                       colour_times(around, -amount * cover * reciprocal(around.a)));
    floats most = max(cover, brightest(p));
    result.a = p.a;
    return EACH_COLOUR(result, min(max(c, splat(0)), most));
}

static void sharpen(const struct sharpening *how, const struct picture *from, const struct picture *to, int y,
                    void *scratch)
{
    int width = rect_width(how->area);
    struct planes blurred = {(float *)scratch + MARGIN, sharpen_scratch_nbytes(width) / 4 / sizeof(float)};
    struct planes own = {(float *)picture_row(to, y), to->stride / 4 / sizeof(float)};
    WITH_FORMAT(from->format, blur_down, how, from, y, blurred, own);
    repeat_ends(blurred, width);
    for (int x = 0; x < width; x += LANES) {
        struct pixels around = {0};
#pragma GCC unroll 7
        for (int i = 0; i < TAPS; i++)
            around = pixels_plus(around,
                                 pixels_times(planes_get(blurred, x + i - SHARPEN_REACH), splat(weights[i])));
        planes_set(own, x, sharpened(planes_get(own, x), around, how->amount));
    }
}

const struct sharpen_kernels ISA_NAMED(sharpen_kernels) = {.sharpen = sharpen};
