/* How a layer's box is laid on its parent: as it is, turned, in perspective or tiled. */
#pragma once

#include "core/layout/box.h"
#include "core/render/plan/op.h"

/* What layers are drawn in: their parent's box, and the part of the canvas that they can show in. */
struct viewport {
    struct rect box, visible;
};

/* A turned pixel mixes its neighbours, and the edge of what is drawn must stay out of sight. */
enum { SAMPLING_MARGIN = 2 };

struct pose {
    enum { POSE_FLAT, POSE_TURNED, POSE_PERSPECTIVE, POSE_TILED } kind;
    const struct box *box;
    struct rect needed; /* What must be drawn before posing, for the parent's visible part to be right. */
    struct rect clip;   /* The parent's visible part. */
    struct rect
        parent; /* The parent's box before posing; boundless if its edges are not parallel to the layer's. */
    struct homography turn;
    struct point corners[4];
    int period_x, period_y;
};

static const struct rect EVERYWHERE = {-FAR_AWAY, -FAR_AWAY, FAR_AWAY, FAR_AWAY};

bool is_posed(const struct layer *layer);

/* Turns the box about its centre, and puts that on its pivot. */
struct homography turn_of(const struct box *box);

bool pose_of(struct planner *planner, const struct box *box, struct viewport parent, struct pose *pose);

/* Takes a plain op and gives one. Without `feathered` its edge pixels repeat rather than fade. */
struct op op_posed(struct planner *planner, struct op op, const struct pose *pose, bool feathered);
