/* The keys about time, beside a layer's own, which are a topic. */
#pragma once

#include "server/scene/keys.h"

extern const struct object animation_object, keyframe_object;
