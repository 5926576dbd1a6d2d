/* An image as a game uses it: unpacked from its atlas and recoloured before it is resized. */
#pragma once

#include "core/render/plan/upright.h"

struct texture {
    const struct image_facts *facts;
    const struct swaps *palette; /* Or NULL. */
    enum shown_channel channel;
    const struct sprite *sprite; /* Or NULL. */
};

/* As op_of_image; with a sprite, the crop is of that. */
struct op op_of_texture(struct planner *planner, const struct texture *texture, struct image_use use);
