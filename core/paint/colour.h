#pragma once

/* sRGB with straight alpha, each from 0 to 1. */
struct colour {
    float r, g, b, a;
};
