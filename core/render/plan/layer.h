/* From a tree of boxes to ops. */
#pragma once

#include "core/layout/layout.h"
#include "core/render/plan/op.h"

/* The background and all the layers, as one plain op over the whole canvas. */
struct op op_of_canvas(struct planner *planner, const struct layout *layout);

/* Whether the layer is its content alone, laid normally on what is beneath. */
bool is_drawn_plainly(const struct layer *layer);
