#include "core/layout/tree.h"

#include "core/layout/anchored.h"
#include "core/layout/flex.h"
#include "core/layout/flexible.h"
#include "core/layout/grid.h"
#include "core/layout/picture.h"
#include "core/layout/text.h"

static const struct sizer *sizer_of(const struct layer *layer)
{
    static const struct sizer *const by_kind[] = {[LAYER_IMAGE] = &image_sizer,
                                                  [LAYER_FILL] = &fill_sizer,
                                                  [LAYER_TEXT] = &text_sizer,
                                                  [LAYER_QR] = &qr_sizer};
    static const struct sizer *const by_layout[] = {[LAYOUT_NONE] = &stack_sizer,
                                                    [LAYOUT_ROW] = &flex_sizer,
                                                    [LAYOUT_COLUMN] = &flex_sizer,
                                                    [LAYOUT_GRID] = &grid_sizer};
    return layer->kind == LAYER_GROUP ? by_layout[layer->flow.layout] : by_kind[layer->kind];
}

static bool has_flow(const struct item *group)
{
    return group && group->layer->flow.layout != LAYOUT_NONE;
}

bool is_collapsed(const struct item *item)
{
    const struct layer *layer = item->layer;
    return has_flow(item->parent) && ((layer->kind == LAYER_TEXT && !*layer->text.string) ||
                                      (layer->kind == LAYER_QR && !*layer->qr.string));
}

static bool has_relative_size(const struct text *text)
{
    bool relative = text->style.size_is_relative;
    for (int i = 0; i < text->run_count; i++)
        relative |= text->runs[i].style.size_is_relative;
    return relative;
}

static void gather_flow(struct item *group)
{
    struct layout_context *context = group->context;
    size_t count = group->group.member_count;
    group->group.flow = context_allocate(context, &context->scratch, count * sizeof(struct item *));
    group->group.flexibles = context_allocate(context, &context->scratch, count * sizeof(struct flexible));
    for (size_t i = 0; i < count && !context->failed; i++)
        if (group->group.members[i].in_flow)
            group->group.flow[group->group.flow_count++] = &group->group.members[i];
}

static struct item *members_of(struct layout_context *context, const struct item *parent,
                               struct layer_list list, int *count);

static void begin_item(struct layout_context *context, const struct item *parent, const struct layer *layer,
                       struct item *item)
{
    item->layer = layer;
    item->sizer = sizer_of(layer);
    item->context = context;
    item->parent = parent;
    item->in_flow = has_flow(parent) && !layer->absolute && !is_collapsed(item);
    item->reference_width = NAN;
    item->has_relative_text = layer->kind == LAYER_TEXT && has_relative_size(&layer->text);
    /* As in a browser, a border is whole pixels, rounded down but not away. */
    if (layer->border.width > 0)
        item->border = MAX(floor(layer->border.width * context->scale + 1e-6), 1) / context->scale;
    if (item->sizer->prepare && item_check(item, deadline_check(context->request->deadline, context->error)))
        item->sizer->prepare(item);
    if (layer->kind != LAYER_GROUP)
        return;
    item->group.members = members_of(context, item, layer->group, &item->group.member_count);
    for (int i = 0; i < item->group.member_count; i++)
        item->has_relative_text |= item->group.members[i].has_relative_text;
    if (has_flow(item) && item->group.member_count)
        gather_flow(item);
}

static struct item *members_of(struct layout_context *context, const struct item *parent,
                               struct layer_list list, int *count)
{
    struct item *items =
        list.count ? context_allocate(context, &context->scratch, list.count * sizeof *items) : NULL;
    *count = 0;
    for (int i = 0; items && i < list.count && !context->failed; i++)
        if (list.layers[i].visible)
            begin_item(context, parent, &list.layers[i], &items[(*count)++]);
    return items;
}

struct item *items_of(struct layout_context *context, struct layer_list list, int *count)
{
    return members_of(context, NULL, list, count);
}
