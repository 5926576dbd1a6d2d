/* Finding what lies inside a picture's border. Any thread may call the kernel. */
#pragma once

#include "core/runtime/picture.h"
#include "core/simd/isa.h"

/* A pixel belongs to the border if each of its four bytes is from `low` to `high`. */
struct border_search {
    uint8_t low[4], high[4];
    struct rect inside; /* Holds all other pixels so far. */
};

struct border_kernels {
    /* Takes a row of `count` 8-bit pixels, and reads up to a vector past its end. */
    void (*search)(struct border_search *search, const uint8_t *row, int count, int y);
};

ISA_DECLARE(struct border_kernels, border_kernels);
