/* The canvas's size, which may come from its first layer. */
#pragma once

#include "core/layout/item.h"

/* Whether the first visible layer gives the canvas a side. */
static inline bool canvas_follows_layer(const struct canvas *canvas)
{
    return !canvas->width || !canvas->height;
}

/* In scaled pixels. `first` may be NULL; if the canvas follows it, it is left with its size. */
struct rect measure_canvas(struct layout_context *context, struct item *first);

/* The least whole size, in scaled pixels, that holds a sized item once it is turned. */
struct point turned_size(const struct item *item);
