/* Flipping, turning, perspective and tiling of ops. Each takes a plain op and gives one. */
#pragma once

#include "core/render/plan/op.h"

/* Without `feathered` the op's edge pixels repeat out to the bounds of the result. */
struct op op_transformed(struct planner *planner, struct op op, struct homography forward, bool feathered);

/* The same, but with the layer's `nearest` filter no pixels are mixed. */
struct op op_turned(struct planner *planner, const struct layer *layer, struct op op,
                    struct homography forward, bool feathered);

/* Takes the corners of `box`, clockwise from the top left, to those of a convex quadrilateral. */
struct op op_in_perspective(struct planner *planner, const struct layer *layer, struct op op, struct rect box,
                            const struct point to[4], bool feathered);

/* Repeats the op every so many pixels each way, then maps that pattern, and fills `area` with it. */
struct op op_tiled(struct planner *planner, const struct layer *layer, struct op op, int period_x,
                   int period_y, struct homography forward, struct rect area);
