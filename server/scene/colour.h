/* Colours, as CSS writes them or as arrays. */
#pragma once

#include "server/scene/keys.h"

extern const struct type colour_type; /* struct colour */

/* Each value is 0xRRGGBB. */
extern const struct name colour_names[];

/* One of CSS's functions, such as "rgb(0 128 255 / 50%)". */
bool parse_colour_function(const char *text, struct colour *colour);
