/* The node that resamples a picture, and the resizing and blurring of ops with it. */
#pragma once

#include "core/filter/resample.h"
#include "core/render/plan/op.h"

/*
 * Stretches the source's pixels from `low` up to `high` over `length` from `start`, and gives the result's
 * pixels from `first` up to `end`.
 */
struct axis axis_stretching(int low, int high, double start, double length, int first, int end,
                            enum filter filter);

/* Whether the axis just picks whole pixels. */
bool axis_is_identity(const struct axis *axis);

struct node *resample_node(struct planner *planner, struct node *from, struct resampling how);

/* The part within `visible` of the op's area stretched over a region. */
struct op op_resized(struct planner *planner, struct op op, struct region over, struct rect visible,
                     enum filter filter);

/* How far a blur reaches. */
int blur_spread(double sigma);

enum edges { EDGE_LEFT = 1, EDGE_TOP = 2, EDGE_RIGHT = 4, EDGE_BOTTOM = 8, ALL_EDGES = 15 };

struct blur {
    double sigma;
    /* A wide blur is sampled on a grid from this corner, so that its pixels do not depend on what is visible.
     */
    struct rect box;
    enum edges
        extended;    /* Past these the op's edge pixels repeat, so the result neither fades nor spreads. */
    bool alpha_only; /* Gives the op's silhouette in white. */
};

/* The part within `visible` of the blurred op. */
struct op op_blurred(struct planner *planner, struct op op, struct blur blur, struct rect visible);
