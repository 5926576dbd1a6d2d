#include "core/render/plan/texture.h"

#include "core/render/plan/stack.h"
#include "core/render/plan/transform.h"

static struct region region_of(struct rect rect)
{
    return (struct region){rect.left, rect.top, rect_width(rect), rect_height(rect)};
}

static bool has_floats(const struct texture *texture)
{
    return texture->facts->header.depth > 16;
}

static bool is_premultiplied(const struct texture *texture, const struct image_use *use)
{
    return use->alpha == IMAGE_PREMULTIPLIED || texture->facts->header.premultiplied;
}

static bool swaps_keep_alpha(const struct swaps *swaps)
{
    for (int i = 0; swaps && i < swaps->count; i++)
        if (swaps->items[i].to[3] != UINT8_MAX)
            return false;
    return true;
}

static struct op op_of_stored_values(struct planner *planner, const struct texture *texture,
                                     struct image_use use)
{
    use.alpha = IMAGE_UNRELATED;
    use.linear &= has_floats(texture);
    return op_of_image(planner, texture->facts, use);
}

/* Takes stored values, and gives a picture that is read as the file itself would be. */
static struct op op_recoloured(struct planner *planner, const struct texture *texture, struct op op,
                               const struct image_use *use)
{
    bool opaque = texture->channel != SHOW_ALL || (op.opaque && swaps_keep_alpha(texture->palette));
    bool premultiplied = is_premultiplied(texture, use);
    if (texture->palette)
        op = op_adjusted(planner, op,
                         (struct adjustment){premultiplied ? ADJUST_SWAP_PREMULTIPLIED : ADJUST_SWAP_STRAIGHT,
                                             .swaps = texture->palette});
    if (texture->channel != SHOW_ALL)
        op = op_adjusted(planner, op, (struct adjustment){ADJUST_CHANNEL, .channel = texture->channel});
    if (op_is_empty(op) || !planner_charge(planner, rect_pixels(op.area), 0))
        return (struct op){0};
    struct node *node =
        stack_node(planner, op, texture->facts->header.depth > 8 ? PIXELS_FLOAT : PIXELS_RGBA8,
                   (struct packing){.alpha = OUTPUT_PREMULTIPLIED});
    enum texels texels = (use->linear && !has_floats(texture) ? TEXELS_LINEARISED : 0) |
                         (use->alpha == IMAGE_STRAIGHT && !premultiplied ? TEXELS_TIMES_ALPHA : 0);
    return op_of_node(node, op.area.left, op.area.top, texels, opaque);
}

static struct op op_stretched(struct planner *planner, struct op op, const struct image_use *use)
{
    if (use->over.width != rect_width(use->crop) || use->over.height != rect_height(use->crop))
        return op_resized(planner, op, use->over, use->visible, use->filter);
    struct homography move = homography_move(use->over.left - use->crop.left, use->over.top - use->crop.top);
    return op_clipped(op_transformed(planner, op, move, true), use->visible);
}

static struct op op_in_place(struct planner *planner, const struct texture *texture, struct image_use use,
                             struct rect part)
{
    use.crop = use.visible = part;
    use.over = region_of(part);
    return op_of_stored_values(planner, texture, use);
}

static struct homography unpacking(const struct sprite *sprite)
{
    struct rect packed = sprite->packed;
    return sprite->turned
               ? homography_affine(0, 1, sprite->left - packed.top, -1, 0, sprite->top + packed.right)
               : homography_move(sprite->left - packed.left, sprite->top - packed.top);
}

/* The stored values of the crop, where it lies. */
static struct op op_unpacked(struct planner *planner, const struct texture *texture,
                             const struct image_use *use)
{
    if (!texture->sprite)
        return op_in_place(planner, texture, *use, use->crop);
    struct op packed = op_in_place(planner, texture, *use, texture->sprite->packed);
    return op_padded(planner,
                     op_clipped(op_transformed(planner, packed, unpacking(texture->sprite), true), use->crop),
                     use->crop);
}

struct op op_of_texture(struct planner *planner, const struct texture *texture, struct image_use use)
{
    if (rect_is_empty(use.visible))
        return (struct op){0};
    const struct sprite *sprite = texture->sprite;
    struct rect in_sheet =
        sprite ? rect_moved(use.crop, sprite->packed.left - sprite->left, sprite->packed.top - sprite->top)
               : use.crop;
    bool is_plain_crop = !sprite || (!sprite->turned && rect_holds(sprite->packed, in_sheet));
    struct image_use direct = use;
    direct.crop = in_sheet;
    if (is_plain_crop && !texture->palette && texture->channel == SHOW_ALL)
        return op_of_image(planner, texture->facts, direct);
    /* A vector image has its exact colours at any size. */
    if (is_plain_crop && format_has(texture->facts->header.format, FORMAT_IS_VECTOR))
        return op_recoloured(planner, texture, op_of_stored_values(planner, texture, direct), &use);
    return op_stretched(planner, op_recoloured(planner, texture, op_unpacked(planner, texture, &use), &use),
                        &use);
}
