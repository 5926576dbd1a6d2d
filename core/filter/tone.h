/* The tone maps, from straight linear light to 0 to 1. Only for *.simd.c files. */
#pragma once

#include "core/filter/adjust.h"
#include "core/simd/pixels.h"

/* Far past where any tone map reaches white, yet safe to square. */
#define BRIGHTEST_LIGHT 1e15f

INLINE floats row_times(const float row[3], struct pixels p)
{
    return row[0] * p.r + row[1] * p.g + row[2] * p.b;
}

INLINE struct pixels matrix_times(const float matrix[3][3], struct pixels p)
{
    return (struct pixels){row_times(matrix[0], p), row_times(matrix[1], p), row_times(matrix[2], p), p.a};
}

/* Hable's filmic curve, with the constants of Unity's neutral tone map. */
INLINE floats neutral_curve(floats x)
{
    const float a = 0.2f, b = 0.29f, c = 0.24f, d = 0.272f, e = 0.02f, f = 0.3f;
    return (x * (a * x + c * b) + d * e) / (x * (a * x + b) + d * f) - e / f;
}

INLINE floats urp_neutral(floats light)
{
    floats white_scale = 1 / neutral_curve(splat(5.3f));
    return neutral_curve(light * white_scale) * white_scale;
}

/* The angle from red in degrees, within 0.01 where that is under 90; elsewhere 90 or more. */
INLINE floats hue_from_red(struct pixels p)
{
    floats x = max(2 * p.r - p.g - p.b, splat(0)), y = 1.7320508f * absolute(p.g - p.b);
    /* The tangent of the angle less 45 degrees, which is where a short series for its arc holds. */
    static const float arc[] = {0.0208351f, -0.085133f, 0.180141f, -0.3302995f, 0.999866f};
    floats tangent = choose(x > 0, (y - x) * reciprocal(y + x), splat(1));
    return 45 + 57.29578f * tangent * polynomial(tangent * tangent, arc, COUNT_OF(arc));
}

/* The two corrections of the ACES rendering transform: dark saturated colours glow, and reds are tamed. */
INLINE struct pixels aces_sweetened(struct pixels p)
{
    floats most = brightest(p);
    floats saturation = (max(most, splat(1e-4f)) - max(dimmest(p), splat(1e-4f))) / max(most, splat(1e-2f));
    floats chroma = square_root(max(p.b * (p.b - p.g) + p.g * (p.g - p.r) + p.r * (p.r - p.b), splat(0)));
    floats level = (p.r + p.g + p.b + 1.75f * chroma) * (1 / 3.0f);
    floats ramp = clamp((saturation - 0.4f) * 2.5f, -1, 1), gain = 0.025f * (1 + ramp * (2 - absolute(ramp)));
    p = colour_times(p, 1 + gain * clamp(0.08f / max(level, splat(1e-6f)) - 0.5f, 0, 1));

    floats near = clamp(1 - hue_from_red(p) * (1 / 67.5f), 0, 1), weight = near * near * (3 - 2 * near);
    p.r += weight * weight * saturation * (0.03f - p.r) * 0.18f;
    return p;
}

/* To the power of -0.0189, from 1e-9 to 2. A float's bits and a parabola give its logarithm within 0.008. */
INLINE floats dim_surround_gain(floats luminance)
{
    floats rough = to_floats((ints)max(luminance, splat(1e-9f))) * (1.0f / (1 << 23)) - 127;
    floats fraction = rough - round_down(rough);
    floats x = (rough + 0.3466f * fraction * (1 - fraction)) * (-0.0189f * 0.6931472f);
    return 1 + x * (1 + x * (0.5f + x * (1 / 6.0f)));
}

INLINE struct pixels desaturated(struct pixels p, floats luminance, float kept)
{
    return EACH_COLOUR(p, mix(luminance, c, splat(kept)));
}

/* The ACES 1.0 transforms for an sRGB monitor, with Hill's fit in place of their splines, as URP has them. */
INLINE struct pixels urp_aces(struct pixels p)
{
    static const float srgb_to_ap0[3][3] = {{0.439701f, 0.382978f, 0.177335f},
                                            {0.0897923f, 0.813423f, 0.0967616f},
                                            {0.017544f, 0.111544f, 0.870704f}};
    static const float ap0_to_ap1[3][3] = {{1.4514393f, -0.2365107f, -0.2149286f},
                                           {-0.0765538f, 1.1762297f, -0.0996759f},
                                           {0.0083161f, -0.0060324f, 0.9977163f}};
    static const float ap1_to_srgb[3][3] = {
        {1.70505f, -0.62179f, -0.08326f}, {-0.13026f, 1.1408f, -0.01055f}, {-0.024f, -0.12897f, 1.15297f}};
    static const float luminance[3] = {0.272229f, 0.674082f, 0.0536895f};
    p = EACH_COLOUR(matrix_times(ap0_to_ap1, aces_sweetened(matrix_times(srgb_to_ap0, p))), max(c, splat(0)));
    p = desaturated(p, row_times(luminance, p), 0.96f);
    p = EACH_COLOUR(p, (c * (c + 0.0245786f) - 0.000090537f) / (c * (0.983729f * c + 0.432951f) + 0.238081f));
    p = colour_times(p, dim_surround_gain(row_times(luminance, p)));
    return matrix_times(ap1_to_srgb, desaturated(p, row_times(luminance, p), 0.93f));
}

INLINE struct pixels tone_mapped(struct pixels p, enum tonemap tonemap)
{
    p = EACH_COLOUR(p, clamp(c, 0, BRIGHTEST_LIGHT));
    if (tonemap == TONEMAP_REINHARD)
        p = EACH_COLOUR(p, c / (1 + c));
    else if (tonemap == TONEMAP_ACES) /* Narkowicz's fit of the ACES filmic curve. */
        p = EACH_COLOUR(p, c * (2.51f * c + 0.03f) / (c * (2.43f * c + 0.59f) + 0.14f));
    else if (tonemap == TONEMAP_URP_NEUTRAL)
        p = EACH_COLOUR(p, urp_neutral(c));
    else if (tonemap == TONEMAP_URP_ACES)
        p = urp_aces(p);
    return EACH_COLOUR(p, clamp(c, 0, 1));
}
