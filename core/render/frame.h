/* One picture of a scene: its boxes, and the graph that draws them. One thread at a time. */
#pragma once

#include "core/layout/layout.h"
#include "core/render/plan/op.h"

struct frame {
    struct layout layout;
    struct planner planner;
};

/*
 * Lays the scene out and plans its picture, which is given as an op. `setup` is a planner that has only what
 * it borrows. The caller then adds the graph's root. The frame is to be freed whether or not this succeeds.
 */
struct op frame_plan(struct frame *frame, struct planner setup);

/* Once the graph has its root: the most memory that the frame holds while it is drawn. */
size_t frame_finish_plan(struct frame *frame);

/* Runs the graph, once, on the calling thread and any idle workers. Adds to `stage_seconds`. */
bool frame_draw(struct frame *frame, double stage_seconds[STAGE_COUNT], struct error *error);

/* Accepts one that is all zero. */
void frame_free(struct frame *frame);
