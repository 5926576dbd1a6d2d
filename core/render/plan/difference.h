/* The picture of a scene that compares two layers. */
#pragma once

#include "core/layout/layout.h"
#include "core/render/plan/op.h"

/*
 * Opaque grey, over an area that holds both layers: the largest difference between their premultiplied
 * channels, and at least one code wherever there is any. Running it fills the graph's changed_pixels.
 */
struct op op_of_difference(struct planner *planner, const struct layout *layout);
