/* The sRGB curve, by polynomials that stay within a third of a 16-bit code. Only for *.simd.c files. */
#pragma once

#include "core/runtime/numbers.h"
#include "core/simd/floats.h"

/* For values up to 1. */
INLINE floats srgb_to_linear(floats encoded)
{
    static const float curve[] = {-0.137102634f, 0.339747518f, -0.351299316f, 0.238846585f, -0.19813484f,
                                  0.400402546f,  0.918841124f, 0.400350511f,  0.0508761257f};
    floats curved =
        choose(encoded > 0.999999f, splat(1), polynomial(encoded - 0.25f, curve, COUNT_OF(curve)));
    return choose(encoded <= 0.04045f, encoded * (1 / 12.92f), curved);
}

/* For any value: the curve goes on past 1, as x to the power of 2.4. */
INLINE floats extended_srgb_to_linear(floats encoded)
{
    floats linear = srgb_to_linear(min(encoded, splat(1)));
    if (!any(encoded > 1))
        return linear;
    floats base = (encoded + 0.055f) * (1 / 1.055f), square = base * base;

    /* A float's bits are nearly its logarithm, which gives Newton's method a start at the fifth root. */
    ints one = (ints)splat(1);
    floats root = (floats)(to_nearest(to_floats((ints)square - one) * 0.2f) + one);
    for (int i = 0; i < 4; i++)
        root = 0.8f * root + 0.2f * square / (root * root * (root * root));
    return choose(encoded > 1, square * root, linear);
}

/* For values from 0 to 1. */
INLINE floats linear_to_srgb(floats linear)
{
    static const float curve[] = {36.9176064f,  -23.6803894f,  -11.7811584f,  7.718081f,
                                  2.1999619f,   -1.40162766f,  0.0514018759f, -0.0705329999f,
                                  0.131601006f, -0.165886626f, 0.986797512f,  0.537103415f};
    floats curved = polynomial(square_root(linear) - 0.5f, curve, COUNT_OF(curve));
    return choose(linear <= 0.0031308f, linear * 12.92f, choose(linear >= 1, splat(1), curved));
}
