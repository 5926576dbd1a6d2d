#include "core/render/plan/looks.h"

#include "core/render/plan/box.h"
#include "core/render/plan/stack.h"
#include "core/render/plan/transform.h"
#include "core/render/plan/upright.h"

static struct homography flip_of(const struct layer *layer, struct rect box)
{
    bool across = layer->flip & FLIP_HORIZONTAL, down = layer->flip & FLIP_VERTICAL;
    return homography_affine(across ? -1 : 1, 0, across ? box.left + box.right : 0, 0, down ? -1 : 1,
                             down ? box.top + box.bottom : 0);
}

struct rect flipped_area(const struct layer *layer, struct rect area, struct rect box)
{
    if (!layer->flip)
        return area;
    struct homography flip = flip_of(layer, box);
    return homography_bounds(&flip, area);
}

struct op op_flipped(struct planner *planner, struct op op, struct rect box)
{
    return planner->layer->flip ? op_transformed(planner, op, flip_of(planner->layer, box), true) : op;
}

struct op op_rounded(struct planner *planner, struct op op, struct rect box)
{
    struct length radius = planner->layer->radius;
    int width = rect_width(box), height = rect_height(box);
    double x = MIN(length_in(radius, width), width / 2.0), y = MIN(length_in(radius, height), height / 2.0);
    if (radius.unit == UNIT_PIXELS)
        x = y = MIN(x, y);
    if (MIN(x, y) < 0.5)
        return op;

    const struct paint *corners = paint_of_corners(&planner->arena, box, x, y);
    int left = box.left + (int)ceil(x), right = MAX(left, box.right - (int)ceil(x));
    int top = box.top + (int)ceil(y), bottom = MAX(top, box.bottom - (int)ceil(y));
    op = op_clipped(op, box);
    struct ops ops = ops_of(planner, op);
    for (int i = 0; i < 4; i++) {
        struct rect corner = {i % 2 ? right : box.left, i / 2 ? bottom : box.top, i % 2 ? box.right : left,
                              i / 2 ? box.bottom : top};
        struct op cut = op_of_paint(planner, corners, rect_overlap(corner, op.area));
        ops_append(planner, &ops, op_blending_by(cut, BLEND_DESTINATION_OUT));
    }
    return op_of_group(ops);
}

/* The mask as alpha, before any inversion. */
static struct op op_of_mask(struct planner *planner, struct image *image, struct rect box,
                            struct rect visible)
{
    const struct layer *layer = planner->layer;
    struct image_use use = {.crop = rect_at(0, 0, image->width, image->height),
                            .over = {box.left, box.top, rect_width(box), rect_height(box)},
                            .visible = visible,
                            .filter = layer->sizing.filter == FILTER_NEAREST ? FILTER_NEAREST : FILTER_LINEAR,
                            .as_stored = true};
    struct op mask = op_of_image(planner, image, use);
    if (layer->mask.channel == MASK_ALPHA || op_is_empty(mask))
        return mask;
    struct op luminance = op_of_adjustment((struct adjustment){.kind = ADJUST_LUMINANCE_TO_ALPHA}, mask.area);
    if (layer->mask.channel == MASK_AUTOMATIC && !image->header.opaque)
        luminance.adjust.unless_translucent = image_surveyor(planner, image);
    return op_of_pair(planner, mask, luminance);
}

struct op op_masked(struct planner *planner, struct op op, struct rect box)
{
    const struct mask *mask = &planner->layer->mask;
    struct image *image = mask->image ? image_of(planner, mask->image) : NULL;
    if (!image)
        return op;
    op = op_clipped(op, box);
    enum blend_mode mode = mask->invert ? BLEND_DESTINATION_OUT : BLEND_DESTINATION_IN;
    return op_of_pair(planner, op, op_blending_by(op_of_mask(planner, image, box, op.area), mode));
}

/* The area together with its shadow, or for a `direction` of -1 with what casts a shadow on it. */
static struct rect with_shadow(const struct shadow *shadow, struct rect area, int direction)
{
    if (!shadow->present)
        return area;
    struct rect moved =
        rect_moved(area, direction * (int)lround(shadow->x), direction * (int)lround(shadow->y));
    return rect_around(area, rect_grown(moved, blur_spread(shadow->blur)));
}

struct rect spread_from(const struct layer *layer, struct rect area)
{
    return with_shadow(&layer->shadow, rect_grown(area, blur_spread(layer->blur)), 1);
}

struct rect spread_into(const struct layer *layer, struct rect area)
{
    return rect_grown(with_shadow(&layer->shadow, area, -1), blur_spread(layer->blur));
}

static struct op op_shadowed(struct planner *planner, struct op op, struct rect box, struct rect visible)
{
    const struct shadow *shadow = &planner->layer->shadow;
    /* The op is drawn twice, which for groups within groups would double at each level. */
    if (planner->layer->kind == LAYER_GROUP)
        op = op_flattened(planner, op);
    int x = (int)lround(shadow->x), y = (int)lround(shadow->y);
    struct op silhouette =
        op_blurred(planner, op, (struct blur){.sigma = shadow->blur, .box = box, .alpha_only = true},
                   rect_moved(visible, -x, -y));
    silhouette = op_transformed(planner, silhouette, homography_move(x, y), true);
    colour_premultiply(colour_for_blending(shadow->colour, planner->scene->canvas.linear),
                       silhouette.blending.gain);
    return op_of_pair(planner, silhouette, op_clipped(op, visible));
}

static enum edges edges_reaching(struct rect area, struct rect parent)
{
    return (area.left <= parent.left ? EDGE_LEFT : 0) | (area.top <= parent.top ? EDGE_TOP : 0) |
           (area.right >= parent.right ? EDGE_RIGHT : 0) | (area.bottom >= parent.bottom ? EDGE_BOTTOM : 0);
}

struct op op_spread(struct planner *planner, struct op op, const struct pose *pose)
{
    const struct layer *layer = planner->layer;
    struct rect box = pose->box, visible = pose->needed;
    bool extends = layer->kind == LAYER_IMAGE || layer->kind == LAYER_FILL;
    struct blur blur = {layer->blur, box, extends ? edges_reaching(op.area, pose->parent) : 0, false};
    if (layer->blur > 0)
        op = op_blurred(planner, op, blur, with_shadow(&layer->shadow, visible, -1));
    return layer->shadow.present ? op_shadowed(planner, op, box, visible) : op;
}
