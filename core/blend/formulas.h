/*
 * Each blend mode as its formula: `s` is the premultiplied source, `d` the destination, `sa` and `da` their
 * alphas. A mode that skips clear pixels must give exactly `d` for them. Only for blend.simd.c.
 */
#pragma once

#include "core/simd/pixels.h"

/* Fractions of full brightness closer than this to one of a formula's jumps count as on it. */
#define ROUNDING_ERROR 2e-6f

#define MODE(name) INLINE struct pixels blend_##name(struct pixels s, struct pixels d)

/* A mode from the formula of one colour channel and that of alpha. */
#define CHANNEL(name) \
    INLINE floats name(__attribute__((unused)) floats s, __attribute__((unused)) floats d, \
                       __attribute__((unused)) floats sa, __attribute__((unused)) floats da)
#define BY_CHANNEL(name, colour, alpha) \
    CHANNEL(name##_colour) \
    { \
        return colour; \
    } \
    CHANNEL(name##_alpha) \
    { \
        return alpha; \
    } \
    MODE(name) \
    { \
        return (struct pixels){name##_colour(s.r, d.r, s.a, d.a), name##_colour(s.g, d.g, s.a, d.a), \
                               name##_colour(s.b, d.b, s.a, d.a), name##_alpha(s.a, d.a, s.a, d.a)}; \
    }

/* clang-format off */

#define PORTER_DUFF(name, formula) BY_CHANNEL(name, formula, formula)
PORTER_DUFF(normal, s + d * (1 - sa))
PORTER_DUFF(destination_over, d + s * (1 - da))
PORTER_DUFF(source_in, s * da)
PORTER_DUFF(destination_in, d * sa)
PORTER_DUFF(source_out, s * (1 - da))
PORTER_DUFF(destination_out, d * (1 - sa))
PORTER_DUFF(source_atop, s * da + d * (1 - sa))
PORTER_DUFF(destination_atop, d * sa + s * (1 - da))
PORTER_DUFF(exclusive_or, s * (1 - da) + d * (1 - sa))
PORTER_DUFF(copy, s)
PORTER_DUFF(destination, d)
PORTER_DUFF(clear, splat(0))

/* The engine modes. Their caller saturates source and result. */
BY_CHANNEL(opaque, s, splat(1))
BY_CHANNEL(additive, s + d, sa + da)
BY_CHANNEL(soft_additive, d + s * max(1 - d, splat(0)), sa + da * (1 - sa))
BY_CHANNEL(modulate, d * (s + (1 - sa)), da)
BY_CHANNEL(modulate_2x, d * (2 * s + (1 - sa)), da)
BY_CHANNEL(subtract, max(d - s, splat(0)), da)
BY_CHANNEL(maximum, max(s, d), max(sa, da))

/* clang-format on */

/*
 * A web mode is s (1 - da) + d (1 - sa) + sa da B(d / da, s / sa). Each `overlap` below is that last term,
 * multiplied out so that most need no division, and is given colours held between 0 and their alpha.
 */
INLINE floats held(floats colour, floats alpha)
{
    return min(max(colour, splat(0)), alpha);
}

#define SEPARABLE(name, overlap) \
    CHANNEL(name##_overlap) \
    { \
        return overlap; \
    } \
    BY_CHANNEL(name, d *(1 - sa) + (s * (1 - da) + name##_overlap(held(s, sa), held(d, da), sa, da)), \
               sa + da * (1 - sa))

CHANNEL(lit_by)
{
    return choose(2 * s <= sa, 2 * s * d, sa * da - 2 * (da - d) * (sa - s));
}

CHANNEL(dodged)
{
    floats room = sa - s, white = sa * da;
    floats dodge = choose(room <= ROUNDING_ERROR * sa, white, min(d * sa * sa / room, white));
    return choose(d <= ROUNDING_ERROR * da, splat(0), dodge);
}

CHANNEL(softly_lit)
{
    floats below = d * reciprocal(da), strength = 2 * s - sa;
    floats lighter = choose(below <= 0.25f, ((16 * below - 12) * below + 4) * below, square_root(below));
    return d * sa + strength * choose(strength <= 0, d * (1 - below), da * lighter - d);
}

/* clang-format off */
SEPARABLE(multiply, s * d)
SEPARABLE(screen, s * (da - d) + d * sa)
SEPARABLE(overlay, lit_by(d, s, da, sa))
SEPARABLE(darken, min(s * da, d * sa))
SEPARABLE(lighten, max(s * da, d * sa))
SEPARABLE(color_dodge, dodged(s, d, sa, da))
SEPARABLE(color_burn, sa * da - dodged(sa - s, da - d, sa, da))
SEPARABLE(hard_light, lit_by(s, d, sa, da))
SEPARABLE(soft_light, softly_lit(s, d, sa, da))
SEPARABLE(difference, absolute(s * da - d * sa))
SEPARABLE(exclusion, s * (da - d) + d * (sa - s))
/* clang-format on */

/* The modes that see all three colours at once work on a scale where white is sa da, kept in `a`. */

INLINE floats luminosity_of(struct pixels p)
{
    return 0.3f * p.r + 0.59f * p.g + 0.11f * p.b;
}

INLINE struct pixels with_saturation_of(struct pixels p, struct pixels model)
{
    floats low = dimmest(p), range = brightest(p) - low;
    floats scale =
        choose(range > ROUNDING_ERROR * p.a, (brightest(model) - dimmest(model)) / range, splat(0));
    return EACH_COLOUR(p, (c - low) * scale);
}

INLINE struct pixels with_luminosity_of(struct pixels p, struct pixels model)
{
    floats wanted = luminosity_of(model), present = luminosity_of(p);
    p = EACH_COLOUR(p, c - present);

    /* Draws the colours towards grey just enough to fit between black and white. */
    floats below = -dimmest(p), above = brightest(p), headroom = max(p.a - wanted, splat(0));
    floats scale =
        choose(below > wanted, wanted / below, choose(above > headroom, headroom / above, splat(1)));
    return EACH_COLOUR(p, wanted + c * scale);
}

#define NON_SEPARABLE(name, overlap) \
    MODE(name) \
    { \
        struct pixels above = pixels_times(EACH_COLOUR(s, held(c, s.a)), d.a); \
        struct pixels below = pixels_times(EACH_COLOUR(d, held(c, d.a)), s.a); \
        return pixels_plus(blend_exclusive_or(s, d), overlap); \
    }

/* clang-format off */
NON_SEPARABLE(hue, with_luminosity_of(with_saturation_of(above, below), below))
NON_SEPARABLE(saturation, with_luminosity_of(with_saturation_of(below, above), below))
NON_SEPARABLE(color, with_luminosity_of(above, below))
NON_SEPARABLE(luminosity, with_luminosity_of(below, above))
/* clang-format on */
