/* The node that draws ops into a picture. */
#pragma once

#include "core/render/plan/op.h"

/* A picture of the op's area, which is not empty. */
struct node *stack_node(struct planner *planner, struct op op, enum pixel_format format,
                        struct packing packing);

/* A plain picture without a warp that draws the same: the op itself, or else a float picture made of it. */
struct op op_flattened(struct planner *planner, struct op op);

/* Whether drawing the ops within an area, again and again, is much dearer than drawing them flattened. */
bool flattening_pays(struct ops ops, struct rect area);
