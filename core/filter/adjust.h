/* Changes to each pixel by itself. Any thread may call the kernel. */
#pragma once

#include "core/simd/isa.h"
#include "core/simd/span.h"

enum tonemap { TONEMAP_CLIP, TONEMAP_REINHARD, TONEMAP_ACES };

enum adjustment_kind {
    ADJUST_UNPREMULTIPLY,
    ADJUST_LUMINANCE_TO_ALPHA,
    ADJUST_TO_LINEAR,
    ADJUST_TO_SRGB,   /* Of colours from 0 to 1. */
    ADJUST_THRESHOLD, /* Keeps the light that is brighter than `amount`, with its hue. */
    ADJUST_TONE,      /* Multiplies light by `amount`, and maps it into 0 to 1. */
};

struct adjustment {
    enum adjustment_kind kind;
    float amount;
    enum tonemap tonemap;
};

struct adjust_kernels {
    /* Changes no pixel outside the run. */
    void (*adjust)(struct span *span, struct run run, struct adjustment adjustment);
};

ISA_DECLARE(struct adjust_kernels, adjust_kernels);
