#include "core/blend/blend.h"

#include "core/blend/equation.h"
#include "core/blend/formulas.h"

#define ALPHA_BITS 0xff000000u

/* Opaque stretches begin and end on this grid, so that every instruction set finds the same ones. */
enum { OPAQUE_GRID = 16, SHORTEST_OPAQUE = 64, OPAQUE_PROBE_STEP = 128 };

typedef struct pixels formula(struct pixels s, struct pixels d);

struct value_range {
    float low, high;
};

INLINE struct value_range range_of(const struct blending *blending)
{
    return blending->hdr ? (struct value_range){-HDR_MAX, HDR_MAX} : (struct value_range){0, 1};
}

INLINE struct pixels saturated(struct pixels p, struct value_range range)
{
    p.a = clamp(p.a, 0, 1);
    return EACH_COLOUR(p, clamp(c, range.low, range.high));
}

INLINE ints any_channel(struct pixels p)
{
    return (ints)p.r | (ints)p.g | (ints)p.b | (ints)p.a;
}

INLINE struct pixels amplified(struct pixels p, const float gain[4])
{
    return (struct pixels){p.r * gain[0], p.g * gain[1], p.b * gain[2], p.a * gain[3]};
}

INLINE struct pixels blended(formula *mode, unsigned traits, struct value_range range, struct pixels s,
                             struct pixels d)
{
    if (!(traits & SATURATES))
        return mode(s, d);
    struct pixels result = saturated(mode(saturated(s, range), d), range);
    return traits & SKIPS_CLEAR ? choose_pixels((any_channel(s) & INT32_MAX) != 0, result, d) : result;
}

INLINE void blend_span(formula *mode, unsigned traits, struct span *span, struct run run,
                       struct blending blending, const struct span *source)
{
    struct ends ends = ends_of(span, run);
    struct value_range range = range_of(&blending);
    EACH_VECTOR (x, run) {
        struct pixels s = span_get(source, x);
        if (traits & SKIPS_CLEAR && !any(any_channel(s)))
            continue;
        s = amplified(s, blending.gain);
        span_set(span, x, blended(mode, traits, range, s, span_get(span, x)));
    }
    restore_ends(span, run, &ends);
}

INLINE void blend_row(formula *mode, unsigned traits, struct span *span, struct run run,
                      const struct blending *blending, const uint8_t *row, int offset, bool straight)
{
    struct value_range range = range_of(blending);
    uint32_t visible_bits = straight ? ALPHA_BITS : UINT32_MAX;
    float colour_scale = straight ? 1 / 255.0f / 255 : 1 / 255.0f,
          alpha_scale = blending->gain[3] * (1 / 255.0f);
    float r = blending->gain[0] * colour_scale, g = blending->gain[1] * colour_scale,
          b = blending->gain[2] * colour_scale;

    struct ends ends = ends_of(span, run);
    EACH_VECTOR (x, run) {
        prefetch_next_span(PIXELS_RGBA8, row, offset + x);
        uints words = (uints)load_bytes(row + 4 * (ptrdiff_t)(offset + x));
        if (traits & SKIPS_CLEAR && !any((ints)(words & visible_bits)))
            continue;
        struct pixels s = scaled_bytes(words, r, g, b, 1);
        if (straight)
            s = colour_times(s, s.a);
        s.a *= alpha_scale;
        span_set(span, x, blended(mode, traits, range, s, span_get(span, x)));
    }
    restore_ends(span, run, &ends);
}

#define X(constant, name, traits, ...) \
    static void span_##name(struct span *span, struct run run, const struct blending *blending, \
                            const struct span *source) \
    { \
        blend_span(blend_##name, traits, span, run, *blending, source); \
    } \
    static void row_##name(struct span *span, struct run run, const struct blending *blending, \
                           const uint8_t *row, int offset, bool straight) \
    { \
        blend_row(blend_##name, traits, span, run, blending, row, offset, straight); \
    }
BLEND_MODES(X)
#undef X

static void span_equation(struct span *span, struct run run, const struct blending *blending,
                          const struct span *source)
{
    const struct blending state = *blending;
    struct value_range range = range_of(&state);
    struct ends ends = ends_of(span, run);
    EACH_VECTOR (x, run) {
        struct pixels s = amplified(span_get(source, x), state.gain);
        if (state.blend.fragment == FRAGMENT_MULTIPLY_READY)
            s = EACH_COLOUR(s, c + (1 - s.a));
        struct pixels result = evaluate_equation(&state.blend, saturated(s, range), span_get(span, x));
        span_set(span, x, saturated(result, range));
    }
    restore_ends(span, run, &ends);
}

static void clear(struct span *span, struct run run)
{
    struct ends ends = ends_of(span, run);
    EACH_VECTOR (x, run)
        span_set(span, x, in_every_channel(splat(0)));
    restore_ends(span, run, &ends);
}

static void fade(struct span *span, struct run run, const struct span *result, const struct span *coverage,
                 float amount)
{
    struct ends ends = ends_of(span, run);
    EACH_VECTOR (x, run) {
        floats part = coverage ? span_get(coverage, x).a * amount : splat(amount);
        /* Weighted, since a difference would lose a dim result under a very bright destination. */
        struct pixels kept = pixels_times(span_get(span, x), 1 - part);
        span_set(span, x, pixels_plus(kept, pixels_times(span_get(result, x), part)));
    }
    restore_ends(span, run, &ends);
}

INLINE bool cell_is_opaque(const uint8_t *row, int x)
{
    uints all = (uints)load_bytes(row + 4 * (ptrdiff_t)x);
    for (int i = LANES; i < OPAQUE_GRID; i += LANES)
        all &= (uints)load_bytes(row + 4 * (ptrdiff_t)(x + i));
    return !any((ints)(~all & ALPHA_BITS));
}

static bool find_opaque(struct run *run, const uint8_t *row, int offset)
{
    int low = ROUND_UP(run->first, OPAQUE_GRID), high = run->end & -OPAQUE_GRID;
    for (int probe = low + SHORTEST_OPAQUE / 2; probe + OPAQUE_GRID <= high; probe += OPAQUE_PROBE_STEP) {
        if (!cell_is_opaque(row, offset + probe))
            continue;
        int first = probe, end = probe + OPAQUE_GRID;
        while (first > low && cell_is_opaque(row, offset + first - OPAQUE_GRID))
            first -= OPAQUE_GRID;
        while (end < high && cell_is_opaque(row, offset + end))
            end += OPAQUE_GRID;
        if (end - first >= SHORTEST_OPAQUE) {
            run->first = first;
            run->end = end;
            return true;
        }
    }
    return false;
}

#define SPAN_KERNEL(constant, name, ...) span_##name,
#define ROW_KERNEL(constant, name, ...) row_##name,

const struct blend_kernels ISA_NAMED(blend_kernels) = {
    .clear = clear,
    .blend = {BLEND_MODES(SPAN_KERNEL) span_equation},
    .blend_rgba8 = {BLEND_MODES(ROW_KERNEL)},
    .fade = fade,
    .find_opaque = find_opaque,
};
