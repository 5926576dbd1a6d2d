/* Aligning items across a flex line, or in a grid's cells. */
#pragma once

#include "core/layout/item.h"

/* Neighbours in a group's flow. */
struct flow_line {
    struct item *const *items;
    int count;
};

/* Between the group's items along this axis. A percentage is of `base`, or 0 if that is NAN. */
double gap_of(const struct item *group, enum axis_name axis, double base);

/* The item's own, or its group's. */
enum alignment alignment_of(const struct item *item);

bool is_stretched(const struct item *item, enum axis_name axis, enum alignment alignment);

/* Gives a resolved item its width in this much room, which is NAN if unbounded. */
void size_across(struct item *item, double room, bool stretches);

/* Gives an item that has its width the height that it prefers. */
void size_down(struct item *item);

/* Positions an item that has its size in `room` from `start`, and stretches it if it asks for that. */
void align_item(struct item *item, enum axis_name axis, enum alignment alignment, double start, double room);

/* What the line's items need along the axis, side by side and aligned. */
double line_thickness(struct flow_line line, enum axis_name axis);

/* align_item for each, with shared baselines. */
void align_line(struct flow_line line, enum axis_name axis, double start, double room);

/* A sizer's `baseline` for any group with a flow: that of its first line. */
double flow_baseline(struct item *group, struct space space);
