/* How long a scene lasts, and when it changes. A timeline never changes, and any thread may read it. */
#pragma once

#include "core/probe/probe.h"

struct timeline {
    /* It may have been given the canvas's size, so that no keyframe changes that. See moment.h. */
    struct scene scene;
    const struct probe *probe;
    double duration; /* 0 if nothing moves. */
    int loop;        /* Times played; 0 is for ever. */
};

/* Borrows the probe, and all that the scene points to. */
struct timeline timeline_of(const struct scene *scene, const struct probe *probe);

/* Whether a visible layer, or any layer within it, changes with time. */
bool layer_moves(const struct layer *layer, const struct probe *probe);

/* The time of the still that the output asks for: with a frame rate, that of the frame then shown. */
double timeline_still_time(const struct timeline *timeline);

/*
 * The time of the frame after the one at `seconds`; INFINITY after the last. No frame, the last included, is
 * left less than `shortest_seconds`, unless the whole animation is.
 */
double timeline_next_frame(const struct timeline *timeline, double seconds, double shortest_seconds);
