/* From a list of layers to the tree of their items. */
#pragma once

#include "core/layout/item.h"

/* An item for each visible layer, in the context's scratch. On failure *count may be short. */
struct item *items_of(struct layout_context *context, struct layer_list list, int *count);

/* An empty text or QR code in a row, column or grid: it takes no room, and nothing of it is drawn. */
bool is_collapsed(const struct item *item);
