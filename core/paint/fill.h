/* Colours, gradients and the checker. */
#pragma once

#include "core/paint/colour.h"

enum fill_kind { FILL_COLOUR, FILL_LINEAR, FILL_RADIAL, FILL_CHECKER };

struct stop {
    float at; /* 0 to 1, and never below the stop before. */
    struct colour colour;
};

enum { MAX_STOPS = 256 };

struct fill {
    enum fill_kind kind;
    struct colour colour;     /* FILL_COLOUR. */
    double degrees;           /* FILL_LINEAR: as in CSS, 0 points up and 90 right. */
    int square;               /* FILL_CHECKER: a square's side in pixels, from 1. */
    const struct stop *stops; /* At least two for a gradient; exactly two for the checker. */
    int stop_count;
};
