/* The roots of the survey's graphs. Each reads an op, and has written its answer once it is finished. */
#pragma once

#include "core/filter/attention.h"
#include "core/render/plan/op.h"

/*
 * Asks what is left without the clear border, or if there is none without that of the first pixel's colour;
 * all of it if nothing would be.
 */
struct trim_request {
    int threshold;
    bool glows; /* Colour without alpha is not clear. */
    struct rect *answer;
};

/* Takes stored values, from (0, 0). */
struct node *trimming_node(struct planner *planner, struct op op, struct trim_request request);

/* Over all the frames of an animated file. One that has an orientation is left whole. */
struct node *frames_trimming_node(struct planner *planner, const struct image_facts *facts,
                                  struct trim_request request);

/* Takes sRGB, from (0, 0) and no larger than ATTENTION_SIDE. */
struct node *attention_node(struct planner *planner, struct op op, struct interest *answer);
