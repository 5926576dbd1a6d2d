/* The blend modes and the sRGB curve as their specifications write them, in double precision. */
#pragma once

#include "core/blend/modes.h"

/* Premultiplied, unless it says otherwise. */
struct exact {
    double v[4];
};

struct exact exact_blend(const struct blend *blend, bool hdr, struct exact source, struct exact destination);

double exact_to_linear(double encoded);
double exact_to_srgb(double linear);
