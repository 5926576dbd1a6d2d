/* From a float file's samples, which are linear light, to the values that a canvas blends. */
#pragma once

#include "core/codec/decode.h"
#include "core/simd/isa.h"

struct light_kernels {
    /* Works in place on a row of a PIXELS_FLOAT picture, which may hold any bits at all. */
    void (*settle)(const struct picture *picture, int y, struct light light, bool premultiplied);
};

ISA_DECLARE(struct light_kernels, light_kernels);
