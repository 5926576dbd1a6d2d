/* Layers and their keys. */
#pragma once

#include "server/scene/keys.h"

/* Called once, before any layer is read. */
void layers_start(void);

extern const struct object layer_object;
extern const struct type layers_type; /* struct layer_list */

extern const struct name anchor_names[], fit_names[], filter_names[], alpha_names[];

/* Of a box, in pixels or percent. */
#define SIZE_RANGE .min = 0.001, .max = MAX_COORDINATE
