/* A vector of pixels, and its ways into and out of spans and pictures. Only for *.simd.c files. */
#pragma once

#include "core/runtime/picture.h"
#include "core/simd/shuffles.h"
#include "core/simd/span.h"
#include "core/simd/srgb.h"

struct pixels {
    floats r, g, b, a;
};

/* `x` goes over the first pixel of each vector that the run touches. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `x` is declared, not evaluated. */
#define EACH_VECTOR(x, run) for (int x = (run).first & -LANES; (x) < (run).end; (x) += LANES)

INLINE struct pixels span_get(const struct span *span, int x)
{
    const floats *from = (const floats *)(span->values + 4 * (size_t)x);
    return (struct pixels){from[0], from[1], from[2], from[3]};
}

INLINE void span_set(struct span *span, int x, struct pixels p)
{
    floats *to = (floats *)(span->values + 4 * (size_t)x);
    to[0] = p.r;
    to[1] = p.g;
    to[2] = p.b;
    to[3] = p.a;
}

INLINE struct pixels choose_pixels(ints condition, struct pixels p, struct pixels q)
{
    return (struct pixels){choose(condition, p.r, q.r), choose(condition, p.g, q.g),
                           choose(condition, p.b, q.b), choose(condition, p.a, q.a)};
}

INLINE ints lanes_in_run(struct run run, int x)
{
    return (uints)(lane_numbers() + (x - run.first)) < (uint32_t)(run.end - run.first);
}

/* Kernels write whole vectors, then put back what lay outside the run: cheaper than a test in the loop. */
struct ends {
    struct pixels first, last;
};

INLINE struct ends ends_of(const struct span *span, struct run run)
{
    return (struct ends){span_get(span, run.first & -LANES), span_get(span, (run.end - 1) & -LANES)};
}

INLINE void restore_end(struct span *span, struct run run, int x, const struct pixels *before)
{
    span_set(span, x, choose_pixels(lanes_in_run(run, x), span_get(span, x), *before));
}

INLINE void restore_ends(struct span *span, struct run run, const struct ends *ends)
{
    if (run.first % LANES)
        restore_end(span, run, run.first & -LANES, &ends->first);
    if (run.end % LANES)
        restore_end(span, run, run.end & -LANES, &ends->last);
}

INLINE struct pixels colour_times(struct pixels p, floats factor)
{
    return (struct pixels){p.r * factor, p.g * factor, p.b * factor, p.a};
}

INLINE struct pixels pixels_times(struct pixels p, floats factor)
{
    return (struct pixels){p.r * factor, p.g * factor, p.b * factor, p.a * factor};
}

INLINE struct pixels pixels_plus(struct pixels p, struct pixels q)
{
    return (struct pixels){p.r + q.r, p.g + q.g, p.b + q.b, p.a + q.a};
}

INLINE struct pixels mix_pixels(struct pixels from, struct pixels to, floats amount)
{
    return (struct pixels){mix(from.r, to.r, amount), mix(from.g, to.g, amount), mix(from.b, to.b, amount),
                           mix(from.a, to.a, amount)};
}

INLINE struct pixels splat_pixels(const float rgba[4])
{
    return (struct pixels){splat(rgba[0]), splat(rgba[1]), splat(rgba[2]), splat(rgba[3])};
}

/* The same expression of `c` in each colour channel. */
#define EACH_COLOUR(p, expression) \
    __extension__({ \
        struct pixels each = (p); \
        floats c = each.r; \
        each.r = (expression); \
        c = each.g; \
        each.g = (expression); \
        c = each.b; \
        each.b = (expression); \
        each; \
    })

INLINE floats brightest(struct pixels p)
{
    return max(p.r, max(p.g, p.b));
}

/* The alpha that a straight-alpha file would need to hold the colour, glow included. */
INLINE floats cover_of(struct pixels p)
{
    return clamp(max(p.a, brightest(p)), 0, 1);
}

INLINE floats dimmest(struct pixels p)
{
    return min(p.r, min(p.g, p.b));
}

/* 0 where `value` is too small to divide by. */
INLINE floats reciprocal(floats value)
{
    return choose(value > 1e-30f, 1 / value, splat(0));
}

/* Each channel is its byte times its scale. Green and blue are not shifted down, but scaled the more. */
INLINE struct pixels scaled_bytes(uints words, float r, float g, float b, float a)
{
    return (struct pixels){
        to_floats((ints)(words & 0xff)) * r, to_floats((ints)(words & 0xff00)) * (g / 0x100),
        to_floats((ints)(words & 0xff0000)) * (b / 0x10000), to_floats((ints)(words >> 24)) * a};
}

INLINE struct pixels from_rgba8(uints words)
{
    return scaled_bytes(words, 1 / 255.0f, 1 / 255.0f, 1 / 255.0f, 1 / 255.0f);
}

INLINE struct pixels from_rgba16(uints rg, uints ba)
{
    struct pixels codes = {to_floats((ints)(rg & 0xffff)), to_floats((ints)(rg >> 16)),
                           to_floats((ints)(ba & 0xffff)), to_floats((ints)(ba >> 16))};
    return pixels_times(codes, splat(1 / 65535.0f));
}

/*
 * A vector of a row's pixels from `x` on. It may begin before the row or end after it, as long as one of its
 * pixels is inside; the others are rubbish.
 */
INLINE struct pixels row_get(enum pixel_format format, const uint8_t *row, size_t stride, ptrdiff_t x)
{
    if (format == PIXELS_RGBA8)
        return from_rgba8((uints)load_bytes(row + 4 * x));
    if (format == PIXELS_RGBA16) {
        uints low = (uints)load_bytes(row + 8 * x), high = (uints)load_bytes(row + 8 * x + VECTOR_NBYTES);
        return from_rgba16(SHUFFLE(low, high, EVENS), SHUFFLE(low, high, ODDS));
    }
    const float *red = (const float *)row + x;
    size_t plane = stride / 4 / sizeof *red;
    return (struct pixels){load_floats(red), load_floats(red + plane), load_floats(red + 2 * plane),
                           load_floats(red + 3 * plane)};
}

/* Many layers take turns a span at a time, which is more than the processor can foresee. */
INLINE void prefetch_next_span(enum pixel_format format, const uint8_t *row, ptrdiff_t x)
{
    if (format != PIXELS_FLOAT)
        __builtin_prefetch(row + (x + SPAN_PIXELS) * (format == PIXELS_RGBA16 ? 8 : 4));
}

INLINE struct pixels interpreted(struct pixels stored, enum texels texels)
{
    if (texels & TEXELS_LINEARISED)
        stored = EACH_COLOUR(stored, srgb_to_linear(c));
    return texels & TEXELS_TIMES_ALPHA ? colour_times(stored, stored.a) : stored;
}

/* Calls `function` with the format as a constant, so that it is compiled once for each. */
#define WITH_FORMAT(format, function, ...) \
    ((format) == PIXELS_RGBA8    ? function(PIXELS_RGBA8, __VA_ARGS__) \
     : (format) == PIXELS_RGBA16 ? function(PIXELS_RGBA16, __VA_ARGS__) \
                                 : function(PIXELS_FLOAT, __VA_ARGS__))
