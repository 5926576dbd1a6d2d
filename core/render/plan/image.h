/* A scene's image files: each is read once, however many layers use it, and shared with later requests. */
#pragma once

#include "core/codec/decode.h"
#include "core/render/plan/resize.h"

struct image {
    const struct source *source;
    uint64_t hash; /* Of the file, for the cache. */
    struct image_header header;
    int width, height; /* Upright. */

    /* What has been planned of it so far. */
    bool comes_back;
    struct version *versions;
    struct node *surveyor;
};

/* Reads the header and holds it to the limits. Sources with equal bytes give the same image. */
struct image *image_of(struct planner *planner, const struct source *source);

struct version_choice {
    double scale;   /* What it is about to be resized by. */
    bool as_stored; /* Without conversion to sRGB, where there is a choice. */
};

/* The decoded picture, still as the file is oriented. *scale is its pixels for each stored one. */
struct node *image_decoded(struct planner *planner, struct image *image, struct version_choice choice,
                           double *scale);

/* `decoded` is from image_decoded. */
struct node *image_resampled(struct planner *planner, struct image *image, struct node *decoded,
                             struct resampling how);

/* See surveyor_node. */
struct node *image_surveyor(struct planner *planner, struct image *image);
