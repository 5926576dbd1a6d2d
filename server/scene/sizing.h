/* The keys that an image layer and the output share. */
#pragma once

#include "server/scene/keys.h"

/* The `position` of a struct sizing, and with it the `focus`. */
extern const struct type position_type;
extern const struct name position_names[];

/* struct colour_filters, for a switch_type. */
extern const struct object adjust_object;

#define POSITION_KEY(field) \
    "position", &position_type, field, .names = position_names, \
                                       .help = "What cover keeps, and where contain puts the picture: an " \
                                               "anchor, attention, or [x, y] from 0 to 1."
#define SHARPEN_KEY(field) \
    "sharpen", &number_type, field, .max = 10, .help = "An unsharp mask of sigma 1, after resizing."
#define ADJUST_KEY(field) \
    "adjust", &switch_type, field, .object = &adjust_object, .help = "CSS's filter functions."
