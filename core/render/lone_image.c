#include "core/render/lone_image.h"

#include "core/render/plan/layer.h"
#include "core/render/plan/output.h"

static bool all_zero(const struct length *lengths, int count)
{
    for (int i = 0; i < count; i++)
        if (lengths[i].value != 0)
            return false;
    return true;
}

/* Whether the canvas that it gives its size to is just the picture. */
static bool has_own_box(const struct layer *layer)
{
    return !sizing_resizes(&layer->sizing) && layer->zoom == 1 && layer->sizing.enlarge &&
           layer->image->cel_count <= 1 && layer->x.value == 0 && layer->y.value == 0 &&
           all_zero(layer->padding, 4) && all_zero(layer->margin, 4) && all_zero(layer->min_size, 2) &&
           layer->max_size[0].unit == UNIT_ABSENT && layer->max_size[1].unit == UNIT_ABSENT;
}

bool resize_lone_image(const struct scene *scene, struct lone_image *result)
{
    const struct sizing *sizing = &scene->output.sizing;
    const struct layer *layer = scene->stack.layers;
    if ((!sizing_resizes(sizing) && sizing->enlarge) || sizing->width.unit == UNIT_PERCENT ||
        sizing->height.unit == UNIT_PERCENT || output_changes_light(&scene->output) || scene->canvas.width ||
        scene->canvas.height || scene->canvas.background.a > 0 || scene->stack.count != 1 ||
        layer->kind != LAYER_IMAGE || !layer->visible || layer->tracks || layer_is_sliced(layer) ||
        !has_own_box(layer) || !is_drawn_plainly(layer))
        return false;
    *result = (struct lone_image){*scene, *layer};
    result->layer.sizing = *sizing;
    result->layer.filter_is_stated = true;
    result->scene.stack.layers = &result->layer;
    result->scene.output.sizing = default_scene.output.sizing;
    return true;
}
