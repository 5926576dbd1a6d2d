/* What the frames of an animation have in common, and so is planned and drawn once for them all. */
#pragma once

#include "core/render/plan/op.h"

/* Of one box. Its ops refer to pictures of the common graph. */
struct held_box {
    /* It belongs to a run of layers that never change. The first of them has the ops of all. */
    bool is_in_run;
    struct ops run;

    /* Or its picture with all its looks, which frames only pose and blend; empty if there is none. */
    struct op picture;
    struct rect outer; /* Where the box lay for that. */
};

/* A frame of an animated file that has been played already. */
struct played_frame {
    const struct image_facts *facts;
    int index;
    struct picture picture;
};

struct held {
    /*
     * Plans the common graph. Frames add their still images' decoders to it when they are first planned, one
     * after another; planned again, they only find those, and so may run side by side.
     */
    struct planner *common;
    const struct held_box *boxes; /* By a box's index. The lowest run also has the canvas's background. */
    const struct played_frame *played;
    int played_count;
};
