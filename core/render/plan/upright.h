/* From an image to an op that shows it cropped, resized and upright. */
#pragma once

#include "core/render/plan/image.h"

/* What an image's alpha means. */
enum image_alpha {
    IMAGE_STRAIGHT,
    IMAGE_PREMULTIPLIED,
    IMAGE_UNRELATED, /* A fourth channel, filtered like the others, as a GPU does. */
};

struct image_use {
    struct rect crop;    /* In the upright image. */
    struct region over;  /* What the crop is stretched over; on whole pixels, though it may be vast. */
    struct rect visible; /* The part of that to make. */
    int frame;           /* Of an animated file. */
    enum filter filter;
    enum image_alpha alpha;
    bool as_stored, linear;
    bool unbounded; /* A file of floats keeps its values above 1. */
};

struct op op_of_image(struct planner *planner, const struct image_facts *image, struct image_use use);
