/*
 * One palette for all frames. A pixel's colour then follows from its own value and place alone, so it comes
 * out the same however often a GIF has to repaint it.
 */
#pragma once

#include "core/codec/frames/patch.h"
#include "core/codec/palette/kernels.h"

enum { SAMPLES_SIDE = 192 };

struct steady_palette {
    struct codebook codebook; /* Empty until it is chosen. */
    double dither;
    int sample_count;
    _Alignas(64) uint32_t samples[SAMPLES_SIDE * SAMPLES_SIDE + ROW_SLACK_NBYTES];
};

/* Takes this frame's share of the samples, of at most `frame_count` frames. One thread at a time. */
void steady_palette_sample(struct steady_palette *palette, const struct patch *patch, int frame_count);

bool steady_palette_choose(struct steady_palette *palette, const struct file_options *options,
                           const struct deadline *deadline, struct error *error);

/* Gives each pixel of a picture, which lies over `area`, one of the colours or none. Any thread may. */
void steady_palette_apply(const struct steady_palette *palette, const struct picture *picture,
                          struct rect area);
