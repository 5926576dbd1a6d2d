#include "core/render/reel/damage.h"

#include <math.h>
#include <string.h>

#include "core/render/plan/layer.h"
#include "core/render/plan/looks.h"

/* No filter reads further than this, in pixels of whichever is coarser, the source or the result. */
enum { FILTER_REACH = 3 };

#define SAME(a, b, member) \
    (memcmp((const char *)&(a)->member, (const char *)&(b)->member, sizeof(a)->member) == 0)

static bool is_boundless(struct rect area)
{
    return MAX(rect_width(area), rect_height(area)) >= FAR_AWAY;
}

static struct rect with_looks(const struct box *box, struct rect area)
{
    return is_boundless(area) ? EVERYWHERE : looks_reach_from(box, area);
}

/* All of the parent that an area of the layer, with its looks, affects. */
static struct rect posed(const struct box *box, struct rect area)
{
    const struct layer *layer = box->layer;
    if (rect_is_empty(area))
        return (struct rect){0};
    if (layer->corners.present || layer->tile.present || is_boundless(area))
        return EVERYWHERE;
    struct homography turn = turn_of(box);
    struct rect bounds = homography_bounds(&turn, area);
    return homography_is_exact(&turn) ? bounds : rect_grown(bounds, SAMPLING_MARGIN);
}

static struct rect extent_of(const struct box *box)
{
    if (box->layer->now.waiting)
        return (struct rect){0};
    if (blend_modes[box->layer->blend.mode].traits & CLEARS_OUTSIDE)
        return EVERYWHERE;
    return posed(box, unposed_extent(box));
}

struct rect unposed_extent(const struct box *box)
{
    struct rect area = painted_area(box);
    for (int i = 0; !layer_clips(box->layer) && i < box->group.count; i++)
        area = rect_around(area, extent_of(&box->group.boxes[i]));
    return with_looks(box, area);
}

static bool has_same_place(const struct box *a, const struct box *b)
{
    return SAME(a, b, outer) && SAME(a, b, inner) && SAME(a, b, content) && SAME(a, b, pivot) &&
           SAME(a, b, glide) && SAME(a, b, stretch);
}

/* All that time can change in a layer, but its box and its file's frame. */
static bool has_same_values(const struct layer *a, const struct layer *b)
{
    return a->now.waiting == b->now.waiting && a->now.cel == b->now.cel && a->now.cell == b->now.cell &&
           a->now.mask_frame == b->now.mask_frame && a->rotate == b->rotate && a->opacity == b->opacity &&
           SAME(a, b, tint) && a->intensity == b->intensity && a->occlusion == b->occlusion &&
           a->blur == b->blur;
}

static bool has_same_content(const struct box *a, const struct box *b)
{
    if (a->layer->kind == LAYER_IMAGE)
        return SAME(a, b, image.crop) && SAME(a, b, image.over);
    return a->layer->kind != LAYER_TEXT ||
           (SAME(a, b, text.extent.ink) && SAME(a, b, text.extent.width) && SAME(a, b, text.extent.height));
}

static void stretch_edges(int *low, int *high, int crop_low, int crop_high, double start, double length)
{
    double scale = length / (crop_high - crop_low), reach = scale == 1 ? 0 : FILTER_REACH * fmax(scale, 1);
    *low = (int)CLAMP(floor(start + (*low - crop_low) * scale - reach), -FAR_AWAY, FAR_AWAY);
    *high = (int)CLAMP(ceil(start + (*high - crop_low) * scale + reach), -FAR_AWAY, FAR_AWAY);
}

/* The part of an image's box that shows what differs between two frames of its file. */
static struct rect frames_damage(const struct box *box, int from, int to)
{
    const struct image_facts *facts = box->image.facts;
    struct rect crop = box->image.crop;
    struct region over = box->image.over;
    if (facts->header.orientation != 1 || layer_is_sliced(box->layer) || box->layer->image->sprites)
        return box->outer;
    struct rect area = rect_overlap(
        frames_difference(facts->frames, rect_at(0, 0, facts->width, facts->height), from, to), crop);
    if (rect_is_empty(area))
        return area;
    stretch_edges(&area.left, &area.right, crop.left, crop.right, over.left, over.width);
    stretch_edges(&area.top, &area.bottom, crop.top, crop.bottom, over.top, over.height);
    return rect_overlap(area, box->outer);
}

static struct rect list_damage(struct box_list before, struct box_list after);

static struct rect box_damage(const struct box *a, const struct box *b)
{
    const struct layer *layer = b->layer;
    if (!has_same_values(a->layer, layer) || !has_same_place(a, b) || !has_same_content(a, b))
        return rect_around(extent_of(a), extent_of(b));
    if (layer->now.waiting)
        return (struct rect){0};
    struct rect area = {0};
    if (layer->kind == LAYER_GROUP)
        area = rect_overlap(list_damage(a->group, b->group), layer_clips(layer) ? b->outer : EVERYWHERE);
    else if (a->layer->now.frame != layer->now.frame)
        area = frames_damage(b, a->layer->now.frame, layer->now.frame);
    return posed(b, with_looks(b, area));
}

static struct rect list_damage(struct box_list before, struct box_list after)
{
    struct rect area = {0};
    for (int i = 0; i < after.count; i++)
        area = rect_around(area, box_damage(&before.boxes[i], &after.boxes[i]));
    return area;
}

struct rect damage_between(const struct layout *before, const struct layout *after)
{
    return rect_overlap(list_damage(before->stack, after->stack), after->canvas);
}
