#include "core/filter/adjust.h"

#include "core/simd/pixels.h"

/* Far past where any tone map reaches white, yet safe to square. */
#define BRIGHTEST_LIGHT 1e15f

INLINE floats tone_mapped(floats light, enum tonemap tonemap)
{
    light = clamp(light, 0, BRIGHTEST_LIGHT);
    if (tonemap == TONEMAP_REINHARD)
        return light / (1 + light);
    /* Narkowicz's fit of the ACES filmic curve. */
    if (tonemap == TONEMAP_ACES)
        light = light * (2.51f * light + 0.03f) / (light * (2.43f * light + 0.59f) + 0.14f);
    return min(light, splat(1));
}

/* Curves apply to the colour that a straight-alpha file would hold, so that soft edges keep their colour. */
INLINE struct pixels curved(struct pixels p, struct adjustment adjustment)
{
    floats cover = clamp(max(p.a, brightest(p)), 0, 1);
    p = colour_times(p, reciprocal(cover));
    if (adjustment.kind == ADJUST_TO_LINEAR)
        p = EACH_COLOUR(p, extended_srgb_to_linear(clamp(c, 0, HDR_MAX)));
    else if (adjustment.kind == ADJUST_TO_SRGB)
        p = EACH_COLOUR(p, linear_to_srgb(c));
    else
        p = EACH_COLOUR(p, tone_mapped(c * adjustment.amount, adjustment.tonemap));
    return colour_times(p, cover);
}

INLINE struct pixels adjusted(struct pixels p, struct adjustment adjustment)
{
    switch (adjustment.kind) {
    case ADJUST_UNPREMULTIPLY:
        return colour_times(p, reciprocal(p.a));
    case ADJUST_LUMINANCE_TO_ALPHA:
        p.a = clamp(p.g + 0.2126f * (p.r - p.g) + 0.0722f * (p.b - p.g), 0, 1);
        return p;
    case ADJUST_THRESHOLD:
        p = EACH_COLOUR(p, clamp(c, 0, BRIGHTEST_LIGHT));
        return colour_times(p, max(brightest(p) - adjustment.amount, splat(0)) * reciprocal(brightest(p)));
    default:
        return curved(p, adjustment);
    }
}

static void adjust(struct span *span, struct run run, struct adjustment adjustment)
{
    struct ends ends = ends_of(span, run);
    EACH_VECTOR (x, run)
        span_set(span, x, adjusted(span_get(span, x), adjustment));
    restore_ends(span, run, &ends);
}

const struct adjust_kernels ISA_NAMED(adjust_kernels) = {.adjust = adjust};
