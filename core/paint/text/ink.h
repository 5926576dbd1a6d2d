/* The vector work of drawing text. Rows are pictures' rows, and sprites have the same slack. */
#pragma once

#include <stdint.h>

#include "core/paint/paint.h"

/*
 * A pixel of coverage is Cairo's ARGB32: blue is how much the letters cover, and green how much they do
 * together with their stroke. In a picture its upper half is the run that covers most of it, so any number
 * of colours take one pass.
 */
enum { LETTER_COVERAGE = 0x00ff, STROKE_COVERAGE = 0xff00 };

struct inks {
    const struct paint *const *paints; /* For each run. */
    struct colour stroke;
};

struct ink_kernels {
    void (*add_coverage)(uint32_t *to, const uint32_t *sprite, int count, int run);
    void (*add_even_coverage)(uint32_t *to, uint32_t coverage, int count, int run);
    /* Turns coverage into straight RGBA, in place. The row starts at (left, y) in the paints' box. */
    void (*colour_in)(uint32_t *row, int count, int left, int y, const struct inks *inks);
    /* Puts Cairo's premultiplied ARGB32 over straight RGBA. */
    void (*lay_over)(uint32_t *to, const uint32_t *sprite, int count, float opacity);
};
ISA_DECLARE(struct ink_kernels, ink_kernels);
