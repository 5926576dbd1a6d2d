#include "tests/support/arithmetic.h"

#include <math.h>

static double within(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

static double soft_light(double b, double s)
{
    double lighter = b <= 0.25 ? ((16 * b - 12) * b + 4) * b : sqrt(b);
    return s <= 0.5 ? b - (1 - 2 * s) * b * (1 - b) : b + (2 * s - 1) * (lighter - b);
}

static double separable(enum blend_mode mode, double b, double s)
{
    switch (mode) {
    case BLEND_MULTIPLY:
        return b * s;
    case BLEND_SCREEN:
        return b + s - b * s;
    case BLEND_OVERLAY:
        return separable(BLEND_HARD_LIGHT, s, b);
    case BLEND_DARKEN:
        return fmin(b, s);
    case BLEND_LIGHTEN:
        return fmax(b, s);
    case BLEND_COLOR_DODGE:
        return b < 1e-6 ? 0 : s >= 1 ? 1 : fmin(1, b / (1 - s));
    case BLEND_COLOR_BURN:
        return b > 1 - 1e-6 ? 1 : s <= 0 ? 0 : 1 - fmin(1, (1 - b) / s);
    case BLEND_HARD_LIGHT:
        return s <= 0.5 ? b * 2 * s : separable(BLEND_SCREEN, b, 2 * s - 1);
    case BLEND_SOFT_LIGHT:
        return soft_light(b, s);
    case BLEND_DIFFERENCE:
        return fabs(b - s);
    default:
        return b + s - 2 * b * s;
    }
}

static double luminosity(struct exact c)
{
    return 0.3 * c.v[0] + 0.59 * c.v[1] + 0.11 * c.v[2];
}

static double least(struct exact c)
{
    return fmin(c.v[0], fmin(c.v[1], c.v[2]));
}

static double most(struct exact c)
{
    return fmax(c.v[0], fmax(c.v[1], c.v[2]));
}

static struct exact set_luminosity(struct exact c, double wanted)
{
    double shift = wanted - luminosity(c), low = least(c) + shift, high = most(c) + shift;
    for (int i = 0; i < 3; i++) {
        c.v[i] += shift;
        if (low < -1e-12)
            c.v[i] = wanted + (c.v[i] - wanted) * wanted / (wanted - low);
        if (high > 1 + 1e-12)
            c.v[i] = wanted + (c.v[i] - wanted) * (1 - wanted) / (high - wanted);
    }
    return c;
}

static struct exact set_saturation(struct exact c, double wanted)
{
    double low = least(c), range = most(c) - low;
    for (int i = 0; i < 3; i++)
        c.v[i] = range > 1e-6 ? (c.v[i] - low) * wanted / range : 0;
    return c;
}

static struct exact mixed_colours(enum blend_mode mode, struct exact b, struct exact s)
{
    if (mode == BLEND_HUE)
        return set_luminosity(set_saturation(s, most(b) - least(b)), luminosity(b));
    if (mode == BLEND_SATURATION)
        return set_luminosity(set_saturation(b, most(s) - least(s)), luminosity(b));
    if (mode == BLEND_COLOR || mode == BLEND_LUMINOSITY)
        return mode == BLEND_COLOR ? set_luminosity(s, luminosity(b)) : set_luminosity(b, luminosity(s));
    for (int i = 0; i < 3; i++)
        b.v[i] = separable(mode, b.v[i], s.v[i]);
    return b;
}

static struct exact unpremultiplied(struct exact p)
{
    for (int i = 0; i < 3; i++)
        p.v[i] = p.v[3] > 0 ? within(p.v[i] / p.v[3], 0, 1) : 0;
    return p;
}

static struct exact web_mode(enum blend_mode mode, struct exact s, struct exact d)
{
    struct exact result = mixed_colours(mode, unpremultiplied(d), unpremultiplied(s));
    result.v[3] = 1;
    for (int i = 0; i < 4; i++)
        result.v[i] = s.v[i] * (1 - d.v[3]) + d.v[i] * (1 - s.v[3]) + s.v[3] * d.v[3] * result.v[i];
    return result;
}

static struct exact porter_duff(enum blend_mode mode, struct exact s, struct exact d)
{
    double sa = s.v[3], da = d.v[3];
    const double fractions[BLEND_EQUATION][2] = {
        [BLEND_NORMAL] = {1, 1 - sa},       [BLEND_DESTINATION_OVER] = {1 - da, 1},
        [BLEND_SOURCE_IN] = {da, 0},        [BLEND_DESTINATION_IN] = {0, sa},
        [BLEND_SOURCE_OUT] = {1 - da, 0},   [BLEND_DESTINATION_OUT] = {0, 1 - sa},
        [BLEND_SOURCE_ATOP] = {da, 1 - sa}, [BLEND_DESTINATION_ATOP] = {1 - da, sa},
        [BLEND_XOR] = {1 - da, 1 - sa},     [BLEND_COPY] = {1, 0},
        [BLEND_DESTINATION] = {0, 1},       [BLEND_CLEAR] = {0, 0},
    };
    for (int i = 0; i < 4; i++)
        d.v[i] = s.v[i] * fractions[mode][0] + d.v[i] * fractions[mode][1];
    return d;
}

static double engine_channel(enum blend_mode mode, bool is_alpha, double s, double d, double sa)
{
    switch (mode) {
    case BLEND_OPAQUE:
        return is_alpha ? 1 : s;
    case BLEND_ADDITIVE:
        return s + d;
    case BLEND_SOFT_ADDITIVE:
        return is_alpha ? s + d * (1 - s) : d + s * fmax(0, 1 - d);
    case BLEND_MODULATE:
        return is_alpha ? d : d * (s + 1 - sa);
    case BLEND_MODULATE_2X:
        return is_alpha ? d : d * (2 * s + 1 - sa);
    case BLEND_SUBTRACT:
        return is_alpha ? d : fmax(0, d - s);
    default:
        return fmax(s, d);
    }
}

static double equation_channel(struct blend_term term, int i, struct exact s, struct exact d)
{
    const double factors[FACTOR_COUNT] = {
        0,         1,          d.v[i], s.v[i],     1 - d.v[i],
        s.v[3],    1 - s.v[i], d.v[3], 1 - d.v[3], i == 3 ? 1 : fmin(s.v[3], 1 - d.v[3]),
        1 - s.v[3]};
    double source = s.v[i] * factors[term.src], destination = d.v[i] * factors[term.dst];
    const double results[OPERATION_COUNT] = {source + destination, source - destination, destination - source,
                                             fmin(s.v[i], d.v[i]), fmax(s.v[i], d.v[i])};
    return results[term.operation];
}

static struct exact saturated(struct exact p, bool hdr)
{
    for (int i = 0; i < 4; i++)
        p.v[i] = hdr && i < 3 ? within(p.v[i], -65504, 65504) : within(p.v[i], 0, 1);
    return p;
}

struct exact exact_blend(const struct blend *blend, bool hdr, struct exact s, struct exact d)
{
    enum blend_mode mode = blend->mode;
    if (mode >= BLEND_MULTIPLY && mode <= BLEND_LUMINOSITY)
        return web_mode(mode, s, d);
    if (mode < BLEND_OPAQUE)
        return porter_duff(mode, s, d);
    bool is_equation = mode == BLEND_EQUATION;
    if (!is_equation && mode != BLEND_OPAQUE && s.v[0] == 0 && s.v[1] == 0 && s.v[2] == 0 && s.v[3] == 0)
        return d;
    for (int i = 0; i < 3 && is_equation && blend->fragment == FRAGMENT_MULTIPLY_READY; i++)
        s.v[i] += 1 - s.v[3];

    s = saturated(s, hdr);
    struct exact result;
    for (int i = 0; i < 4; i++)
        result.v[i] = is_equation ? equation_channel(i < 3 ? blend->colour : blend->alpha, i, s, d)
                                  : engine_channel(mode, i == 3, s.v[i], d.v[i], s.v[3]);
    return saturated(result, hdr);
}

double exact_to_linear(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

double exact_to_srgb(double linear)
{
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}
