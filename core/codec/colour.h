/* Conversion of decoded pixels to sRGB. */
#pragma once

#include "core/codec/decode.h"

struct colour_plan {
    bool needed; /* False only where it is already known that there will be no transform. */
    /* Rough estimates for one core: of acquiring the transform, and of applying it. */
    double build_seconds, seconds_per_pixel;
    size_t nbytes; /* The most that acquiring and holding it takes. */
};

/*
 * The most that colour_transform_acquire would cost. It builds nothing and reads only the first few kilobytes
 * of a profile. Fails only for lack of memory.
 */
bool colour_plan(const struct image_header *header, enum pixel_format format, struct colour_plan *plan,
                 struct error *error);

/* Any number of threads may use one at once. */
struct colour_transform;

/*
 * Sets *transform to NULL where nothing needs doing: no profile, an sRGB one, or an unusable one on an
 * image that is not CMYK. Transforms are shared between requests. Fails only for lack of memory.
 */
bool colour_transform_acquire(const struct image_header *header, enum pixel_format format,
                              struct colour_transform **transform, struct error *error);

/* Converts one row, in the format given when acquiring, to straight RGBA. The rows are pictures' rows, and
 * may be the same one. */
void colour_transform_row(const struct colour_transform *transform, const uint8_t *from, uint8_t *to,
                          int width);

/* Accepts NULL. */
void colour_transform_release(struct colour_transform *transform);
