/* Kernels that move pixels between pictures and spans. Any thread may call them. */
#pragma once

#include "core/runtime/picture.h"
#include "core/simd/isa.h"
#include "core/simd/span.h"

enum output_alpha { OUTPUT_STRAIGHT, OUTPUT_PREMULTIPLIED, OUTPUT_IGNORE };

/* How a span becomes 8 or 16-bit samples. A float picture takes it as it is. */
struct packing {
    enum output_alpha alpha;
    bool from_linear;
};

struct transfer_kernels {
    /*
     * From the picture's row `y`, whose pixel `offset` lies under the span's pixel 0. Reads and writes up to
     * a vector beyond either end of the run.
     */
    void (*load)(struct span *span, struct run run, const struct picture *picture, int y, int offset,
                 enum texels texels);

    /* Writes the span's first `count` pixels from (x, y) on. True if any alpha is less than full. */
    bool (*pack)(const struct span *span, int count, const struct picture *picture, int x, int y,
                 struct packing packing);
};

ISA_DECLARE(struct transfer_kernels, transfer_kernels);
