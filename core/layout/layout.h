/*
 * From a scene and the facts of its images to a tree of boxes. It touches no pixel and depends on nothing
 * else, so any thread may lay out, and any number may read a finished layout.
 */
#pragma once

#include "core/layout/box.h"
#include "core/runtime/arena.h"

struct layout {
    struct rect canvas; /* From (0, 0). */
    struct box_list stack;
    int box_count; /* Through all groups. */

    struct arena arena;
    struct held_text *texts;
};

/* All of it is borrowed: the scene and the probe until the layout is freed, the rest for the call. */
struct layout_request {
    const struct scene *scene;
    const struct probe *probe;
    const struct render_limits *limits;
    const struct deadline *deadline;
};

/* Overwrites *layout, which is to be freed whether or not this succeeds. */
bool lay_out(const struct layout_request *request, struct layout *layout, struct error *error);

/* Accepts one that is all zero, and leaves it so. */
void layout_free(struct layout *layout);
