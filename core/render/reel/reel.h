/*
 * The plan of an animation. Each frame is planned once to learn its cost and then forgotten, and again when
 * it is drawn, so that memory does not grow with their number.
 */
#pragma once

#include "core/codec/frames/recorder.h"
#include "core/render/frame.h"
#include "core/render/reel/files.h"

/* One frame that differs from the one before. */
struct shot {
    double seconds;
    struct rect window; /* The part of the canvas to draw. */
};

/* It must not move once it is planned. */
struct reel {
    const struct timeline *timeline;
    struct planner setup; /* What each frame's planner starts as. */
    struct shot *shots;
    int shot_count;
    int workers; /* The most frames that are at work at once. */

    struct frame common; /* The first moment, and the graph of all that frames share. */
    const struct held_box *held_boxes;
    struct playing_files files;
    struct recording recording;
    struct plan_cost cost;
    double frames_seconds;  /* The part of the cost that a second pass would take again. */
    double writing_seconds; /* The part of that which is for compressing, if no frame outgrows its window. */
    struct arena arena;
};

/* `setup` is as for frame_lay_out. Overwrites *reel, which is to be freed whether or not this succeeds. */
bool reel_plan(struct reel *reel, struct planner setup, const struct timeline *timeline);

/* What frames are planned with. `copies` has each file's frame at the time of the shot. */
struct held reel_held(struct reel *reel, const struct played_frame *copies);

/* Gives a frame that is laid out the graph whose root is its window's PIXELS_RGBA8, and returns that op. */
struct op plan_shot(struct frame *frame, const struct held *held, struct rect window);

/* Accepts one that is all zero. */
void reel_free(struct reel *reel);
