/* Layers. Their keys are in the tables of topic.h. */
#pragma once

#include "server/scene/keys.h"

/* Called before any layer is read. */
void layers_start(void);

extern struct object layer_object;    /* Filled by layers_start. */
extern const struct type layers_type; /* struct layer_list */
