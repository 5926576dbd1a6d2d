#include "core/layout/anchored.h"

bool fills_parent(const struct layer *layer)
{
    return layer->kind == LAYER_FILL || (layer->kind == LAYER_GROUP && layer->flow.layout == LAYOUT_NONE);
}

void size_anchored(struct item *item, double parent_width, double parent_height)
{
    item_resolve(item, parent_width, parent_height);
    const struct bounds *across = &item->bounds[ACROSS], *down = &item->bounds[DOWN];
    double room[] = {parent_width - margins_of(across), parent_height - margins_of(down)};
    bool fills = fills_parent(item->layer);
    bool fills_across = fills && isnan(across->wanted) && !isnan(parent_width);
    bool fills_down = fills && isnan(down->wanted) && !isnan(parent_height);
    /* A group stays within its parent if it can. A text wraps only at a width of its own. */
    double available = item->layer->kind == LAYER_GROUP && !isnan(parent_width) ? room[ACROSS] : INFINITY;

    double width = clamped(across, fills_across ? room[ACROSS] : preferred_width(item, available));
    double height = clamped(down, fills_down ? room[DOWN] : preferred_height(item, width));
    item->space = (struct space){{width, height}, !isnan(down->wanted)};
}

double anchored_position(const struct item *item, enum axis_name axis, double size, double parent_size)
{
    const struct layer *layer = item->layer;
    const struct bounds *bounds = &item->bounds[axis];
    /* 0, 1 or 2 for the start, middle or end. */
    int side = axis == ACROSS ? (int)layer->anchor % 3 : (int)layer->anchor / 3;
    double offset = length_in(axis == ACROSS ? layer->x : layer->y, parent_size);
    return bounds->margin[0] + (parent_size - margins_of(bounds) - size) * side / 2 +
           (side == 2 ? -offset : offset);
}

static struct width_range stack_widths(struct item *group, double height)
{
    if (!group->group.member_count)
        return (struct width_range){0};
    item_resolve(group->group.members, NAN, height);
    return width_contribution(group->group.members);
}

static double stack_height(struct item *group, struct space space)
{
    if (!group->group.member_count)
        return 0;
    size_anchored(group->group.members, space.size[ACROSS], NAN);
    return fmax(outer_size(group->group.members, DOWN), 0);
}

const struct sizer stack_sizer = {.widths = stack_widths, .arrange = stack_height};

static struct width_range no_widths(struct item *item, double height)
{
    (void)item, (void)height;
    return (struct width_range){0};
}

static double no_height(struct item *item, struct space space)
{
    (void)item, (void)space;
    return 0;
}

const struct sizer fill_sizer = {.widths = no_widths, .arrange = no_height};
