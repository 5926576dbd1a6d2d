/* CSS's filter functions that change colour, by the matrices of the Filter Effects Module. */
#pragma once

#include <stdbool.h>

/* Applied in this order. */
struct colour_filters {
    bool present;
    double brightness, contrast, saturate; /* From 0; 1 changes nothing. */
    double hue_rotate;                     /* Degrees. */
    double grayscale, sepia, invert;       /* 0 to 1. */
};

enum { MAX_COLOUR_MATRICES = 7 };

/* Each takes straight sRGB, and its result is clamped. A row is the parts of r, g and b, then an offset. */
struct colour_matrices {
    struct colour_matrix {
        float rows[3][4];
    } items[MAX_COLOUR_MATRICES];
    int count;
};

/* Leaves out the filters that change nothing. */
struct colour_matrices colour_matrices_of(const struct colour_filters *filters);
