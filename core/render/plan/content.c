#include "core/render/plan/content.h"

#include "core/render/plan/outline.h"
#include "core/render/plan/picture.h"
#include "core/render/plan/qr.h"
#include "core/render/plan/text.h"

static struct op op_of_scaled_fill(struct planner *planner, struct fill fill, double scale, struct rect rect,
                                   struct rect visible)
{
    fill.square = (int)whole_side(fill.square * scale);
    return rect_is_empty(rect) ? (struct op){0} : op_clipped(op_of_fill(planner, &fill, rect), visible);
}

struct op op_of_content(struct planner *planner, const struct box *box, struct rect visible, bool raw)
{
    const struct layer *layer = box->layer;
    if (layer->kind == LAYER_IMAGE)
        return op_of_picture(planner, box, visible, raw);
    if (layer->kind == LAYER_FILL)
        return op_of_scaled_fill(planner, layer->fill, box->scale, box->content, visible);
    if (layer->kind == LAYER_QR)
        return op_of_qr(planner, box, visible);
    return box->text.layout
               ? op_of_text(planner, layer, box->text.layout, &box->text.extent, box->content, visible)
               : (struct op){0};
}

bool is_decorated(const struct layer *layer)
{
    return layer->background.present || layer->border.width > 0;
}

static void add_own_border(struct planner *planner, const struct box *box, const struct outline *outline,
                           struct ops *ops)
{
    struct outline inner = outline_within(outline, box->inner);
    if (box->layer->border.width > 0)
        add_border(planner, box->layer->border.colour, box->outer, &inner, ops);
}

static void add_within(struct planner *planner, struct ops content, const struct outline *outline,
                       struct ops *ops)
{
    struct op coverage =
        op_rounded(planner, op_of_colour(planner, (struct colour){1, 1, 1, 1}, outline->rect), outline);
    ops_append_faded(planner, ops, content, coverage, 1);
}

static void add_all(struct planner *planner, struct ops content, struct rect visible, struct ops *ops)
{
    for (int i = 0; i < content.count; i++)
        ops_append(planner, ops, op_clipped(content.items[i], visible));
}

struct ops ops_decorated(struct planner *planner, const struct box *box, struct ops content,
                         struct rect visible)
{
    const struct layer *layer = box->layer;
    struct outline outline = outline_of(box, true);
    /* As in CSS, a group is cut at its border, a picture at its padding, and a text is not. */
    struct rect edge = layer->kind == LAYER_GROUP ? box->inner : box->content;
    bool clips = layer_clips(layer),
         cut = clips && layer->kind != LAYER_TEXT && !rect_holds(edge, box->outer);
    /* A border that hides the content's corners is laid over them, since two soft edges that meet leave a
     * seam. */
    bool border_hides = cut && layer->border.colour.a == 1 && rect_holds(edge, box->inner);

    struct ops ops = {0}, result = {0};
    if (layer->background.present)
        ops_append(planner, &ops,
                   op_of_scaled_fill(planner, layer->background.fill, box->scale, box->outer, visible));
    if (!border_hides)
        add_own_border(planner, box, &outline, &ops);
    if (!clips)
        ops = ops_of(planner, op_rounded(planner, op_of_group(ops), &outline));
    if (cut && !border_hides) {
        struct outline inner = outline_within(&outline, edge);
        add_within(planner, content, &inner, &ops);
    } else {
        add_all(planner, content, visible, &ops);
    }
    if (border_hides)
        add_own_border(planner, box, &outline, &ops);
    add_all(planner, ops, visible, &result);
    return result;
}
