/* The arithmetic of boxes: lengths, anchors and fits. */
#pragma once

#include "core/render/plan/resize.h"

/* In pixels; 0 if absent. */
double length_in(struct length length, int parent_pixels);

/* Whole pixels, from 1; 0 if absent. */
double side_in(struct length length, int parent_pixels);

struct fitting {
    double width, height;  /* The box; whole, but not yet held to any limit. */
    struct region picture; /* From the box's top left; on whole pixels. It may pass the box. */
};

struct fitting fit_picture(const struct sizing *sizing, int picture_width, int picture_height,
                           int parent_width, int parent_height);

/* The part of `box` that a fitted picture covers, and *over the whole picture's place. */
struct rect fitted_area(const struct fitting *fitting, struct rect box, struct region *over);

/* Where the layer's anchor and offsets put a box of this size. */
struct rect place_box(const struct layer *layer, int width, int height, struct rect parent);

/* The turn about the origin; exact for quarter turns. */
struct homography rotation_by(double degrees);

/* The least whole size that holds a turned box. */
struct point turned_size(double degrees, int width, int height);
