/* Where two moments of one scene may look different, which is all that a frame has to draw. */
#pragma once

#include "core/layout/layout.h"

/* Within the canvas; empty if they look the same. */
struct rect damage_between(const struct layout *before, const struct layout *after);

/* All that a layer can affect before it is posed. It may be boundless. */
struct rect unposed_extent(const struct box *box);
