/* The pictures made of a scene's image files. Each is made once, however many layers use it, and may be
 * cached. */
#pragma once

#include "core/render/plan/resize.h"

struct version_choice {
    double scale;        /* What it is about to be resized by. */
    bool as_stored;      /* Without conversion to sRGB, where there is a choice. */
    int frame;           /* Of an animated file. */
    struct light light;  /* For a file of floats. */
    bool only_resampled; /* It goes to image_resampled alone, and so may be planar. */
};

/* The decoded picture, still as the file is oriented. *scale is its pixels for each stored one. */
struct node *image_decoded(struct planner *planner, const struct image_facts *facts,
                           struct version_choice choice, double *scale);

/* A vector image, drawn straight into the pixels that these axes of it give. */
struct node *image_drawn(struct planner *planner, const struct image_facts *facts, struct axis across,
                         struct axis down);

struct decoded_version {
    struct node *node; /* NULL if there is none. */
    double scale;
    const void *recipe; /* As struct findings keeps it. */
    size_t recipe_nbytes;
};

/* What image_decoded last added for this file. */
struct decoded_version image_last_decoded(const struct planner *planner, const struct image_facts *facts);

/* `decoded` is from image_decoded. */
struct node *image_resampled(struct planner *planner, const struct image_facts *facts, struct node *decoded,
                             struct resampling how);

/* See opacity_scan_node. */
struct node *image_opacity_scan(struct planner *planner, const struct image_facts *facts, int frame);
