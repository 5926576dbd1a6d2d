/* Chooses what is drawn once for all frames, and plans it. */
#pragma once

#include "core/layout/layout.h"
#include "core/render/plan/held.h"

/*
 * `layout` is that of any moment, and lives as long as the planner. Returns an entry for each of its boxes,
 * which the planner owns; NULL on failure.
 */
const struct held_box *plan_common_parts(struct planner *planner, const struct layout *layout);

/* After every frame has been planned once: gives the graph a root that keeps all that they read. */
bool keep_held_pictures(struct planner *planner);
