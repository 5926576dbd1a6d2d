/*
 * Copies one image out of a PNG as a flawless still file, for the two cases that libpng cannot read: a frame
 * of an APNG, and a file that is cut off after its last pixel.
 */
#pragma once

#include "core/codec/png/chunks.h"

struct extracted_png {
    uint8_t *bytes; /* From buffer_acquire, and the caller's to release, even after a failure. */
    size_t nbytes;
    int left, top; /* Of the image, on the file's canvas. */
};

/* The most memory that extracting any image of the file takes. */
size_t extract_nbytes(const struct contents *contents);

/* `control` is a frame's fcTL chunk; without data, it stands for the image in the IDAT chunks. */
bool extract_png(const struct image_header *header, const struct contents *contents, struct chunk control,
                 const struct deadline *deadline, struct extracted_png *extracted, struct error *error);

/* Whether a frame that is drawn on a clear canvas covers it. */
bool frame_fills_png(const struct contents *contents, struct chunk control);
