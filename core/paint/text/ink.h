/* The vector work of drawing text. Rows are pictures' rows, and sprites have the same slack. */
#pragma once

#include "core/paint/text.h"
#include "core/simd/isa.h"

/*
 * A pixel of coverage is Cairo's ARGB32: blue is how much the letters cover, and green how much they
 * do together with their stroke.
 */
struct ink_kernels {
    void (*add_coverage)(uint32_t *to, const uint32_t *sprite, int count);
    /* Turns coverage into straight RGBA, in place. */
    void (*colour_in)(uint32_t *row, int count, const struct text *text);
    /* Puts Cairo's premultiplied ARGB32 over straight RGBA. */
    void (*lay_over)(uint32_t *to, const uint32_t *sprite, int count, float opacity);
};
ISA_DECLARE(struct ink_kernels, ink_kernels);
