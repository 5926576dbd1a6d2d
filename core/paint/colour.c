#include "core/paint/colour.h"

#include <math.h>

static float linearised(double encoded)
{
    return (float)(encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4));
}

struct colour colour_for_blending(struct colour colour, bool linear)
{
    if (!linear)
        return colour;
    return (struct colour){linearised(colour.r), linearised(colour.g), linearised(colour.b), colour.a};
}

void colour_premultiply(struct colour colour, float rgba[4])
{
    rgba[0] = colour.r * colour.a;
    rgba[1] = colour.g * colour.a;
    rgba[2] = colour.b * colour.a;
    rgba[3] = colour.a;
}
