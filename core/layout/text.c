#include "core/layout/text.h"

struct held_text {
    struct text_layout *layout;
    struct text_extent extent;
    struct held_text *next;
};

void held_texts_free(struct held_text *texts)
{
    for (; texts; texts = texts->next)
        text_layout_free(texts->layout);
}

/* A side of 0 is as long as the text needs. */
static struct held_text lay_out_in(struct item *item, double width, double height)
{
    struct layout_context *context = item->context;
    if (context->failed || !item_check(item, limits_admit_size(context->request->limits, "The layer", width,
                                                               height, context->error)))
        return (struct held_text){0};
    struct held_text *held = context_allocate(context, &context->layout->arena, sizeof *held);
    if (!held)
        return (struct held_text){0};
    held->next = context->layout->texts;
    context->layout->texts = held;
    held->layout = text_lay_out(&item->layer->text, (int)whole_side(width), (int)whole_side(height),
                                context->request->deadline, &held->extent, context->error);
    item_check(item, held->layout);
    return *held;
}

static struct width_range widths(struct item *item, double height)
{
    return (struct width_range){0, lay_out_in(item, 0, isnan(height) ? 0 : height).extent.width};
}

static double given_side(const struct item *item, enum axis_name axis, struct space space)
{
    return isnan(item->bounds[axis].wanted) && !item->in_flow ? 0 : space.size[axis];
}

static double height_of(struct item *item, struct space space)
{
    return lay_out_in(item, given_side(item, ACROSS, space), 0).extent.height;
}

static struct held_text laid_out(struct item *item)
{
    struct space space = content_space(item);
    if (space.size[ACROSS] == 0 || space.size[DOWN] == 0)
        return (struct held_text){0};
    return lay_out_in(item, given_side(item, ACROSS, space), given_side(item, DOWN, space));
}

struct rect text_ink(struct item *item)
{
    return laid_out(item).extent.ink;
}

static void finish(struct item *item, struct box *box)
{
    struct held_text held = laid_out(item);
    box->text.layout = held.layout;
    box->text.extent = held.extent;
}

const struct sizer text_sizer = {.widths = widths, .arrange = height_of, .finish = finish};
