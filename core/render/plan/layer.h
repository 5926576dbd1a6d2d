/* From a scene's layers to ops. */
#pragma once

#include "core/render/plan/op.h"

/* The background and all the layers, as one plain op over the whole canvas, whose top left is (0, 0). */
struct op op_of_canvas(struct planner *planner, struct layer_list stack);
