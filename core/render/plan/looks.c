#include "core/render/plan/looks.h"

#include "core/render/plan/finish.h"
#include "core/render/plan/outline.h"
#include "core/render/plan/stack.h"
#include "core/render/plan/texture.h"
#include "core/render/plan/transform.h"

/* Which way a look's reach is followed. */
enum { FORWARDS = 1, BACKWARDS = -1 };

struct look {
    enum look_kind kind;
    bool (*is_active)(const struct layer *layer);
    /* Takes a plain op and gives one, which is right at least where it is `visible`. */
    struct op (*apply)(struct planner *planner, const struct pose *pose, struct op op, struct rect visible);
    /* The pixels that an area affects, or backwards those that affect it. NULL if each affects only itself.
     */
    struct rect (*reach)(const struct box *box, struct rect area, int direction);
};

static bool has_flip(const struct layer *layer)
{
    return layer->flip != FLIP_NONE;
}

static struct homography flip_of(const struct box *box)
{
    bool across = box->layer->flip & FLIP_HORIZONTAL, down = box->layer->flip & FLIP_VERTICAL;
    return homography_affine(across ? -1 : 1, 0, across ? box->outer.left + box->outer.right : 0, 0,
                             down ? -1 : 1, down ? box->outer.top + box->outer.bottom : 0);
}

static struct op apply_flip(struct planner *planner, const struct pose *pose, struct op op,
                            struct rect visible)
{
    (void)visible;
    return op_transformed(planner, op, flip_of(pose->box), true);
}

static struct rect flip_reach(const struct box *box, struct rect area, int direction)
{
    (void)direction;
    struct homography flip = flip_of(box);
    return homography_bounds(&flip, area);
}

static bool has_sharpening(const struct layer *layer)
{
    return layer->finish.sharpen > 0;
}

static struct op apply_sharpening(struct planner *planner, const struct pose *pose, struct op op,
                                  struct rect visible)
{
    const struct layer *layer = pose->box->layer;
    /* Where these end depends on what is visible, so they are clear past it rather than extended. */
    bool is_ragged = layer->kind == LAYER_GROUP || layer->kind == LAYER_TEXT;
    struct op whole = is_ragged ? op_padded(planner, op, rect_grown(op.area, SHARPEN_REACH)) : op;
    return op_clipped(op_sharpened(planner, whole, layer->finish.sharpen), rect_overlap(op.area, visible));
}

static struct rect sharpening_reach(const struct box *box, struct rect area, int direction)
{
    struct rect grown = rect_grown(area, SHARPEN_REACH);
    /* It draws nothing where there was nothing, as outside a box that clips. */
    bool stays_in_box = box->layer->kind != LAYER_TEXT && layer_clips(box->layer);
    return direction == FORWARDS && stays_in_box ? rect_around(area, rect_overlap(grown, box->outer)) : grown;
}

static bool has_filters(const struct layer *layer)
{
    return layer->finish.adjust.present;
}

static struct op apply_filters(struct planner *planner, const struct pose *pose, struct op op,
                               struct rect visible)
{
    (void)visible;
    return op_filtered(planner, op, &pose->box->layer->finish.adjust);
}

static bool has_radius(const struct layer *layer)
{
    return layer_has_radius(layer) && layer_clips(layer);
}

static struct op apply_radius(struct planner *planner, const struct pose *pose, struct op op,
                              struct rect visible)
{
    (void)visible;
    struct outline outline = outline_of(pose->box, false);
    return op_rounded(planner, op, &outline);
}

static bool has_mask(const struct layer *layer)
{
    return layer->mask.image;
}

/* The mask as alpha, before any inversion. */
static struct op op_of_mask(struct planner *planner, const struct box *box, struct rect visible)
{
    const struct layer *layer = box->layer;
    const struct image_facts *image = probe_facts(planner->probe, layer->mask.image);
    struct texture texture = {image, .sprite = source_sprite(layer->mask.image, 0)};
    struct image_use use = {
        .crop = whole_picture(image, texture.sprite),
        .over = {box->outer.left, box->outer.top, rect_width(box->outer), rect_height(box->outer)},
        .visible = visible,
        .frame = layer->now.mask_frame,
        .filter = layer->sizing.filter == FILTER_NEAREST ? FILTER_NEAREST : FILTER_LINEAR,
        .as_stored = true};
    struct op mask = op_of_texture(planner, &texture, use);
    /* A sheet's other sprites say nothing of this one, and sprites are nearly always cut out. */
    bool is_cut_out = layer->mask.channel == MASK_AUTOMATIC && texture.sprite && !image->header.opaque;
    if (layer->mask.channel == MASK_ALPHA || is_cut_out || op_is_empty(mask))
        return mask;
    struct op luminance = op_of_adjustment((struct adjustment){.kind = ADJUST_LUMINANCE_TO_ALPHA}, mask.area);
    if (layer->mask.channel == MASK_AUTOMATIC && !image->header.opaque)
        luminance.adjust.unless_translucent = image_opacity_scan(planner, image, use.frame);
    return op_of_pair(planner, mask, luminance);
}

static struct op apply_mask(struct planner *planner, const struct pose *pose, struct op op,
                            struct rect visible)
{
    (void)visible;
    op = op_clipped(op, pose->box->outer);
    enum blend_mode mode = pose->box->layer->mask.invert ? BLEND_DESTINATION_OUT : BLEND_DESTINATION_IN;
    return op_of_pair(planner, op, op_blending_by(op_of_mask(planner, pose->box, op.area), mode));
}

static bool has_blur(const struct layer *layer)
{
    return layer->blur > 0;
}

static enum edges edges_reaching(struct rect area, struct rect parent)
{
    return (area.left <= parent.left ? EDGE_LEFT : 0) | (area.top <= parent.top ? EDGE_TOP : 0) |
           (area.right >= parent.right ? EDGE_RIGHT : 0) | (area.bottom >= parent.bottom ? EDGE_BOTTOM : 0);
}

static struct op apply_blur(struct planner *planner, const struct pose *pose, struct op op,
                            struct rect visible)
{
    const struct box *box = pose->box;
    bool extends = box->layer->kind == LAYER_IMAGE || box->layer->kind == LAYER_FILL;
    struct blur blur = {.sigma = box->layer->blur * box->scale,
                        .box = box->outer,
                        .extended = extends ? edges_reaching(op.area, pose->parent) : 0};
    return op_blurred(planner, op, blur, visible);
}

static struct rect blur_reach(const struct box *box, struct rect area, int direction)
{
    (void)direction;
    return rect_grown(area, blur_spread(box->layer->blur * box->scale));
}

static bool has_shadow(const struct layer *layer)
{
    return layer->shadow.present;
}

static struct op apply_shadow(struct planner *planner, const struct pose *pose, struct op op,
                              struct rect visible)
{
    const struct box *box = pose->box;
    const struct shadow *shadow = &box->layer->shadow;
    /* The op is drawn twice, which for groups within groups would double at each level. */
    if (box->layer->kind == LAYER_GROUP)
        op = op_flattened(planner, op);
    int x = (int)lround(shadow->x * box->scale), y = (int)lround(shadow->y * box->scale);
    struct blur blur = {.sigma = shadow->blur * box->scale, .box = box->outer, .alpha_only = true};
    struct op silhouette = op_blurred(planner, op, blur, rect_moved(visible, -x, -y));
    silhouette = op_transformed(planner, silhouette, homography_move(x, y), true);
    colour_premultiply(colour_for_blending(shadow->colour, planner->scene->canvas.linear),
                       silhouette.blending.gain);
    return op_of_pair(planner, silhouette, op_clipped(op, visible));
}

static struct rect shadow_reach(const struct box *box, struct rect area, int direction)
{
    const struct shadow *shadow = &box->layer->shadow;
    struct rect moved = rect_moved(area, direction * (int)lround(shadow->x * box->scale),
                                   direction * (int)lround(shadow->y * box->scale));
    return rect_around(area, rect_grown(moved, blur_spread(shadow->blur * box->scale)));
}

/* In the order in which they are applied. */
static const struct look looks[] = {
    {LOOK_PIXELS, has_flip, apply_flip, flip_reach},
    {LOOK_COLOUR, has_sharpening, apply_sharpening, sharpening_reach},
    {LOOK_COLOUR, has_filters, apply_filters, NULL},
    {LOOK_OUTLINE, has_radius, apply_radius, NULL},
    {LOOK_MASK, has_mask, apply_mask, NULL},
    {LOOK_SPREAD, has_blur, apply_blur, blur_reach},
    {LOOK_SPREAD, has_shadow, apply_shadow, shadow_reach},
};

bool has_looks(const struct layer *layer, enum look_kind kinds)
{
    for (int i = 0; i < COUNT_OF(looks); i++)
        if (looks[i].kind & kinds && looks[i].is_active(layer))
            return true;
    return false;
}

static struct rect reach_of(const struct look *look, const struct box *box, struct rect area, int direction)
{
    return look->reach && look->is_active(box->layer) && !rect_is_empty(area)
               ? look->reach(box, area, direction)
               : area;
}

/* What the looks from `first` on need, for their result to be right over an area. */
static struct rect needed_by(int first, const struct box *box, struct rect area)
{
    for (int i = COUNT_OF(looks) - 1; i >= first; i--)
        area = reach_of(&looks[i], box, area, BACKWARDS);
    return area;
}

struct op op_with_looks(struct planner *planner, const struct pose *pose, struct op op, enum look_kind kinds)
{
    for (int i = 0; i < COUNT_OF(looks); i++)
        if (looks[i].kind & kinds && looks[i].is_active(pose->box->layer) && !op_is_empty(op))
            op = looks[i].apply(planner, pose, op, needed_by(i + 1, pose->box, pose->needed));
    return op;
}

struct rect looks_reach_from(const struct box *box, struct rect area)
{
    for (int i = 0; i < COUNT_OF(looks); i++)
        area = reach_of(&looks[i], box, area, FORWARDS);
    return area;
}

struct rect looks_reach_into(const struct box *box, struct rect area)
{
    return needed_by(0, box, area);
}
