/* What a layer's keyframes make of it. Times are on the layer's own clock. */
#pragma once

#include "core/scene.h"

/* Gives the layer the values that its keyframes have at that time. */
void keyframes_apply(struct layer *layer, double seconds);

/* Gives it the greatest width and height of its keyframes, and no turn if it has keyframes for that. */
void keyframes_apply_largest(struct layer *layer);

/* The time of the last keyframe; 0 without any. */
double keyframes_end(const struct layer *layer);

/*
 * The first time after `seconds` at which a value jumps or begins to change; INFINITY if there is none. Sets
 * *flowing if one is changing smoothly already.
 */
double keyframes_next_change(const struct layer *layer, double seconds, bool *flowing);

static inline bool has_track(const struct layer *layer, enum property property)
{
    return layer->tracks && layer->tracks[property].count > 0;
}

/* Whether keyframes or cels may change the size of the layer, or of any within it. */
bool may_resize(const struct layer *layer);
