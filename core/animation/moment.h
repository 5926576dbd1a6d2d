/* A scene at one time, and its boxes. Any thread may make a moment, and any number may read it. */
#pragma once

#include "core/animation/timeline.h"
#include "core/layout/layout.h"

struct moment {
    struct scene scene; /* Its layers have the values of that time, and their `now`. */
    struct layout layout;
    struct arena arena; /* Holds the layers that differ from the timeline's. */
};

/* All of it is borrowed: the timeline until the moment is freed, the rest for the call. */
struct moment_request {
    const struct timeline *timeline;
    const struct render_limits *limits;
    const struct deadline *deadline;
};

/*
 * Where the canvas takes its size from a layer that keyframes resize or turn, gives the timeline's scene the
 * size of that layer at its largest and unturned. It is called once, before any moment is made.
 */
bool fix_canvas(struct timeline *timeline, const struct render_limits *limits,
                const struct deadline *deadline, struct error *error);

/* Overwrites *moment, which must not move, and is to be freed whether or not this succeeds. */
bool moment_at(const struct moment_request *request, double seconds, struct moment *moment,
               struct error *error);

/* Accepts one that is all zero. */
void moment_free(struct moment *moment);
