/* Tells a straight texture from a premultiplied one, by its pixels. Any thread may inspect. */
#pragma once

#include "core/codec/decode.h"

enum alpha_verdict { ALPHA_OPAQUE, ALPHA_STRAIGHT, ALPHA_PREMULTIPLIED, ALPHA_AMBIGUOUS };

struct inspection {
    int width, height; /* Upright. */
    enum alpha_verdict alpha;
    uint64_t opaque_pixels, translucent_pixels, clear_pixels;
    uint64_t brighter_than_alpha_pixels; /* Translucent, with a channel above alpha. */
    uint64_t coloured_clear_pixels;      /* Clear, yet not black. */
};

/* The most that image_inspect holds. */
size_t image_inspect_nbytes(const struct image_header *header);

/* Fails for any file that a decoder refuses. The caller has held the header's size to its limits. */
bool image_inspect(const struct image_header *header, const struct deadline *deadline,
                   struct inspection *inspection, struct error *error);
