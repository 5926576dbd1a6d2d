#include "core/render/plan/output.h"

#include "core/render/plan/difference.h"
#include "core/render/plan/finish.h"
#include "core/render/plan/layer.h"
#include "core/render/plan/resize.h"
#include "core/render/plan/stack.h"

bool output_changes_light(const struct output *output)
{
    return output->bloom.present || output->exposure != 0 || output->tonemap != TONEMAP_CLIP;
}

bool output_keeps_places(const struct output *output)
{
    return !output->bloom.present && !sizing_resizes(&output->sizing) && output->finish.sharpen == 0;
}

static struct op op_with_bloom(struct planner *planner, struct op op, const struct bloom *bloom)
{
    op = op_flattened(planner, op);
    struct op bright =
        op_adjusted(planner, op, (struct adjustment){ADJUST_THRESHOLD, .amount = (float)bloom->threshold});
    struct op glow = op_blurred(
        planner, bright, (struct blur){.sigma = bloom->blur * planner->scene->output.scale, .box = op.area},
        op.area);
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
    op = op_adjusted(
        planner, op,
        (struct adjustment){ADJUST_TONE, (float)exp2(output->exposure), .tonemap = output->tonemap});
    return encoded ? op_adjusted(planner, op, (struct adjustment){.kind = ADJUST_TO_SRGB}) : op;
}

/* NAN if it is not given. */
static double output_side(struct length length, int canvas_side, double scale)
{
    if (length.unit == UNIT_ABSENT)
        return NAN;
    return whole_side(length.unit == UNIT_PIXELS ? length.value * scale : length_in(length, canvas_side));
}

static struct op op_fitted(struct planner *planner, struct op op, const struct output *output)
{
    const struct sizing *sizing = &output->sizing;
    int width = rect_width(op.area), height = rect_height(op.area);
    if (sizing->position == POSITION_ATTENTION)
        planner_refuse(planner, NULL, NULL,
                       "The output's \"position\" can be \"attention\" only for one plain image; give it to "
                       "the image's layer, with the size.");
    if (planner->failed)
        return op;
    struct point size = {output_side(sizing->width, width, output->scale),
                         output_side(sizing->height, height, output->scale)};
    if (!sizing->enlarge)
        size = box_without_enlarging(sizing->fit, (struct point){width, height}, size);
    if (isnan(size.x) || isnan(size.y) || sizing->fit == FIT_INSIDE) {
        double scale = fit_scale(sizing->fit, width, height, size.x, size.y);
        size = (struct point){whole_side(width * scale), whole_side(height * scale)};
    }
    if (!planner_admit_size(planner, "The output", size.x, size.y))
        return op;
    struct rect box = rect_at(0, 0, (int)size.x, (int)size.y);
    struct region over = fit_picture(sizing, width, height, box);
    struct rect area = fitted_area(over, box);
    /* Clipped first, or light past white would ring. */
    op = op_adjusted(planner, op, (struct adjustment){ADJUST_TONE, 1, .tonemap = TONEMAP_CLIP});
    return op_padded(planner, op_resized(planner, op, over, area, sizing->filter), box);
}

static struct op op_on_matte(struct planner *planner, struct op op, struct colour matte)
{
    if (op.opaque)
        return op;
    return op_of_pair(planner, op,
                      op_blending_by(op_of_colour(planner, matte, op.area), BLEND_DESTINATION_OVER));
}

struct op op_of_output(struct planner *planner, const struct layout *layout, struct rect window)
{
    const struct output *output = &planner->scene->output;
    struct op op =
        planner->scene->compares ? op_of_difference(planner, layout) : op_of_canvas(planner, layout, window);
    if (output_changes_light(output))
        op = op_developed(planner, op, output);
    if (sizing_resizes(&output->sizing))
        op = op_fitted(planner, op, output);
    if (output->finish.sharpen > 0)
        op = op_sharpened(planner, op, output->finish.sharpen);
    if (output->finish.adjust.present)
        op = op_filtered(planner, op, &output->finish.adjust);
    if (output->has_matte)
        op = op_on_matte(planner, op, output->matte);
    if (!output->automatic_format && !format_has(output->file.format, FORMAT_HAS_ALPHA))
        op = op_on_matte(planner, op, (struct colour){1, 1, 1, 1});
    return op;
}
