/* The looks: what is done to a layer's picture between its content and its pose. The table is in looks.c. */
#pragma once

#include "core/render/plan/pose.h"

/* Modes that act where the source is clear treat each kind differently. A set of these picks looks. */
enum look_kind {
    LOOK_PIXELS = 1,  /* Moves the content's pixels. */
    LOOK_OUTLINE = 2, /* Cuts the box's shape. */
    LOOK_MASK = 4,
    LOOK_SPREAD = 8,  /* Draws outside the box. */
    LOOK_COLOUR = 16, /* Changes their colours, which must be premultiplied. */
    ALL_LOOKS = 31,
};

bool has_looks(const struct layer *layer, enum look_kind kinds);

/* Takes a plain op and gives one, with those of the layer's looks. It is right wherever the pose needs it. */
struct op op_with_looks(struct planner *planner, const struct pose *pose, struct op op, enum look_kind kinds);

/* All that the layer's looks reach from an area of its content. */
struct rect looks_reach_from(const struct box *box, struct rect area);

/* All of its content from which the layer's looks reach an area. */
struct rect looks_reach_into(const struct box *box, struct rect area);
