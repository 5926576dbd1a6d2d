/* A layer's fill: a colour, a gradient or the checker. */
#pragma once

#include "server/scene/keys.h"

extern const struct object pattern_object, stop_object;
extern const struct type fill_type; /* struct fill */
