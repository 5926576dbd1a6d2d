#include "core/layout/picture.h"

#include "core/filter/attention.h"
#include "core/layout/motion.h"
#include "core/probe/findings.h"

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

/* A crop has at least one pixel. */
static void crop_axis(struct length start, struct length size, int *low, int *high)
{
    double whole = *high - *low, from = *low + length_in(start, whole);
    *low = (int)lround(MIN(from, 2 * MAX_COORDINATE));
    if (size.unit != UNIT_ABSENT)
        *high = MAX((int)lround(MIN(from + length_in(size, whole), 2 * MAX_COORDINATE)), *low + 1);
}

static struct rect cropped(struct item *item, struct rect whole)
{
    const struct crop *crop = &item->layer->crop;
    struct rect area = whole;
    crop_axis(crop->x, crop->width, &area.left, &area.right);
    crop_axis(crop->y, crop->height, &area.top, &area.bottom);
    if (!rect_is_empty(area) && rect_holds(whole, area))
        return area;
    item_refuse(item, "crop", "The crop must lie within the %simage, which is %d by %d pixels.",
                item->layer->trim.present ? "trimmed " : "", rect_width(whole), rect_height(whole));
    return whole;
}

static bool may_enlarge(const struct layer *layer)
{
    return layer->sizing.enlarge || layer_is_sliced(layer);
}

static void prepare_image(struct item *item)
{
    const struct layer *layer = item->layer;
    const struct image_facts *facts = probe_facts(item->context->request->probe, layer->image);
    const struct rect *trimmed = is_trimmed(layer) ? finding_of(facts, trim_question(layer)) : NULL;
    struct rect area =
        cropped(item, trimmed ? *trimmed : whole_picture(facts, source_sprite(layer->image, layer->now.cel)));
    double zoom = may_enlarge(layer) ? layer->zoom : fmin(layer->zoom, 1 / item->context->scale);
    area = flipbook_cell(item, area);
    item->picture.facts = facts;
    item->picture.crop = area;
    item->picture.size[ACROSS] = rect_width(area) * zoom;
    item->picture.size[DOWN] = rect_height(area) * zoom;
}

static void forbid_enlarging(struct item *item)
{
    double scale = item->context->scale;
    struct bounds *across = &item->bounds[ACROSS], *down = &item->bounds[DOWN];
    struct point wanted = {(across->wanted - insets_of(across)) * scale,
                           (down->wanted - insets_of(down)) * scale};
    struct point own = {rect_width(item->picture.crop), rect_height(item->picture.crop)};
    struct point box = box_without_enlarging(item->layer->sizing.fit, own, wanted);
    across->wanted = box.x / scale + insets_of(across);
    down->wanted = box.y / scale + insets_of(down);
}

/* With `inside`, the box shrinks to the picture. */
static void constrain_image(struct item *item)
{
    if (!may_enlarge(item->layer))
        forbid_enlarging(item);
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

static void attend(const struct item *item, struct box *box)
{
    struct rect crop = box->image.crop;
    const struct interest *interest = finding_of(box->image.facts, attention_question(item->layer, crop));
    if (!interest)
        return;
    struct sizing sizing = item->layer->sizing;
    sizing.position = POSITION_FOCUS;
    sizing.focus[ACROSS] = best_centre(&interest->columns, rect_width(box->content) / box->image.over.width);
    sizing.focus[DOWN] = best_centre(&interest->rows, rect_height(box->content) / box->image.over.height);
    box->image.over = fit_picture(&sizing, rect_width(crop), rect_height(crop), box->content);
}

static void finish_image(struct item *item, struct box *box)
{
    struct rect crop = item->picture.crop;
    box->image.facts = item->picture.facts;
    box->image.crop = crop;
    box->image.over = fit_picture(&item->layer->sizing, rect_width(crop), rect_height(crop), box->content);
    if (layer_is_sliced(item->layer))
        slice_image(item, box);
    else if (seeks_attention(item->layer) && !rect_is_empty(box->content))
        attend(item, box);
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
    /* A scene that is right at its own size can be drawn small, though its code cannot be read then. */
    struct space own = content_space(item);
    if (side == 0 && item->context->scale < 1 && MIN(own.size[ACROSS], own.size[DOWN]) >= symbol->side)
        side = MIN(width, height);
    if (side == 0)
        item_refuse(item, "qr", "This QR code needs at least %d pixels a side, but its box has %d by %d.",
                    symbol->side, width, height);
    box->qr.symbol = symbol;
    box->qr.area =
        rect_at(box->content.left + (width - side) / 2, box->content.top + (height - side) / 2, side, side);
}

const struct sizer qr_sizer = {
    .has_ratio = true, .prepare = prepare_qr, .widths = widths, .arrange = height_of, .finish = finish_qr};
