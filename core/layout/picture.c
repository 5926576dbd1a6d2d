#include "core/layout/picture.h"

#include "core/layout/motion.h"

/* Of a QR code that is given no size. */
enum { MODULE_PIXELS = 4 };

/* The side along `axis` that keeps the picture's shape. In a flow, rounding would add up, so it is left for
 * later. */
static double side_for(const struct item *item, enum axis_name axis, double other_side)
{
    double scale = item->context->scale;
    const double *own = item->picture.size;
    if (item->in_flow)
        return own[axis] * other_side / own[!axis];
    return whole_side(own[axis] * (whole_side(other_side * scale) / own[!axis])) / scale;
}

static struct width_range widths(struct item *item, double height)
{
    const struct bounds *down = &item->bounds[DOWN];
    double own_height = item->picture.size[DOWN] + insets_of(down), width = item->picture.size[ACROSS];
    if (isnan(height) && clamped(down, own_height) != own_height)
        height = clamped(down, own_height) - insets_of(down);
    width = isnan(height) ? width : side_for(item, ACROSS, height);
    return (struct width_range){width, width};
}

static double height_of(struct item *item, struct space space)
{
    return side_for(item, DOWN, space.size[ACROSS]);
}

static void prepare_image(struct item *item)
{
    const struct image_facts *facts = probe_facts(item->context->request->probe, item->layer->image);
    struct crop crop = item->layer->crop;
    struct rect area = {crop.x, crop.y, crop.width ? crop.x + crop.width : facts->width,
                        crop.height ? crop.y + crop.height : facts->height};
    if (rect_is_empty(area) || !rect_holds(rect_at(0, 0, facts->width, facts->height), area))
        item_refuse(item, "crop", "The crop must lie within the image, which is %d by %d pixels.",
                    facts->width, facts->height);
    area = flipbook_cell(item, area);
    item->picture.facts = facts;
    item->picture.crop = area;
    item->picture.size[ACROSS] = rect_width(area) * item->layer->zoom;
    item->picture.size[DOWN] = rect_height(area) * item->layer->zoom;
}

/* With `inside`, the box shrinks to the picture. */
static void constrain_image(struct item *item)
{
    if (item->layer->sizing.fit != FIT_INSIDE || layer_is_sliced(item->layer))
        return;
    const double *own = item->picture.size;
    double room[2], output_scale = item->context->scale;
    for (int axis = ACROSS; axis <= DOWN; axis++) {
        const struct bounds *bounds = &item->bounds[axis];
        room[axis] =
            isnan(bounds->wanted) ? NAN : whole_side((bounds->wanted - insets_of(bounds)) * output_scale);
    }
    double scale =
        fit_scale(FIT_INSIDE, own[ACROSS] * output_scale, own[DOWN] * output_scale, room[ACROSS], room[DOWN]);
    for (int axis = ACROSS; axis <= DOWN; axis++)
        if (!isnan(room[ACROSS]) || !isnan(room[DOWN]))
            item->bounds[axis].wanted =
                whole_side(own[axis] * output_scale * scale) / output_scale + insets_of(&item->bounds[axis]);
}

static void slice_image(struct item *item, struct box *box)
{
    int width = rect_width(box->image.crop), height = rect_height(box->image.crop), *slice = box->image.slice;
    /* Halves round towards the top and left, so that two of 50% fit an odd size. */
    for (int side = 0; side < 4; side++)
        slice[side] = (int)floor(length_in(item->layer->slice[side], side % 2 ? width : height) +
                                 (side % 3 ? 0.499 : 0.5));
    if (slice[SIDE_LEFT] + slice[SIDE_RIGHT] > width || slice[SIDE_TOP] + slice[SIDE_BOTTOM] > height)
        item_refuse(item, "slice", "Opposite slices must fit in the image, which is %d by %d pixels.", width,
                    height);
    box->image.over = (struct region){box->content.left, box->content.top, rect_width(box->content),
                                      rect_height(box->content)};
}

static void finish_image(struct item *item, struct box *box)
{
    struct rect crop = item->picture.crop;
    box->image.facts = item->picture.facts;
    box->image.crop = crop;
    box->image.over = fit_picture(&item->layer->sizing, rect_width(crop), rect_height(crop), box->content);
    if (layer_is_sliced(item->layer))
        slice_image(item, box);
}

const struct sizer image_sizer = {.has_ratio = true,
                                  .prepare = prepare_image,
                                  .constrain = constrain_image,
                                  .widths = widths,
                                  .arrange = height_of,
                                  .finish = finish_image};

static void prepare_qr(struct item *item)
{
    struct layout_context *context = item->context;
    item->picture.size[ACROSS] = item->picture.size[DOWN] = 1;
    if (!*item->layer->qr.string)
        return;
    const struct qr_symbol *symbol = qr_encode(&item->layer->qr, &context->layout->arena, context->error);
    if (!item_check(item, symbol))
        return;
    item->picture.symbol = symbol;
    item->picture.size[ACROSS] = item->picture.size[DOWN] = symbol->side * MODULE_PIXELS;
}

static void finish_qr(struct item *item, struct box *box)
{
    const struct qr_symbol *symbol = item->picture.symbol;
    int width = rect_width(box->content), height = rect_height(box->content);
    if (!symbol || rect_is_empty(box->content))
        return;
    int side = MIN(width, height) / symbol->side * symbol->side;
    if (side == 0)
        item_refuse(item, "qr", "This QR code needs at least %d pixels a side, but its box has %d by %d.",
                    symbol->side, width, height);
    box->qr.symbol = symbol;
    box->qr.area =
        rect_at(box->content.left + (width - side) / 2, box->content.top + (height - side) / 2, side, side);
}

const struct sizer qr_sizer = {
    .has_ratio = true, .prepare = prepare_qr, .widths = widths, .arrange = height_of, .finish = finish_qr};
