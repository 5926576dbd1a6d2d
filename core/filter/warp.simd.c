#include "core/filter/warp.h"

#include <math.h>

#include "core/simd/pixels.h"

/* A linear function along the run. Its start is worked out in double, so that far places stay precise. */
struct ramp {
    float start, across, down;
};

struct sampler {
    const uint8_t *pixels;
    size_t stride;
    enum texels texels;
    struct rect bounds;
    float period_x, period_y;
    bool perspective;
    struct ramp x, y, w, edges[4];
};

INLINE struct ramp ramp_of(const double row[3], struct run run, int period)
{
    double start = row[0] * (run.x + run.first + 0.5) + row[1] * (run.y + 0.5) + row[2];
    return (struct ramp){(float)(period ? start - floor(start / period) * period : start), (float)row[0],
                         (float)row[1]};
}

INLINE floats ramp_at(struct ramp ramp, floats across, float down)
{
    return ramp.start + ramp.down * down + ramp.across * across;
}

INLINE floats wrapped(floats position, float period)
{
    return position - round_down(position * (1 / period)) * period;
}

/* Where the lanes fall in the picture, on a scale whose whole numbers are the pixels' centres. */
INLINE void locate(const struct sampler *sampler, floats across, float down, floats *x, floats *y)
{
    *x = ramp_at(sampler->x, across, down);
    *y = ramp_at(sampler->y, across, down);
    if (sampler->perspective) {
        floats scale = 1 / ramp_at(sampler->w, across, down);
        *x *= scale;
        *y *= scale;
    }
    *x -= 0.5f;
    *y -= 0.5f;
    if (sampler->period_x) {
        *x = wrapped(*x, sampler->period_x);
        *y = wrapped(*y, sampler->period_y);
    }
    *x = clamp(*x, sampler->bounds.left, sampler->bounds.right - 1);
    *y = clamp(*y, sampler->bounds.top, sampler->bounds.bottom - 1);
}

INLINE ints word_of(enum pixel_format format, const struct sampler *sampler, ints x, ints y)
{
    return y * (int)(sampler->stride / 4) + (format == PIXELS_RGBA16 ? 2 * x : x);
}

INLINE struct pixels texel_at(enum pixel_format format, const struct sampler *sampler, ints word)
{
    const uint8_t *pixels = sampler->pixels;
    size_t plane = sampler->stride / 4;
    if (format == PIXELS_FLOAT)
        return (struct pixels){(floats)gather(pixels, word), (floats)gather(pixels + plane, word),
                               (floats)gather(pixels + 2 * plane, word),
                               (floats)gather(pixels + 3 * plane, word)};
    uints first = (uints)gather(pixels, word);
    return interpreted(format == PIXELS_RGBA8 ? from_rgba8(first)
                                              : from_rgba16(first, (uints)gather(pixels + 4, word)),
                       sampler->texels);
}

INLINE struct pixels nearest(enum pixel_format format, const struct sampler *sampler, floats x, floats y)
{
    ints column = to_nearest(x), row = to_nearest(y), word = word_of(format, sampler, column, row);
    if (any(word != word[0] + word_of(format, sampler, lane_numbers(), (ints){0})))
        return texel_at(format, sampler, word);
    const uint8_t *start = sampler->pixels + row[0] * sampler->stride;
    return interpreted(row_get(format, start, sampler->stride, column[0]), sampler->texels);
}

/* Between a pixel and the one to its right, which is rubbish wherever `part` is 0. */
INLINE struct pixels between(enum pixel_format format, const struct sampler *sampler, ints word, floats part)
{
    if (format == PIXELS_RGBA16)
        return mix_pixels(texel_at(format, sampler, word), texel_at(format, sampler, word + 2), part);
    ints left, right;
    if (format == PIXELS_RGBA8) {
        gather_pairs(sampler->pixels, word, &left, &right);
        return mix_pixels(interpreted(from_rgba8((uints)left), sampler->texels),
                          interpreted(from_rgba8((uints)right), sampler->texels), part);
    }
    floats planes[4];
#pragma GCC unroll 4
    for (int plane = 0; plane < 4; plane++) {
        gather_pairs(sampler->pixels + plane * (sampler->stride / 4), word, &left, &right);
        planes[plane] = mix((floats)left, (floats)(right & (part > 0)), part);
    }
    return (struct pixels){planes[0], planes[1], planes[2], planes[3]};
}

INLINE struct pixels bilinear(enum pixel_format format, const struct sampler *sampler, floats x, floats y)
{
    ints column = __builtin_convertvector(x, ints), row = __builtin_convertvector(y, ints);
    floats across = x - to_floats(column), down = y - to_floats(row);
    ints upper = word_of(format, sampler, column, row),
         lower = upper + ((down > 0) & (int)(sampler->stride / 4));
    return mix_pixels(between(format, sampler, upper, across), between(format, sampler, lower, across), down);
}

/* Opposite edges are summed, which stays right for a sliver thinner than a pixel. */
INLINE floats coverage_at(const struct sampler *sampler, floats across)
{
    floats inside[4];
    for (int i = 0; i < 4; i++)
        inside[i] = clamp(ramp_at(sampler->edges[i], across, 0) + 0.5f, 0, 1);
    return max(inside[0] + inside[2] - 1, splat(0)) * max(inside[1] + inside[3] - 1, splat(0));
}

INLINE struct pixels averaged(enum pixel_format format, const struct sampler *sampler, floats across,
                              int samples)
{
    struct pixels sum = {0};
    float spacing = 1.0f / samples, first = (spacing - 1) / 2;
    for (int row = 0; row < samples; row++) {
        for (int column = 0; column < samples; column++) {
            floats x, y;
            locate(sampler, across + (first + column * spacing), first + row * spacing, &x, &y);
            sum = pixels_plus(sum, bilinear(format, sampler, x, y));
        }
    }
    return pixels_times(sum, splat(spacing * spacing));
}

INLINE void sample_as(enum pixel_format format, struct span *span, struct run run, const struct warp *warp,
                      const struct sampler *sampler)
{
    bool uniform = rect_pixels(sampler->bounds) == 1;
    struct pixels only = {0};
    if (uniform)
        only = nearest(format, sampler, splat(sampler->bounds.left), splat(sampler->bounds.top));

    EACH_VECTOR (i, run) {
        floats across = to_floats(lane_numbers() + (i - run.first)), x, y;
        floats coverage = warp->feathered ? coverage_at(sampler, across) : splat(1);
        if (warp->samples == 0)
            coverage = choose(coverage >= 0.5f, splat(1), splat(0));
        struct pixels p = only;
        if (!warp_mixes(warp)) {
            locate(sampler, across, 0, &x, &y);
            p = nearest(format, sampler, x, y);
        } else if (!uniform && any(coverage > 0)) {
            p = averaged(format, sampler, across, warp->samples);
        }
        span_set(span, i, pixels_times(p, coverage));
    }
}

static void sample(struct span *span, struct run run, const struct warp *warp, const struct picture *picture,
                   enum texels texels)
{
    const double(*m)[3] = warp->to_picture.m;
    struct sampler sampler = {
        .pixels = picture->pixels,
        .stride = picture->stride,
        .texels = texels,
        .bounds = warp->bounds,
        .period_x = warp->period_x,
        .period_y = warp->period_y,
        .perspective = m[2][0] != 0 || m[2][1] != 0 || m[2][2] != 1,
        .x = ramp_of(m[0], run, warp->period_x),
        .y = ramp_of(m[1], run, warp->period_y),
        .w = ramp_of(m[2], run, 0),
    };
    for (int i = 0; i < 4; i++)
        sampler.edges[i] = ramp_of(warp->edges[i], run, 0);
    WITH_FORMAT(picture->format, sample_as, span, run, warp, &sampler);
}

const struct warp_kernels ISA_NAMED(warp_kernels) = {.sample = sample};
