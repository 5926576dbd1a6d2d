/* The node that draws a text. */
#pragma once

#include "core/render/plan/op.h"

/* The layer's text, laid out for `box`, at least where it is `visible`. The plan outlives none of them. */
struct op op_of_text(struct planner *planner, const struct layer *layer, const struct text_layout *layout,
                     const struct text_extent *extent, struct rect box, struct rect visible);
