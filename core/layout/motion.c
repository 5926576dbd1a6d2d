#include "core/layout/motion.h"

/* All cells have one size, even where the grid does not divide the sheet. */
struct rect flipbook_cell(struct item *item, struct rect sheet)
{
    const struct flipbook *book = &item->layer->flipbook;
    if (!book->columns || rect_is_empty(sheet))
        return sheet;
    int width = rect_width(sheet), height = rect_height(sheet), cell = book->start + item->layer->now.cell;
    if (book->columns > width || book->rows > height) {
        item_refuse(item, "frames", "An image of %d by %d pixels cannot have %d columns and %d rows.", width,
                    height, book->columns, book->rows);
        return sheet;
    }
    int column = cell % book->columns, row = cell / book->columns;
    return rect_at(sheet.left + (int)lround((double)width * column / book->columns),
                   sheet.top + (int)lround((double)height * row / book->rows), width / book->columns,
                   height / book->rows);
}

static double parent_side(const struct item *item, enum axis_name axis)
{
    struct rect canvas = item->context->layout->canvas;
    if (!isnan(item->bounds[axis].percent_base))
        return item->bounds[axis].percent_base;
    return item->parent ? content_space(item->parent).size[axis]
                        : (axis == ACROSS ? canvas.right : canvas.bottom) / item->context->scale;
}

/* In the canvas's pixels. A percentage is rounded, so that a layer that rests on one is sharp. */
static double offset_at(const struct item *item, enum axis_name axis, const struct keyframe *keyframe)
{
    double scaled = keyframe->values[0] * item->context->scale;
    return keyframe->percent ? round(scaled * parent_side(item, axis) / 100) : scaled;
}

static double distance_travelled(const struct item *item, enum axis_name axis)
{
    const struct travel *travel = &item->layer->now.travel[axis];
    if (!travel->from)
        return 0;
    double from = offset_at(item, axis, travel->from), to = offset_at(item, axis, travel->to);
    int side = axis == ACROSS ? (int)item->layer->anchor % 3 : (int)item->layer->anchor / 3;
    return (from + (to - from) * travel->progress) * (side == 2 && !item->in_flow ? -1 : 1);
}

/* Pixel art stays on its grid, and a group that is not isolated has no picture to shift. */
static bool lies_between_pixels(const struct layer *layer)
{
    return layer->sizing.filter != FILTER_NEAREST && layer->isolate;
}

/* Less than this changes no pixel, and would only cost a resampling. */
static double unless_negligible(double pixels)
{
    return fabs(pixels) < 1e-3 ? 0 : pixels;
}

struct point travelled_corner(const struct item *item, struct point corner, struct box *box)
{
    double x = distance_travelled(item, ACROSS), y = distance_travelled(item, DOWN);
    if (lies_between_pixels(item->layer))
        box->glide = (struct point){unless_negligible(x - round(x)), unless_negligible(y - round(y))};
    return (struct point){corner.x + round(x) / item->context->scale,
                          corner.y + round(y) / item->context->scale};
}

/* Letters would shimmer if they were stretched, so texts and groups keep to whole pixels. */
void smooth_resizing(const struct item *item, struct point corner, struct box *box)
{
    const struct layer *layer = item->layer;
    if (!layer->now.resizing || (layer->kind != LAYER_IMAGE && layer->kind != LAYER_FILL) ||
        !lies_between_pixels(layer) || layer->tile.present)
        return;
    double scale = item->context->scale, width = item->space.size[ACROSS] * scale,
           height = item->space.size[DOWN] * scale;
    if (width < 1 || height < 1)
        return;
    box->stretch = (struct point){unless_negligible(width - rect_width(box->outer)),
                                  unless_negligible(height - rect_height(box->outer))};
    box->glide.x += unless_negligible(corner.x * scale + width / 2 - box->pivot.x);
    box->glide.y += unless_negligible(corner.y * scale + height / 2 - box->pivot.y);
}
