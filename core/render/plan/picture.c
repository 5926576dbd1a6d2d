#include "core/render/plan/picture.h"

#include "core/render/plan/texture.h"

/* A GPU filters linearly, and Lanczos rings around light that is far above 1. */
static enum filter filter_of(const struct layer *layer, const struct canvas *canvas)
{
    bool as_engine = layer->blend.mode == BLEND_EQUATION || canvas->hdr;
    return as_engine && !layer->filter_is_stated ? FILTER_LINEAR : layer->sizing.filter;
}

static bool converts_profile(const struct layer *layer)
{
    if (layer->converts_profile != CHOICE_AUTOMATIC)
        return layer->converts_profile == CHOICE_YES;
    return !layer->premultiplied && layer->blend.mode != BLEND_EQUATION && layer->channel == SHOW_ALL &&
           layer->palette.count == 0;
}

/* One of the three parts of an axis: from `low` up to `high` in the image, and `first` up to `end` in the
 * box. */
struct slice_band {
    int low, high, first, end;
};

static void cut_in_three(struct slice_band whole, int before, int after, double scale,
                         struct slice_band bands[3])
{
    int near = (int)lround(before * scale),
        far = MIN((int)lround(after * scale), whole.end - whole.first - near);
    /* Borders that meet leave the middle the pixel beside the cut. */
    int low = MIN(whole.low + before, whole.high - 1), high = MAX(whole.high - after, low + 1);
    bands[0] = (struct slice_band){whole.low, whole.low + before, whole.first, whole.first + near};
    bands[1] = (struct slice_band){low, high, whole.first + near, whole.end - far};
    bands[2] = (struct slice_band){whole.high - after, whole.high, whole.end - far, whole.end};
}

static struct op op_of_slices(struct planner *planner, const struct box *box, const struct texture *texture,
                              struct image_use use)
{
    const int *slice = box->image.slice;
    struct rect from = use.crop, to = box->content, visible = use.visible;
    /* As in CSS, corners that do not fit all shrink alike. */
    double scale = fmin(box->scale * box->layer->zoom,
                        fmin((double)rect_width(to) / MAX(slice[SIDE_LEFT] + slice[SIDE_RIGHT], 1e-9),
                             (double)rect_height(to) / MAX(slice[SIDE_TOP] + slice[SIDE_BOTTOM], 1e-9)));
    struct slice_band columns[3], rows[3];
    cut_in_three((struct slice_band){from.left, from.right, to.left, to.right}, slice[SIDE_LEFT],
                 slice[SIDE_RIGHT], scale, columns);
    cut_in_three((struct slice_band){from.top, from.bottom, to.top, to.bottom}, slice[SIDE_TOP],
                 slice[SIDE_BOTTOM], scale, rows);
    struct ops parts = {0};
    for (int i = 0; i < 9; i++) {
        struct slice_band x = columns[i % 3], y = rows[i / 3];
        use.crop = (struct rect){x.low, y.low, x.high, y.high};
        use.over = (struct region){x.first, y.first, x.end - x.first, y.end - y.first};
        use.visible = rect_overlap((struct rect){x.first, y.first, x.end, y.end}, visible);
        ops_append(planner, &parts, op_of_texture(planner, texture, use));
    }
    return op_of_group(parts);
}

struct op op_of_picture(struct planner *planner, const struct box *box, struct rect visible, bool raw)
{
    const struct layer *layer = box->layer;
    const struct canvas *canvas = &planner->scene->canvas;
    struct texture texture = {box->image.facts, layer->palette.count ? &layer->palette : NULL, layer->channel,
                              source_sprite(layer->image, layer->now.cel)};
    struct image_use use = {.crop = box->image.crop,
                            .over = box->image.over,
                            .visible = rect_overlap(fitted_area(box->image.over, box->content), visible),
                            .frame = layer->now.frame,
                            .filter = filter_of(layer, canvas),
                            .alpha = raw                    ? IMAGE_UNRELATED
                                     : layer->premultiplied ? IMAGE_PREMULTIPLIED
                                                            : IMAGE_STRAIGHT,
                            .as_stored = !converts_profile(layer),
                            .linear = canvas->linear,
                            .unbounded = canvas->hdr};
    return layer_is_sliced(layer) ? op_of_slices(planner, box, &texture, use)
                                  : op_of_texture(planner, &texture, use);
}
