#pragma once

#include "server/scene/keys.h"

/* One of CSS's easing functions, to a struct easing. */
extern const struct type easing_type;
