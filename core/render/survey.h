/*
 * Looks at the pixels that geometry depends on, for `trim` and `attention`, and adds the answers to a probe.
 * Each look is a small graph of its own. An asset's answers are kept for later requests.
 */
#pragma once

#include "core/render/plan/planner.h"

struct survey {
    struct planner setup; /* Has only what a planner borrows. */
    struct probe *probe;
    bool boxes_only;        /* Leaves out what changes no box. */
    size_t max_kept_nbytes; /* Of decoded pictures, which the render then need not decode again. */
    size_t allowance_nbytes;
    /* Of the first look that needs more than the allowance, at which the survey stopped; else all zero. */
    struct plan_cost pending;
};

/* Goes on from where it stopped, if it is called again. */
bool survey_scene(struct survey *survey);
