/* From a scene's boxes to its finished picture: the canvas, then bloom, exposure, tone map, resizing and
 * matte. */
#pragma once

#include "core/layout/layout.h"
#include "core/render/plan/op.h"

/* A plain op over the whole output, in the canvas's blending space. */
struct op op_of_output(struct planner *planner, const struct layout *layout);

bool output_changes_light(const struct output *output);
