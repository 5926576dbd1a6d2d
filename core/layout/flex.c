#include "core/layout/flex.h"

#include "core/layout/align.h"
#include "core/layout/flexible.h"

/* Sums of fractions that should just fit a line must not spill out of it. */
static const double FIT_TOLERANCE = 1.0 / 128;

/* A group in the space that it is being arranged in. */
struct flexbox {
    struct item *group;
    struct space space;
    enum axis_name main, cross;
    bool wraps;
    double main_gap, cross_gap;
};

static struct flexbox flexbox_of(struct item *group, struct space space)
{
    enum axis_name main = group->layer->flow.layout == LAYOUT_ROW ? ACROSS : DOWN;
    enum axis_name cross = main == ACROSS ? DOWN : ACROSS;
    double bases[] = {space.size[ACROSS], space.definite ? space.size[DOWN] : NAN};
    for (int i = 0; i < group->group.flow_count; i++) {
        struct item *item = group->group.flow[i];
        item_resolve(item, bases[ACROSS], bases[DOWN]);
        /* An item that will be stretched to a known height is measured at that height. */
        if (main == ACROSS && !group->layer->flow.wrap && is_stretched(item, DOWN, alignment_of(item)))
            item->bounds[DOWN].wanted = bases[DOWN] - margins_of(&item->bounds[DOWN]);
    }
    return (struct flexbox){group,
                            space,
                            main,
                            cross,
                            group->layer->flow.wrap,
                            gap_of(group, main, bases[main]),
                            gap_of(group, cross, bases[cross])};
}

/* Sizes an item across a column as if it had these bounds on its height, which its width may follow. */
static void size_across_column(const struct flexbox *flexbox, struct item *item, struct bounds down)
{
    struct bounds own = item->bounds[DOWN];
    item->bounds[DOWN] = down;
    size_across(item, flexbox->space.size[ACROSS],
                !flexbox->wraps && is_stretched(item, ACROSS, alignment_of(item)));
    item->bounds[DOWN] = own;
}

/* The item's width comes first, since its height depends on that. A picture's least and most apply only
 * later. */
static double base_height(const struct flexbox *flexbox, struct item *item)
{
    struct bounds down = item->bounds[DOWN];
    if (item->sizer->has_ratio) {
        down.least = insets_of(&down);
        down.most = INFINITY;
    }
    size_across_column(flexbox, item, down);
    return preferred_height(item, item->space.size[ACROSS]);
}

/* Text in percent follows the width that its group grows to, so that width cannot start from the text's. */
static double base_width(struct item *item)
{
    bool starts_empty = item->has_relative_text && item->layer->kind == LAYER_GROUP &&
                        item->layer->grow > 0 && isnan(item->bounds[ACROSS].wanted) && !item->widths;
    return starts_empty ? 0 : preferred_width(item, INFINITY);
}

static struct flexible flexible_of(const struct flexbox *flexbox, struct item *item)
{
    const struct bounds *bounds = &item->bounds[flexbox->main];
    double base = flexbox->main == ACROSS ? base_width(item) : base_height(flexbox, item);
    base = MAX(base, insets_of(bounds));
    item->space.size[flexbox->main] = clamped(bounds, base);
    return (struct flexible){.base = base,
                             .inset = insets_of(bounds),
                             .least = bounds->least,
                             .most = bounds->most,
                             .grow = item->layer->grow,
                             .shrink = layer_shrink(item->layer)};
}

/* The items from `first` that fit on a line, and in *length what they take. */
static struct flow_line line_from(const struct flexbox *flexbox, int first, double *length)
{
    const struct item *group = flexbox->group;
    double limit = flexbox->space.size[flexbox->main];
    if (isnan(limit))
        limit = clamped(&group->bounds[DOWN], INFINITY) - insets_of(&group->bounds[DOWN]);
    struct flow_line line = {group->group.flow + first, 1};
    *length = outer_size(line.items[0], flexbox->main);
    for (; first + line.count < group->group.flow_count; line.count++) {
        double longer = *length + flexbox->main_gap + outer_size(line.items[line.count], flexbox->main);
        if (flexbox->wraps && longer > limit + FIT_TOLERANCE)
            break;
        *length = longer;
    }
    return line;
}

static bool width_follows_height(const struct item *item)
{
    const struct flow *flow = &item->layer->flow;
    return item->sizer->has_ratio || (flow->layout == LAYOUT_COLUMN && flow->wrap);
}

static void set_main_size(const struct flexbox *flexbox, struct item *item, const struct flexible *flexible)
{
    item->space.size[flexbox->main] = flexible->size;
    if (flexbox->main == ACROSS) {
        size_down(item);
        return;
    }
    struct bounds down = item->bounds[DOWN];
    item->space.definite = flexbox->space.definite || !isnan(down.wanted);
    down.wanted = flexible->size;
    if (width_follows_height(item) && fabs(flexible->size - flexible->base) > FIT_TOLERANCE)
        size_across_column(flexbox, item, down);
}

static void flex_line(const struct flexbox *flexbox, struct flow_line line, struct flexible *flexibles,
                      double length)
{
    length -= flexbox->main_gap * (line.count - 1);
    for (int i = 0; i < line.count; i++)
        length -= margins_of(&line.items[i]->bounds[flexbox->main]);
    flexibles_resolve(flexibles, line.count, length);
    for (int i = 0; i < line.count; i++)
        set_main_size(flexbox, line.items[i], &flexibles[i]);
}

/* The room before the first item, and in *between what is added to each gap. */
static double distribute(enum justification justify, double spare, int count, double *between)
{
    double room = MAX(spare, 0);
    *between = 0;
    switch (justify) {
    case JUSTIFY_CENTER:
        return spare / 2;
    case JUSTIFY_END:
        return spare;
    case JUSTIFY_SPACE_BETWEEN:
        *between = room / MAX(count - 1, 1);
        return 0;
    case JUSTIFY_SPACE_AROUND:
        *between = room / count;
        return *between / 2;
    case JUSTIFY_SPACE_EVENLY:
        return *between = room / (count + 1);
    default:
        return 0;
    }
}

static void justify_line(const struct flexbox *flexbox, struct flow_line line, double length)
{
    enum axis_name main = flexbox->main;
    double spare = length - flexbox->main_gap * (line.count - 1), between;
    int auto_margins = 0;
    for (int i = 0; i < line.count; i++) {
        spare -= outer_size(line.items[i], main);
        auto_margins +=
            line.items[i]->bounds[main].auto_margin[0] + line.items[i]->bounds[main].auto_margin[1];
    }
    double auto_margin = auto_margins && spare > 0 ? spare / auto_margins : 0;
    double at =
        distribute(flexbox->group->layer->flow.justify, auto_margin > 0 ? 0 : spare, line.count, &between);
    for (int i = 0; i < line.count; i++) {
        const struct bounds *bounds = &line.items[i]->bounds[main];
        at += bounds->auto_margin[0] * auto_margin;
        line.items[i]->position[main] = at + bounds->margin[0];
        at += outer_size(line.items[i], main) + bounds->auto_margin[1] * auto_margin + flexbox->main_gap +
              between;
    }
}

/* As in Chromium, when one item makes a line wider than its column, the others may use that room too. */
static void widen_to_line(struct flow_line line, double width)
{
    for (int i = 0; i < line.count; i++)
        if (!width_follows_height(line.items[i]))
            size_across(line.items[i], width, false);
}

/* Returns what the lines need, before any flexing, along `measured`. */
static double arrange_lines(const struct flexbox *flexbox, enum axis_name measured)
{
    struct item *group = flexbox->group;
    for (int i = 0; i < group->group.flow_count; i++)
        group->group.flexibles[i] = flexible_of(flexbox, group->group.flow[i]);

    double longest = 0, at = 0, own_length = flexbox->space.size[flexbox->main];
    double own_thickness = flexbox->wraps ? NAN : flexbox->space.size[flexbox->cross];
    for (int first = 0; first < group->group.flow_count;) {
        double length;
        struct flow_line line = line_from(flexbox, first, &length);
        longest = MAX(longest, length);
        length = isnan(own_length) ? length : own_length;
        flex_line(flexbox, line, group->group.flexibles + first, length);
        justify_line(flexbox, line, length);

        double thickness = isnan(own_thickness) ? line_thickness(line, flexbox->cross) : own_thickness;
        if (flexbox->main == DOWN && thickness > flexbox->space.size[ACROSS])
            widen_to_line(line, thickness);
        at += first ? flexbox->cross_gap : 0;
        align_line(line, flexbox->cross, at, thickness);
        at += thickness;
        group->group.first_line_count = first ? group->group.first_line_count : line.count;
        first += line.count;
    }
    return measured == flexbox->main ? longest : at;
}

static double arrange(struct item *group, struct space space)
{
    struct flexbox flexbox = flexbox_of(group, space);
    return arrange_lines(&flexbox, DOWN);
}

static struct width_range widths(struct item *group, double height)
{
    struct flexbox flexbox = flexbox_of(group, (struct space){{NAN, height}, !isnan(height)});
    struct width_range widest = {0}, total = {0};
    for (int i = 0; i < group->group.flow_count; i++) {
        struct width_range own = width_contribution(group->group.flow[i]);
        double gap = i ? flexbox.main_gap : 0;
        widest = (struct width_range){MAX(widest.least, own.least), MAX(widest.most, own.most)};
        total = (struct width_range){total.least + gap + own.least, total.most + gap + own.most};
    }
    if (flexbox.main == DOWN)
        return (struct width_range){widest.least,
                                    flexbox.wraps ? arrange_lines(&flexbox, ACROSS) : widest.most};
    double least = MAX(flexbox.wraps ? widest.least : total.least, 0);
    return (struct width_range){least, MAX(total.most, least)};
}

const struct sizer flex_sizer = {.widths = widths, .arrange = arrange, .baseline = flow_baseline};
