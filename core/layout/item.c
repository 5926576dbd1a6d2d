#include "core/layout/item.h"

#include <stdarg.h>

bool item_check(struct item *item, bool succeeded)
{
    struct layout_context *context = item->context;
    if (!succeeded && !context->failed)
        fail_at(context->error, item->layer->pointer, item->layer->name);
    context->failed |= !succeeded;
    return !context->failed;
}

bool item_refuse(struct item *item, const char *key, const char *format, ...)
{
    if (item->context->failed)
        return false;
    va_list arguments;
    va_start(arguments, format);
    fail_in_layer(item->context->error, item->layer, key, format, arguments);
    va_end(arguments);
    return item_check(item, false);
}

void *context_allocate(struct layout_context *context, struct arena *arena, size_t nbytes)
{
    void *memory = context->failed ? NULL : arena_allocate(arena, nbytes);
    if (!memory && !context->failed)
        fail_memory(context->error);
    context->failed |= !memory;
    return memory;
}

static double length_or(struct length length, double base, double otherwise)
{
    if (length.unit == UNIT_PIXELS)
        return length.value;
    return length.unit == UNIT_PERCENT && !isnan(base) ? length_in(length, base) : otherwise;
}

/* As in CSS, percentages of padding and margin are of the width on every side. */
static struct bounds bounds_of(const struct item *item, enum axis_name axis, double base, double base_width)
{
    static const enum side ends[2][2] = {{SIDE_LEFT, SIDE_RIGHT}, {SIDE_TOP, SIDE_BOTTOM}};
    const struct layer *layer = item->layer;
    struct bounds bounds = {
        .wanted = length_or(axis == ACROSS ? layer->sizing.width : layer->sizing.height, base, NAN),
        .least = length_or(layer->min_size[axis], base, 0),
        .most = length_or(layer->max_size[axis], base, INFINITY),
        .percent_base = base};
    for (int end = 0; end < 2; end++) {
        struct length margin = layer->margin[ends[axis][end]];
        bounds.inset[end] = item->border + length_or(layer->padding[ends[axis][end]], base_width, 0);
        bounds.margin[end] = length_or(margin, base_width, 0);
        bounds.auto_margin[end] = margin.unit == UNIT_AUTO;
    }
    bounds.least = MAX(bounds.least, insets_of(&bounds));
    return bounds;
}

void item_resolve(struct item *item, double base_width, double base_height)
{
    if (isnan(item->reference_width))
        item->reference_width =
            isnan(base_width) && item->parent ? item->parent->reference_width : base_width;
    item->bounds[ACROSS] = bounds_of(item, ACROSS, base_width, base_width);
    item->bounds[DOWN] = bounds_of(item, DOWN, base_height, base_width);
    if (item->sizer->constrain)
        item->sizer->constrain(item);
}

struct space content_space(const struct item *item)
{
    struct space space = item->space;
    for (int axis = ACROSS; axis <= DOWN; axis++)
        space.size[axis] = MAX(space.size[axis] - insets_of(&item->bounds[axis]), 0);
    return space;
}

static bool same_length(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

typedef void question(struct item *item, struct space space, double values[2]);

static const struct answer *recall(const struct answer *answer, struct space space)
{
    while (answer && !(same_length(answer->asked.size[ACROSS], space.size[ACROSS]) &&
                       same_length(answer->asked.size[DOWN], space.size[DOWN]) &&
                       answer->asked.definite == space.definite))
        answer = answer->next;
    return answer;
}

/* Pictures are quick to measure, and their answers depend on their bounds, so those are not remembered. */
static struct answer ask(struct item *item, struct answer **answers, question *answer_to, struct space space)
{
    struct layout_context *context = item->context;
    struct answer answer = {.asked = space, .next = *answers};
    if (item->layer->kind != LAYER_TEXT && item->layer->kind != LAYER_GROUP) {
        answer_to(item, space, answer.values);
        return answer;
    }
    const struct answer *known = recall(*answers, space);
    if (known)
        return *known;
    struct answer *kept = context_allocate(context, &context->scratch, sizeof *kept);
    if (!kept || !item_check(item, deadline_check(context->request->deadline, context->error)))
        return answer;
    answer_to(item, space, answer.values);
    *answers = kept;
    return *kept = answer;
}

/*
 * A wrapping column's width follows from its height, and it tries its layers at heights of their own. So in a
 * nest of them the heights multiply with the depth. Past a few, an item is measured at the nearest that it
 * knows.
 */
static double height_to_measure_at(const struct item *item, double height)
{
    enum { MOST_HEIGHTS = 6 };
    int count = 0;
    double nearest = INFINITY;
    for (const struct answer *answer = item->widths; answer; answer = answer->next, count++)
        if (fabs(answer->asked.size[DOWN] - height) < fabs(nearest - height))
            nearest = answer->asked.size[DOWN];
    return count < MOST_HEIGHTS || isinf(nearest) ? height : nearest;
}

static void find_widths(struct item *item, struct space space, double values[2])
{
    struct width_range range = item->sizer->widths(item, space.size[DOWN]);
    values[0] = range.least;
    values[1] = range.most;
}

static void find_height(struct item *item, struct space space, double values[2])
{
    values[0] = item->sizer->arrange(item, space);
}

static void find_baseline(struct item *item, struct space space, double values[2])
{
    values[0] = item->sizer->baseline ? item->sizer->baseline(item, space) : NAN;
}

static struct width_range preferred_widths(struct item *item)
{
    const struct bounds *across = &item->bounds[ACROSS], *down = &item->bounds[DOWN];
    if (!isnan(across->wanted))
        return (struct width_range){across->wanted, across->wanted};
    double height =
        isnan(down->wanted) ? NAN : height_to_measure_at(item, clamped(down, down->wanted) - insets_of(down));
    struct answer content =
        ask(item, &item->widths, find_widths, (struct space){{NAN, height}, !isnan(height)});
    return (struct width_range){content.values[0] + insets_of(across), content.values[1] + insets_of(across)};
}

double preferred_width(struct item *item, double available)
{
    struct width_range range = preferred_widths(item);
    return MIN(range.most, MAX(range.least, available));
}

double preferred_height(struct item *item, double width)
{
    const struct bounds *down = &item->bounds[DOWN];
    if (!isnan(down->wanted))
        return down->wanted;
    struct space space = {{MAX(width - insets_of(&item->bounds[ACROSS]), 0), NAN}, false};
    return ask(item, &item->heights, find_height, space).values[0] + insets_of(down);
}

struct width_range width_contribution(struct item *item)
{
    const struct layer *layer = item->layer;
    const struct bounds *across = &item->bounds[ACROSS];
    struct width_range range = preferred_widths(item);
    /* A picture that follows its parent's width can be as narrow as the parent has to be. */
    if (item->sizer->has_ratio &&
        (layer->sizing.width.unit == UNIT_PERCENT || layer->max_size[ACROSS].unit == UNIT_PERCENT))
        range.least = 0;
    return (struct width_range){clamped(across, range.least) + margins_of(across),
                                clamped(across, range.most) + margins_of(across)};
}

double item_baseline(struct item *item)
{
    double baseline = ask(item, &item->baselines, find_baseline, content_space(item)).values[0];
    return isnan(baseline) ? item->space.size[DOWN] : item->bounds[DOWN].inset[0] + baseline;
}
