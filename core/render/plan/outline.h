/* A box's rounded outline, and the border that follows it. */
#pragma once

#include "core/layout/box.h"
#include "core/render/plan/op.h"

struct outline {
    struct rect rect;
    struct point radii[4]; /* Clockwise from the top left. Neighbours do not overlap; 0 is a square corner. */
};

/* The box's outer edge. What is drawn before the layer is flipped needs it `flipped`. */
struct outline outline_of(const struct box *box, bool flipped);

/* The outline that runs inside another, along `rect`. */
struct outline outline_within(const struct outline *outer, struct rect rect);

/* Takes a plain op and gives one, cut to the outline; the same one if that has no rounded corner. */
struct op op_rounded(struct planner *planner, struct op op, const struct outline *outline);

/* Paints all that lies within `outer`'s rectangle but outside `inner`. */
void add_border(struct planner *planner, struct colour colour, struct rect outer, const struct outline *inner,
                struct ops *ops);
