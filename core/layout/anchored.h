/* Layers that no row, column or grid places: each is sized alone, and set by its anchor and offsets. */
#pragma once

#include "core/layout/item.h"

/* Whether, without a width or height of its own, the layer takes its parent's. */
bool fills_parent(const struct layer *layer);

/* Resolves and sizes the item. A side of the parent is NAN while it waits for this item's. */
void size_anchored(struct item *item, double parent_width, double parent_height);

/* Where the item's anchor, offset and margins put a box of this size, from the parent's start. */
double anchored_position(const struct item *item, enum axis_name axis, double size, double parent_size);

/* For a group without `layout` in a flow. Like the canvas, it takes the size of its first layer. */
extern const struct sizer stack_sizer;

/* For a fill, which has no size of its own. */
extern const struct sizer fill_sizer;
