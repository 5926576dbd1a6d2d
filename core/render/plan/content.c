#include "core/render/plan/content.h"

#include "core/render/plan/text.h"

static bool waits_for_parent(const struct layer *layer, struct length side, int parent_pixels)
{
    bool fills_parent = layer->kind == LAYER_FILL || layer->kind == LAYER_GROUP;
    return !parent_pixels && (side.unit == UNIT_PERCENT || (side.unit == UNIT_ABSENT && fills_parent));
}

static bool set_size(struct planner *planner, struct content *content, double width, double height)
{
    if (!planner_admit_size(planner, "The layer", width, height))
        return false;
    content->width = (int)width;
    content->height = (int)height;
    return true;
}

static bool measure_image(struct planner *planner, int parent_width, int parent_height,
                          struct content *content)
{
    const struct layer *layer = planner->layer;
    const struct image *image = content->image = image_of(planner, layer->image);
    if (!image)
        return false;
    struct crop crop = layer->crop;
    content->crop = (struct rect){crop.x, crop.y, crop.width ? crop.x + crop.width : image->width,
                                  crop.height ? crop.y + crop.height : image->height};
    if (rect_is_empty(content->crop) ||
        !rect_holds(rect_at(0, 0, image->width, image->height), content->crop))
        return planner_refuse(planner, "crop",
                              "The crop must lie within the image, which is %d by %d pixels.", image->width,
                              image->height);
    content->fitting = fit_picture(&layer->sizing, rect_width(content->crop), rect_height(content->crop),
                                   parent_width, parent_height);
    return set_size(planner, content, content->fitting.width, content->fitting.height);
}

static void release_layout(void *layout)
{
    text_layout_free(layout);
}

/* A side of 0 is as long as the text needs. */
static bool measure_text(struct planner *planner, double width, double height, struct content *content)
{
    if (!planner_admit_size(planner, "The layer", width, height))
        return false;
    struct text_layout *layout = text_lay_out(&planner->layer->text, (int)width, (int)height,
                                              planner->deadline, &content->extent, planner->error);
    content->layout = layout;
    return planner_check(planner, layout) && planner_hold(planner, layout, release_layout) &&
           set_size(planner, content, content->extent.width, content->extent.height);
}

bool measure_content(struct planner *planner, int parent_width, int parent_height, struct content *content)
{
    const struct layer *layer = planner->layer;
    *content = (struct content){0};
    if (waits_for_parent(layer, layer->sizing.width, parent_width) ||
        waits_for_parent(layer, layer->sizing.height, parent_height))
        return planner_refuse(
            planner, NULL,
            "The canvas takes its size from the first layer, which here takes its size from "
            "the canvas; give one of them a width and height in pixels.");
    if (layer->kind == LAYER_IMAGE)
        return measure_image(planner, parent_width, parent_height, content);
    double width = side_in(layer->sizing.width, parent_width),
           height = side_in(layer->sizing.height, parent_height);
    if (layer->kind == LAYER_TEXT)
        return measure_text(planner, width, height, content);
    return set_size(planner, content, width > 0 ? width : parent_width, height > 0 ? height : parent_height);
}

struct op op_of_content(struct planner *planner, const struct content *content, struct rect box,
                        struct rect visible, bool raw)
{
    const struct layer *layer = planner->layer;
    if (layer->kind == LAYER_FILL)
        return op_clipped(op_of_fill(planner, &layer->fill, box), visible);
    if (layer->kind == LAYER_TEXT)
        return op_of_text(planner, layer, content->layout, &content->extent, box, visible);

    struct image_use use = {.crop = content->crop,
                            .filter = layer->sizing.filter,
                            .alpha = raw                    ? IMAGE_UNRELATED
                                     : layer->premultiplied ? IMAGE_PREMULTIPLIED
                                                            : IMAGE_STRAIGHT,
                            .as_stored = layer->premultiplied,
                            .linear = planner->scene->canvas.linear};
    use.visible = rect_overlap(fitted_area(&content->fitting, box, &use.over), visible);
    return op_of_image(planner, content->image, use);
}
