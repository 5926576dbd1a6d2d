/* What the passing of time does to a box: its flipbook's cell, and its way between whole pixels. */
#pragma once

#include "core/layout/item.h"

/* The part of `sheet` that the layer's flipbook shows now; all of it without one. */
struct rect flipbook_cell(struct item *item, struct rect sheet);

/*
 * Moves the corner of an item that has its size by the whole pixels that its keyframes ask for, and leaves
 * the rest of the way in the box's `glide`.
 */
struct point travelled_corner(const struct item *item, struct point corner, struct box *box);

/* Once the box has its edges: makes up for their rounding, while the item's size is changing. */
void smooth_resizing(const struct item *item, struct point corner, struct box *box);
