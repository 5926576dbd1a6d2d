/* What a layer holds, and the size of the box that it holds it in. */
#pragma once

#include "core/render/plan/box.h"
#include "core/render/plan/upright.h"

struct content {
    int width, height;

    /* Of an image. */
    struct image *image;
    struct rect crop;
    struct fitting fitting;

    /* Of a text. */
    const struct text_layout *layout;
    struct text_extent extent;
};

/* Measures planner->layer. A side of the parent is 0 while the canvas is waiting for this layer's. */
bool measure_content(struct planner *planner, int parent_width, int parent_height, struct content *content);

/*
 * The image, fill or text of planner->layer in its box, at least where it is `visible`. With `raw`, an
 * image's four channels are left as its file has them.
 */
struct op op_of_content(struct planner *planner, const struct content *content, struct rect box,
                        struct rect visible, bool raw);
