/* Walks the items from the top down, and rounds each into its box. */
#include "core/layout/layout.h"

#include "core/layout/anchored.h"
#include "core/layout/canvas.h"
#include "core/layout/motion.h"
#include "core/layout/text.h"
#include "core/layout/tree.h"

/* The nudge keeps rounding error from deciding for an edge that falls just between two pixels. */
static int snapped(double pixels)
{
    return (int)CLAMP(floor(pixels + 0.5 + 1e-7), -FAR_AWAY / 2.0, FAR_AWAY / 2.0);
}

/* Edges are rounded rather than sizes, so boxes that touch leave no seam. A hairline gets the pixel it is in.
 */
static void snap_edges(double start, double length, int *low, int *high)
{
    static const double NO_LENGTH = 1e-4;
    *low = snapped(start);
    *high = snapped(start + length);
    if (*low == *high && length > NO_LENGTH) {
        *low = snapped(start + length / 2 - 0.5);
        *high = *low + 1;
    }
}

static struct rect snapped_rect(struct point corner, struct space space, double scale)
{
    struct rect rect;
    snap_edges(corner.x * scale, space.size[ACROSS] * scale, &rect.left, &rect.right);
    snap_edges(corner.y * scale, space.size[DOWN] * scale, &rect.top, &rect.bottom);
    return rect;
}

static struct point centre_of(struct rect rect)
{
    return (struct point){(rect.left + rect.right) / 2.0, (rect.top + rect.bottom) / 2.0};
}

/* A box on its side is rounded as it lies then. Rounding it before as well would put it a pixel off. */
static struct point pivot_of(const struct item *item, struct point corner, struct rect outer)
{
    if (fabs(fmod(item->layer->rotate, 180)) != 90)
        return centre_of(outer);
    double scale = item->context->scale;
    int width = rect_height(outer), height = rect_width(outer);
    return centre_of(rect_at(snapped((corner.x + item->space.size[ACROSS] / 2) * scale - width / 2.0),
                             snapped((corner.y + item->space.size[DOWN] / 2) * scale - height / 2.0), width,
                             height));
}

/* The corner of a box of this unscaled size, which is anchored in a parent of whole scaled pixels. */
static struct point anchored_corner(const struct item *item, double width, double height, struct rect parent)
{
    double scale = item->context->scale;
    return (struct point){
        parent.left / scale + anchored_position(item, ACROSS, width, rect_width(parent) / scale),
        parent.top / scale + anchored_position(item, DOWN, height, rect_height(parent) / scale)};
}

static void place_members(struct item *group, struct point content_corner, struct box *box);

static void place(struct item *item, struct point corner, struct box *box)
{
    struct layout_context *context = item->context;
    double scale = context->scale;
    if (context->failed ||
        !item_check(item, limits_admit_size(context->request->limits, "The layer",
                                            round(item->space.size[ACROSS] * scale),
                                            round(item->space.size[DOWN] * scale), context->error)))
        return;
    corner = travelled_corner(item, corner, box);
    struct point content_corner = {corner.x + item->bounds[ACROSS].inset[0],
                                   corner.y + item->bounds[DOWN].inset[0]};
    box->outer = snapped_rect(corner, item->space, scale);
    box->inner = rect_grown(box->outer, -(int)lround(item->border * scale));
    box->content = snapped_rect(content_corner, content_space(item), scale);
    box->pivot = pivot_of(item, corner, box->outer);
    smooth_resizing(item, corner, box);
    if (item->sizer->finish)
        item->sizer->finish(item, box);
    if (item->layer->kind == LAYER_GROUP)
        place_members(item, content_corner, box);
}

static void place_anchored(struct item *item, struct rect parent, struct box *box)
{
    double scale = item->context->scale;
    size_anchored(item, rect_width(parent) / scale, rect_height(parent) / scale);
    place(item, anchored_corner(item, item->space.size[ACROSS], item->space.size[DOWN], parent), box);
}

/* It is the turned box that meets the anchor, so that the canvas just holds it. */
static void place_canvas_sizer(struct item *item, struct rect canvas, struct box *box)
{
    double scale = item->context->scale;
    place(item, anchored_corner(item, item->space.size[ACROSS], item->space.size[DOWN], canvas), box);
    if (item->layer->rotate == 0)
        return;
    struct point size = turned_size(item),
                 corner = travelled_corner(
                     item, anchored_corner(item, size.x / scale, size.y / scale, canvas), box);
    box->pivot =
        centre_of(rect_at(snapped(corner.x * scale), snapped(corner.y * scale), (int)size.x, (int)size.y));
}

static double shifted_position(const struct item *item, enum axis_name axis, struct space parent)
{
    double base = item->bounds[axis].percent_base;
    return item->position[axis] + length_in(axis == ACROSS ? item->layer->x : item->layer->y,
                                            isnan(base) ? parent.size[axis] : base);
}

static struct box *boxes_for(struct layout_context *context, const struct item *items, int count)
{
    struct box *boxes =
        count ? context_allocate(context, &context->layout->arena, count * sizeof *boxes) : NULL;
    for (int i = 0; boxes && i < count; i++) {
        boxes[i].layer = items[i].layer;
        boxes[i].index = context->layout->box_count++;
        boxes[i].scale = context->scale;
    }
    return boxes;
}

static void place_members(struct item *group, struct point content_corner, struct box *box)
{
    struct space space = content_space(group);
    struct box *boxes = boxes_for(group->context, group->group.members, group->group.member_count);
    bool has_flow = group->layer->flow.layout != LAYOUT_NONE;
    if (has_flow && boxes)
        group->sizer->arrange(group, space);
    for (int i = 0; boxes && i < group->group.member_count && !group->context->failed; i++) {
        struct item *item = &group->group.members[i];
        if (item->in_flow)
            place(item,
                  (struct point){content_corner.x + shifted_position(item, ACROSS, space),
                                 content_corner.y + shifted_position(item, DOWN, space)},
                  &boxes[i]);
        else if (is_collapsed(item))
            boxes[i].outer = rect_at(box->content.left, box->content.top, 0, 0);
        else /* As in CSS, a layer that is taken out of a flow is placed over the padding too. */
            place_anchored(item, has_flow ? box->inner : box->content, &boxes[i]);
    }
    box->group = (struct box_list){boxes, group->group.member_count};
}

bool lay_out(const struct layout_request *request, struct layout *layout, struct error *error)
{
    *layout = (struct layout){0};
    struct layout_context context = {
        .request = request, .layout = layout, .scale = request->scene->output.scale, .error = error};
    int count;
    struct item *items = items_of(&context, request->scene->stack, &count);
    struct box *boxes = boxes_for(&context, items, count);
    if (!context.failed)
        layout->canvas = measure_canvas(&context, count ? items : NULL);
    for (int i = 0; boxes && i < count && !context.failed; i++) {
        if (i == 0 && canvas_follows_layer(&request->scene->canvas))
            place_canvas_sizer(&items[i], layout->canvas, &boxes[i]);
        else
            place_anchored(&items[i], layout->canvas, &boxes[i]);
    }
    layout->stack = (struct box_list){boxes, count};
    arena_free(&context.scratch);
    return !context.failed;
}

void layout_free(struct layout *layout)
{
    held_texts_free(layout->texts);
    arena_free(&layout->arena);
    *layout = (struct layout){0};
}
