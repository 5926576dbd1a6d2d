/* The looks of planner->layer. Each takes a plain op and gives one: the same, if the layer lacks the look. */
#pragma once

#include "core/render/plan/pose.h"

struct op op_flipped(struct planner *planner, struct op op, struct rect box);
struct op op_rounded(struct planner *planner, struct op op, struct rect box);
struct op op_masked(struct planner *planner, struct op op, struct rect box);

/* Blur and shadow. The result is right at least where it is needed. */
struct op op_spread(struct planner *planner, struct op op, const struct pose *pose);

/* All that blur and shadow reach from an area. */
struct rect spread_from(const struct layer *layer, struct rect area);

/* All that blur and shadow reach an area from. */
struct rect spread_into(const struct layer *layer, struct rect area);

/* Where the layer's flip takes an area. */
struct rect flipped_area(const struct layer *layer, struct rect area, struct rect box);
