/* Sharpening and colour filters, for a layer or the output. Each takes a plain op and gives one. */
#pragma once

#include "core/filter/sharpen.h"
#include "core/render/plan/op.h"

/* Past the op's area its edge pixels repeat. */
struct op op_sharpened(struct planner *planner, struct op op, double amount);

struct op op_filtered(struct planner *planner, struct op op, const struct colour_filters *filters);
