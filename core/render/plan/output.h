/* From a scene's boxes to its finished picture: the canvas, then bloom, exposure, tone map, resizing and
 * matte. */
#pragma once

#include "core/layout/layout.h"
#include "core/render/plan/op.h"

/*
 * A plain op over the output, in the canvas's blending space. `window` is the whole canvas, or for an output
 * that keeps places any part of it, and then the op's area.
 */
struct op op_of_output(struct planner *planner, const struct layout *layout, struct rect window);

/* Whether each of its pixels comes from the same pixel of the canvas, and no other. */
bool output_keeps_places(const struct output *output);

bool output_changes_light(const struct output *output);
