/* Hands a graph's blocks to the calling thread and to whichever of the pool's workers are idle. */
#pragma once

#include "core/render/node.h"

/* How many threads the needed nodes can keep busy, of those that the pool has. `pool` may be NULL. */
int schedule_workers(const struct graph *graph, const struct pool *pool);

/* Makes every node that has been given pixels to make, and adds to `stage_seconds`. */
bool schedule_run(struct graph *graph, struct pool *pool, const struct deadline *deadline,
                  double stage_seconds[STAGE_COUNT], struct error *error);
