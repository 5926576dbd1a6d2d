#include "core/layout/text.h"

struct held_text {
    struct shaped_text *shaped;
    struct text_metrics unwrapped;
    struct text_layout *layout; /* NULL until it has its box. */
    struct text_extent extent;
    struct held_text *next;
};

void held_texts_free(struct held_text *texts)
{
    for (; texts; texts = texts->next) {
        text_layout_free(texts->layout);
        shaped_text_free(texts->shaped);
    }
}

/* Shaping waits for the first measurement, since a size in percent needs the parent's width. NULL on failure.
 */
static struct held_text *shaped(struct item *item)
{
    struct layout_context *context = item->context;
    const struct text *text = &item->layer->text;
    if (item->text || context->failed)
        return context->failed ? NULL : item->text;
    if (isnan(item->reference_width) && item->has_relative_text)
        item_refuse(item, "size", "A size in percent needs a canvas or a group with a width in pixels.");
    struct held_text *held = context_allocate(context, &context->layout->arena, sizeof *held);
    if (!held)
        return NULL;
    held->next = context->layout->texts;
    context->layout->texts = held;
    held->shaped =
        text_shape(text, item->reference_width, item->in_flow, context->request->deadline, context->error);
    if (!item_check(item, held->shaped))
        return NULL;
    held->unwrapped = text_measure(held->shaped, INFINITY);
    return item->text = held;
}

static struct text_metrics metrics_at(struct item *item, double width)
{
    const struct held_text *held = shaped(item);
    if (!held)
        return (struct text_metrics){0};
    return width >= held->unwrapped.width ? held->unwrapped : text_measure(held->shaped, width);
}

/* A text that is anchored takes whole pixels, so that it lies the same way from every anchor. */
static double side_taken(const struct item *item, double length)
{
    return item->in_flow ? length : MAX(ceil(length - 1e-6), 1);
}

/* A word is broken where it must be, so a text can be as narrow as it is asked to. */
static struct width_range widths(struct item *item, double height)
{
    struct text_metrics metrics = metrics_at(item, INFINITY);
    if (item->text && height < metrics.height)
        metrics = text_measure_within(item->text->shaped, INFINITY, height);
    return (struct width_range){0, side_taken(item, metrics.width)};
}

/* A side that is just what the text asked for sets no bound, whatever rounding has done to it since. */
static double bound_of(const struct item *item, enum axis_name axis, double length, double needed)
{
    bool given = !item->in_flow && !isnan(item->bounds[axis].wanted);
    return !given && fabs(length - side_taken(item, needed)) < 1e-6 ? INFINITY : length;
}

static double wrapping_width(struct item *item, struct space space)
{
    return bound_of(item, ACROSS, space.size[ACROSS], metrics_at(item, INFINITY).width);
}

static double height_of(struct item *item, struct space space)
{
    return side_taken(item, metrics_at(item, wrapping_width(item, space)).height);
}

static double baseline_of(struct item *item, struct space space)
{
    struct text_metrics metrics = metrics_at(item, wrapping_width(item, space));
    return metrics.baseline + MAX(space.size[DOWN] - metrics.height, 0) * item->layer->text.valign / 2;
}

static const struct held_text *laid_out(struct item *item)
{
    struct layout_context *context = item->context;
    struct held_text *held = shaped(item);
    if (!held || held->layout)
        return held;
    struct space space = content_space(item);
    double width = wrapping_width(item, space);
    double height = bound_of(item, DOWN, space.size[DOWN], metrics_at(item, width).height);
    held->layout = text_lay_out(held->shaped, width, height, context->scale, context->request->deadline,
                                &held->extent, context->error);
    return item_check(item, held->layout) ? held : NULL;
}

struct rect text_ink(struct item *item)
{
    struct space space = content_space(item);
    const struct held_text *held = space.size[ACROSS] > 0 && space.size[DOWN] > 0 ? laid_out(item) : NULL;
    return held ? held->extent.ink : (struct rect){0};
}

static void finish(struct item *item, struct box *box)
{
    const struct held_text *held = rect_is_empty(box->content) ? NULL : laid_out(item);
    if (!held)
        return;
    box->text.layout = held->layout;
    box->text.extent = held->extent;
}

const struct sizer text_sizer = {
    .widths = widths, .arrange = height_of, .baseline = baseline_of, .finish = finish};
