/* Kernels that blend into a span. They change no pixel outside the run, and any thread may call them. */
#pragma once

#include <stdint.h>

#include "core/blend/modes.h"
#include "core/simd/isa.h"
#include "core/simd/span.h"

struct blending {
    struct blend blend;
    float gain[4]; /* Multiplies the source's r, g, b and a. */
    bool hdr;
};

struct blend_kernels {
    void (*clear)(struct span *span, struct run run);

    /* By mode. */
    void (*blend[BLEND_EQUATION + 1])(struct span *span, struct run run, const struct blending *blending,
                                      const struct span *source);

    /*
     * The same straight from a PIXELS_RGBA8 picture's row, whose pixel `offset` lies under the span's pixel
     * 0. Reads up to a vector beyond either end of the run. NULL for equations.
     */
    void (*blend_rgba8[BLEND_EQUATION + 1])(struct span *span, struct run run,
                                            const struct blending *blending, const uint8_t *row, int offset,
                                            bool straight);

    /* Moves the span towards `result`, by `amount` times the alpha of `coverage` unless that is NULL. */
    void (*fade)(struct span *span, struct run run, const struct span *result, const struct span *coverage,
                 float amount);

    /* Narrows the run to a long stretch where such a row is opaque. False if a quick look finds none. */
    bool (*find_opaque)(struct run *run, const uint8_t *row, int offset);
};

ISA_DECLARE(struct blend_kernels, blend_kernels);
