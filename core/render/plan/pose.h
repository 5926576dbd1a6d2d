/* How planner->layer's box is laid on its parent: as it is, turned, in perspective or tiled. */
#pragma once

#include "core/render/plan/op.h"

/* Where layers are placed, and the part of that which shows. */
struct frame {
    struct rect box, visible;
};

/* A turned pixel mixes its neighbours, and the edge of what is drawn must stay out of sight. */
enum { SAMPLING_MARGIN = 2 };

struct pose {
    enum { POSE_FLAT, POSE_TURNED, POSE_PERSPECTIVE, POSE_TILED } kind;
    struct rect box;
    struct rect needed; /* What must be drawn before posing, for the parent's visible part to be right. */
    struct rect clip;   /* The parent's visible part. */
    struct rect
        parent; /* The parent's box before posing; boundless if its edges are not parallel to the layer's. */
    struct homography turn;
    struct point corners[4];
    int period_x, period_y;
};

/* With `sizes_canvas` it is the turned box that meets the anchor, so that the canvas just holds it. */
bool pose_of(struct planner *planner, int width, int height, struct frame parent, bool sizes_canvas,
             struct pose *pose);

/* Takes a plain op and gives one. Without `feathered` its edge pixels repeat rather than fade. */
struct op op_posed(struct planner *planner, struct op op, const struct pose *pose, bool feathered);
