#include "core/layout/align.h"

double gap_of(const struct item *group, enum axis_name axis, double base)
{
    struct length gap = group->layer->flow.gaps[axis == ACROSS];
    return length_in(gap, isnan(base) ? 0 : base);
}

enum alignment alignment_of(const struct item *item)
{
    enum alignment own = item->layer->align_self;
    return own == ALIGNMENT_AUTO ? item->parent->layer->flow.align : own;
}

static bool has_auto_margin(const struct bounds *bounds)
{
    return bounds->auto_margin[0] || bounds->auto_margin[1];
}

bool is_stretched(const struct item *item, enum axis_name axis, enum alignment alignment)
{
    const struct sizing *sizing = &item->layer->sizing;
    return alignment == ALIGNMENT_STRETCH && !item->sizer->has_ratio &&
           !has_auto_margin(&item->bounds[axis]) &&
           (axis == ACROSS ? sizing->width : sizing->height).unit == UNIT_ABSENT;
}

void size_across(struct item *item, double room, bool stretches)
{
    const struct bounds *across = &item->bounds[ACROSS];
    double available = isnan(room) ? INFINITY : room - margins_of(across);
    item->space.size[ACROSS] =
        clamped(across, stretches && !isnan(room) ? available : preferred_width(item, available));
}

void size_down(struct item *item)
{
    const struct bounds *down = &item->bounds[DOWN];
    item->space.size[DOWN] = clamped(down, preferred_height(item, item->space.size[ACROSS]));
    item->space.definite = !isnan(down->wanted);
}

void align_item(struct item *item, enum axis_name axis, enum alignment alignment, double start, double room)
{
    const struct bounds *bounds = &item->bounds[axis];
    if (is_stretched(item, axis, alignment)) {
        item->space.size[axis] = clamped(bounds, room - margins_of(bounds));
        item->space.definite |= axis == DOWN;
    }
    double spare = room - outer_size(item, axis);
    double before = alignment == ALIGNMENT_CENTER ? spare / 2 : alignment == ALIGNMENT_END ? spare : 0;
    if (has_auto_margin(bounds))
        before = bounds->auto_margin[0] ? MAX(spare, 0) / (1 + bounds->auto_margin[1]) : 0;
    item->position[axis] = start + before + bounds->margin[0];
}

static bool shares_baseline(const struct item *item, enum axis_name axis)
{
    return alignment_of(item) == ALIGNMENT_BASELINE && !has_auto_margin(&item->bounds[axis]);
}

/* In a column, CSS takes a box's left edge for its baseline. */
static double ascent_of(struct item *item, enum axis_name axis)
{
    return item->bounds[axis].margin[0] + (axis == DOWN ? item_baseline(item) : 0);
}

static double line_ascent(struct flow_line line, enum axis_name axis)
{
    double ascent = -INFINITY;
    for (int i = 0; i < line.count; i++)
        if (shares_baseline(line.items[i], axis))
            ascent = fmax(ascent, ascent_of(line.items[i], axis));
    return ascent;
}

double line_thickness(struct flow_line line, enum axis_name axis)
{
    double ascent = line_ascent(line, axis), thickness = 0;
    for (int i = 0; i < line.count; i++) {
        struct item *item = line.items[i];
        double lowered = shares_baseline(item, axis) ? ascent - ascent_of(item, axis) : 0;
        thickness = fmax(thickness, lowered + outer_size(item, axis));
    }
    return thickness;
}

void align_line(struct flow_line line, enum axis_name axis, double start, double room)
{
    double ascent = line_ascent(line, axis);
    for (int i = 0; i < line.count; i++) {
        struct item *item = line.items[i];
        double lowered = shares_baseline(item, axis) ? ascent - ascent_of(item, axis) : 0;
        align_item(item, axis, alignment_of(item), start + lowered, room);
    }
}

double flow_baseline(struct item *group, struct space space)
{
    if (!group->group.flow_count)
        return NAN;
    group->sizer->arrange(group, space);
    struct item *chosen = group->group.flow[0];
    for (int i = 0; group->layer->flow.layout != LAYOUT_COLUMN && i < group->group.first_line_count; i++)
        if (shares_baseline(group->group.flow[i], DOWN))
            chosen = group->group.flow[i];
    return chosen->position[DOWN] + item_baseline(chosen);
}
