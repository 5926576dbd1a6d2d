#include "core/filter/adjust.h"

#include "core/filter/tone.h"

INLINE struct pixels filtered(struct pixels p, const struct colour_matrices *matrices, bool linear)
{
    p = EACH_COLOUR(p, clamp(c, 0, 1));
    if (linear)
        p = EACH_COLOUR(p, linear_to_srgb(c));
    for (int i = 0; i < matrices->count; i++) {
        const float(*rows)[4] = matrices->items[i].rows;
        p = (struct pixels){row_times(rows[0], p) + rows[0][3], row_times(rows[1], p) + rows[1][3],
                            row_times(rows[2], p) + rows[2][3], p.a};
        p = EACH_COLOUR(p, clamp(c, 0, 1));
    }
    return linear ? EACH_COLOUR(p, srgb_to_linear(c)) : p;
}

/* Curves apply to the colour that a straight-alpha file would hold, so that soft edges keep their colour. */
INLINE struct pixels curved(struct pixels p, struct adjustment adjustment)
{
    floats cover = cover_of(p);
    p = colour_times(p, reciprocal(cover));
    if (adjustment.kind == ADJUST_TO_LINEAR)
        p = EACH_COLOUR(p, extended_srgb_to_linear(clamp(c, 0, HDR_MAX)));
    else if (adjustment.kind == ADJUST_TO_SRGB)
        p = EACH_COLOUR(p, linear_to_srgb(c));
    else if (adjustment.kind == ADJUST_TONE)
        p = tone_mapped(colour_times(p, splat(adjustment.amount)), adjustment.tonemap);
    else
        p = filtered(p, adjustment.matrices, adjustment.kind == ADJUST_FILTER_LINEAR);
    return colour_times(p, cover);
}

INLINE struct pixels channel_alone(struct pixels p, enum shown_channel channel)
{
    if (channel == SHOW_COLOUR)
        return (struct pixels){p.r, p.g, p.b, splat(1)};
    floats grey = channel == SHOW_RED ? p.r : channel == SHOW_GREEN ? p.g : channel == SHOW_BLUE ? p.b : p.a;
    return (struct pixels){grey, grey, grey, splat(1)};
}

/* Each pixel is compared as it was, so two colours can change places. */
INLINE struct pixels swapped(struct pixels p, const struct swaps *swaps, bool premultiplied)
{
    floats code = (premultiplied ? p.a : splat(1)) * (1 / 255.0f);
    /* Tools differ in how they round when they premultiply. */
    floats tolerance = choose(code * 255 < 0.999f, splat(1 / 255.0f), splat(0.5f / 255));
    struct pixels result = p;
    for (const struct swap *swap = swaps->items; swap < swaps->items + swaps->count; swap++) {
        floats apart = max(
            absolute(p.r - code * (float)swap->from[0]),
            max(absolute(p.g - code * (float)swap->from[1]), absolute(p.b - code * (float)swap->from[2])));
        if (!any(apart < tolerance))
            continue;
        float alpha = swap->to[3] / 255.0f;
        floats scale = premultiplied ? code * alpha : code;
        struct pixels to = {scale * (float)swap->to[0], scale * (float)swap->to[1],
                            scale * (float)swap->to[2], p.a * alpha};
        result = choose_pixels(apart < tolerance, to, result);
    }
    return result;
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
    case ADJUST_CHANNEL:
        return channel_alone(p, adjustment.channel);
    case ADJUST_SWAP_STRAIGHT:
    case ADJUST_SWAP_PREMULTIPLIED:
        return swapped(p, adjustment.swaps, adjustment.kind == ADJUST_SWAP_PREMULTIPLIED);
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
