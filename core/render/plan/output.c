#include "core/render/plan/output.h"

#include "core/render/plan/box.h"
#include "core/render/plan/content.h"
#include "core/render/plan/layer.h"
#include "core/render/plan/stack.h"

static bool is_resized(const struct sizing *sizing)
{
    return sizing->width.unit != UNIT_ABSENT || sizing->height.unit != UNIT_ABSENT;
}

static bool changes_light(const struct output *output)
{
    return output->bloom.present || output->exposure != 0 || output->tonemap != TONEMAP_CLIP;
}

static bool is_bare_image(const struct layer *layer)
{
    const struct colour *tint = &layer->tint;
    return layer->kind == LAYER_IMAGE && layer->visible && !is_resized(&layer->sizing) &&
           layer->x.value == 0 && layer->y.value == 0 && !layer->flip && layer->radius.value == 0 &&
           !layer->mask.image && layer->blur == 0 && !layer->shadow.present && layer->rotate == 0 &&
           !layer->corners.present && !layer->tile.present && layer->blend.mode == BLEND_NORMAL &&
           layer->opacity == 1 && layer->occlusion == 1 && layer->intensity == 1 &&
           tint->r * tint->g * tint->b * tint->a == 1;
}

/* Resizing a lone image is the same as resizing the output, but can shrink in the decoder and be cached. */
static bool can_resize_the_image(const struct scene *scene)
{
    const struct sizing *sizing = &scene->output.sizing;
    return is_resized(sizing) && sizing->width.unit != UNIT_PERCENT && sizing->height.unit != UNIT_PERCENT &&
           !changes_light(&scene->output) && !scene->canvas.width && !scene->canvas.height &&
           scene->canvas.background.a == 0 && scene->stack.count == 1 && is_bare_image(scene->stack.layers);
}

static struct op op_with_bloom(struct planner *planner, struct op op, const struct bloom *bloom)
{
    op = op_flattened(planner, op);
    struct op bright =
        op_adjusted(planner, op, (struct adjustment){ADJUST_THRESHOLD, (float)bloom->threshold, 0});
    struct op glow =
        op_blurred(planner, bright, (struct blur){.sigma = bloom->blur, .box = op.area}, op.area);
    /* Without alpha, a normal layer is added light. */
    float gain = (float)bloom->intensity;
    glow.blending = (struct blending){.gain = {gain, gain, gain, 0}};
    return op_of_pair(planner, op, glow);
}

static struct op op_developed(struct planner *planner, struct op op, const struct output *output)
{
    bool encoded = !planner->scene->canvas.linear;
    if (encoded)
        op = op_adjusted(planner, op, (struct adjustment){.kind = ADJUST_TO_LINEAR});
    if (output->bloom.present)
        op = op_with_bloom(planner, op, &output->bloom);
    op = op_adjusted(planner, op,
                     (struct adjustment){ADJUST_TONE, (float)exp2(output->exposure), output->tonemap});
    return encoded ? op_adjusted(planner, op, (struct adjustment){.kind = ADJUST_TO_SRGB}) : op;
}

static struct op op_fitted(struct planner *planner, struct op op, const struct sizing *sizing)
{
    int width = rect_width(op.area), height = rect_height(op.area);
    if (planner->failed)
        return op;
    struct fitting fitting = fit_picture(sizing, width, height, width, height);
    if (!planner_admit_size(planner, "The output", fitting.width, fitting.height))
        return op;
    struct rect box = rect_at(0, 0, (int)fitting.width, (int)fitting.height);
    struct region over;
    struct rect area = fitted_area(&fitting, box, &over);
    /* Clipped first, or light past white would ring. */
    op = op_adjusted(planner, op, (struct adjustment){ADJUST_TONE, 1, TONEMAP_CLIP});
    return op_padded(planner, op_resized(planner, op, over, area, sizing->filter), box);
}

static struct op op_on_matte(struct planner *planner, struct op op, struct colour matte)
{
    if (op.opaque)
        return op;
    return op_of_pair(planner, op,
                      op_blending_by(op_of_colour(planner, matte, op.area), BLEND_DESTINATION_OVER));
}

static struct op op_of_resized_image(struct planner *planner)
{
    /* Measured as it stands first, so that a fault of its own is not blamed on the output. */
    planner->layer = planner->scene->stack.layers;
    measure_content(planner, 0, 0, &(struct content){0});
    struct layer resized = *planner->layer;
    planner->layer = NULL;
    resized.sizing = planner->scene->output.sizing;
    resized.pointer = "/output";
    return op_of_canvas(planner, (struct layer_list){&resized, 1});
}

static struct op op_of_resized_canvas(struct planner *planner)
{
    const struct scene *scene = planner->scene;
    const struct output *output = &scene->output;
    if (can_resize_the_image(scene))
        return op_of_resized_image(planner);
    struct op op = op_of_canvas(planner, scene->stack);
    if (changes_light(output))
        op = op_developed(planner, op, output);
    return is_resized(&output->sizing) ? op_fitted(planner, op, &output->sizing) : op;
}

struct op op_of_output(struct planner *planner)
{
    const struct output *output = &planner->scene->output;
    struct op op = op_of_resized_canvas(planner);
    if (output->has_matte)
        op = op_on_matte(planner, op, output->matte);
    if (!output->automatic_format && !format_has(output->file.format, FORMAT_HAS_ALPHA))
        op = op_on_matte(planner, op, (struct colour){1, 1, 1, 1});
    return op;
}
