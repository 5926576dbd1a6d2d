#pragma once

#include <stdbool.h>

/* sRGB with straight alpha, each from 0 to 1. */
struct colour {
    float r, g, b, a;
};

/* As it is blended: still straight, and in linear light if asked. */
struct colour colour_for_blending(struct colour colour, bool linear);

void colour_premultiply(struct colour colour, float rgba[4]);
