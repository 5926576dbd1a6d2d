/* One picture of a scene: its boxes, and the graph that draws them. One thread at a time. */
#pragma once

#include "core/animation/moment.h"
#include "core/render/plan/op.h"

/* It must not move once it is laid out. */
struct frame {
    struct moment moment;
    struct planner planner;
    void *storage; /* From when it is drawn until frame_release_pixels. */
    bool is_drawn;
};

/*
 * Overwrites *frame with the scene at a time, which is to be freed whether or not this succeeds. `setup` is a
 * planner that has only what it borrows, short of a scene. The caller then plans the picture.
 */
bool frame_lay_out(struct frame *frame, struct planner setup, const struct timeline *timeline,
                   double seconds);

/* Once the graph has its root: the most memory that the frame holds while it is drawn. */
size_t frame_finish_plan(struct frame *frame);

/* Runs the graph, once, on the calling thread and any idle workers. Adds to `stage_seconds`. */
bool frame_draw(struct frame *frame, double stage_seconds[STAGE_COUNT], struct error *error);

/* Until this, the pictures that the graph's root reads, and its own, can be read. */
void frame_release_pixels(struct frame *frame);

/* Accepts one that is all zero. */
void frame_free(struct frame *frame);
