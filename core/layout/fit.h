/* The arithmetic of lengths, and of putting a picture in a box. */
#pragma once

#include "core/filter/homography.h"
#include "core/runtime/rect.h"
#include "core/scene.h"

/* In pixels; 0 if absent. */
static inline double length_in(struct length length, double whole)
{
    if (length.unit == UNIT_ABSENT)
        return 0;
    return length.unit == UNIT_PERCENT ? length.value * whole / 100 : length.value;
}

/* The nearest whole number of pixels, but never 0 for a side that has any length. */
double whole_side(double pixels);

/* What a picture of this size is multiplied by to fit a box. A side of the box that is NAN sets no bound. */
double fit_scale(enum fit fit, double picture_width, double picture_height, double width, double height);

/* The box, in whole pixels, shrunk as far as is needed for the picture not to be enlarged. NAN stays. */
struct point box_without_enlarging(enum fit fit, struct point picture, struct point box);

/* What the whole picture is stretched over, on whole pixels. It may pass the box, or not fill it.
 * POSITION_ATTENTION counts as the centre. */
struct region fit_picture(const struct sizing *sizing, int picture_width, int picture_height,
                          struct rect box);

/* The part of `box` that a picture over this region covers. */
struct rect fitted_area(struct region over, struct rect box);
