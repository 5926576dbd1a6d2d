#include "core/render/plan/upright.h"

#include "core/render/plan/transform.h"

/* How the upright picture's axes relate to the stored one's, by EXIF orientation. */
static const struct orientation {
    bool mirrors_x, mirrors_y, transposes;
} orientations[] = {
    [1] = {false, false, false}, [2] = {true, false, false}, [3] = {true, true, false},
    [4] = {false, true, false},  [5] = {false, false, true}, [6] = {true, false, true},
    [7] = {true, true, true},    [8] = {false, true, true},
};

/* The same pixels of an upright axis `length` long, as the decoder gives them. */
static struct axis as_decoded(struct axis axis, int length, bool mirrored, double scale, enum filter filter)
{
    /* Of two pixels that are equally near, the one later in the upright picture must still be picked. */
    double tie_break = axis.filter == FILTER_NEAREST && !axis_is_identity(&axis) ? 1e-6 : 0;
    if (mirrored) {
        int low = axis.low;
        axis.origin = length - (axis.origin + axis.count * axis.step) - tie_break;
        axis.low = length - axis.high;
        axis.high = length - low;
    }
    if (scale == 1)
        return axis;
    axis.origin *= scale;
    axis.step *= scale;
    axis.low = (int)floor(axis.low * scale);
    axis.high = (int)ceil(axis.high * scale);
    axis.filter = filter;
    axis.filter = axis_is_identity(&axis) ? FILTER_NEAREST : filter;
    return axis;
}

/* From a picture at the origin, as it is stored, to the upright one over `area`. */
static struct homography uprighting(struct orientation orientation, struct rect area)
{
    double x = orientation.mirrors_x ? -1 : 1, x0 = orientation.mirrors_x ? area.right : area.left;
    double y = orientation.mirrors_y ? -1 : 1, y0 = orientation.mirrors_y ? area.bottom : area.top;
    return orientation.transposes ? homography_affine(0, x, x0, y, 0, y0)
                                  : homography_affine(x, 0, x0, 0, y, y0);
}

static enum channels channels_of(const struct image_facts *image, const struct image_use *use)
{
    if (image->header.opaque)
        return CHANNELS_OPAQUE;
    bool rings = use->filter == FILTER_LANCZOS || use->filter == FILTER_CUBIC;
    if (use->alpha == IMAGE_UNRELATED || !rings)
        return CHANNELS_INDEPENDENT;
    return use->alpha == IMAGE_STRAIGHT ? CHANNELS_COVERED : CHANNELS_GLOWING;
}

static enum texels texels_of(const struct image_facts *image, const struct image_use *use)
{
    bool multiplies = use->alpha == IMAGE_STRAIGHT && !image->header.opaque;
    /* Floats are decoded as the canvas wants them. */
    bool linearises = use->linear && image->header.depth <= 16;
    return (linearises ? TEXELS_LINEARISED : 0) | (multiplies ? TEXELS_TIMES_ALPHA : 0);
}

/* The op lies at the origin. */
static struct op resized_as_stored(struct planner *planner, const struct image_facts *image,
                                   struct node *decoded, struct resampling how)
{
    bool opaque = image->header.opaque;
    if (!axis_is_identity(&how.across) || !axis_is_identity(&how.down))
        return op_of_node(image_resampled(planner, image, decoded, how), 0, 0, TEXELS_AS_STORED, opaque);
    return op_clipped(op_of_node(decoded, (int)-how.across.origin, (int)-how.down.origin, how.texels, opaque),
                      rect_at(0, 0, how.across.count, how.down.count));
}

struct op op_of_image(struct planner *planner, const struct image_facts *image, struct image_use use)
{
    if (rect_is_empty(use.visible) || planner->failed)
        return (struct op){0};
    struct axis x = axis_stretching(use.crop.left, use.crop.right, use.over.left, use.over.width,
                                    use.visible.left, use.visible.right, use.filter);
    struct axis y = axis_stretching(use.crop.top, use.crop.bottom, use.over.top, use.over.height,
                                    use.visible.top, use.visible.bottom, use.filter);
    if (image->header.premultiplied && use.alpha == IMAGE_STRAIGHT)
        use.alpha = IMAGE_PREMULTIPLIED;
    if (format_has(image->header.format, FORMAT_IS_VECTOR))
        return op_of_node(image_drawn(planner, image, x, y), use.visible.left, use.visible.top,
                          texels_of(image, &use), false);

    /* A decoder shrinks by averaging encoded values, in squares that would straddle a crop's edges. */
    bool may_shrink = !use.linear && use.filter != FILTER_NEAREST &&
                      rect_holds(use.crop, rect_at(0, 0, image->width, image->height));
    struct version_choice choice = {may_shrink ? 1 / MIN(x.step, y.step) : 1,
                                    use.as_stored,
                                    use.frame,
                                    {use.linear, use.unbounded},
                                    true};
    double scale;
    struct node *decoded = image_decoded(planner, image, choice, &scale);
    if (!decoded)
        return (struct op){0};

    struct orientation orientation = orientations[image->header.orientation];
    x = as_decoded(x, image->width, orientation.mirrors_x, scale, use.filter);
    y = as_decoded(y, image->height, orientation.mirrors_y, scale, use.filter);
    struct resampling how = {orientation.transposes ? y : x, orientation.transposes ? x : y,
                             texels_of(image, &use), channels_of(image, &use)};
    return op_transformed(planner, resized_as_stored(planner, image, decoded, how),
                          uprighting(orientation, use.visible), true);
}
