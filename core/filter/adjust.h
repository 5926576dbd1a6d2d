/* Changes to each pixel by itself. Any thread may call the kernel. */
#pragma once

#include <stdint.h>

#include "core/filter/colour_filters.h"
#include "core/simd/isa.h"
#include "core/simd/span.h"

enum tonemap { TONEMAP_CLIP, TONEMAP_REINHARD, TONEMAP_ACES, TONEMAP_URP_ACES, TONEMAP_URP_NEUTRAL };

enum shown_channel { SHOW_ALL, SHOW_RED, SHOW_GREEN, SHOW_BLUE, SHOW_ALPHA, SHOW_COLOUR };

enum { MAX_SWAPS = 256 };

/* Exact colours and what they become, as 8-bit sRGB. The new colour's alpha multiplies the pixel's. */
struct swaps {
    const struct swap {
        uint8_t from[3], to[4];
    } * items;
    int count;
};

enum adjustment_kind {
    ADJUST_UNPREMULTIPLY,
    ADJUST_LUMINANCE_TO_ALPHA,
    ADJUST_TO_LINEAR,
    ADJUST_TO_SRGB,   /* Of colours from 0 to 1. */
    ADJUST_THRESHOLD, /* Keeps the light that is brighter than `amount`, with its hue. */
    ADJUST_TONE,      /* Multiplies light by `amount`, and maps it into 0 to 1. */
    ADJUST_FILTER,
    ADJUST_FILTER_LINEAR, /* The same, of pixels that are linear light. */

    /* These take a file's values as they are stored. */
    ADJUST_CHANNEL,
    ADJUST_SWAP_STRAIGHT,
    ADJUST_SWAP_PREMULTIPLIED,
};

struct adjustment {
    enum adjustment_kind kind;
    float amount;
    union {
        enum tonemap tonemap;
        enum shown_channel channel;
        const struct swaps *swaps;
        const struct colour_matrices *matrices;
    };
};

struct adjust_kernels {
    /* Changes no pixel outside the run. */
    void (*adjust)(struct span *span, struct run run, struct adjustment adjustment);
};

ISA_DECLARE(struct adjust_kernels, adjust_kernels);
