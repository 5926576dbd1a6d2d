#include "core/render/plan/resize.h"

#include "core/render/plan/stack.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

/* Wider blurs go through a picture that is shrunk until sigma is this many of its pixels. */
static const double SHRUNK_SIGMA = 1.4, WIDEST_DIRECT_SIGMA = 2.5;

struct resample_node {
    struct node node;
    struct resampler resampler;
    void *weights;
};

/* Across and down, and then the same for chroma if that is subsampled. Returns how many there are. */
static int axes_of(const struct resampling *how, enum pixel_format format, struct axis axes[4])
{
    axes[0] = how->across;
    axes[1] = how->down;
    axes[2] = chroma_axis(how->across, format);
    axes[3] = chroma_axis(how->down, format);
    return format == PIXELS_YCBCR_420 ? 4 : 2;
}

static size_t all_weights_nbytes(const struct resampling *how, enum pixel_format format)
{
    struct axis axes[4];
    size_t nbytes = 0;
    for (int i = axes_of(how, format, axes); i-- > 0;)
        nbytes += weights_nbytes(&axes[i]);
    return nbytes;
}

static bool compute_weights(struct node *node, const struct deadline *deadline, struct error *error)
{
    (void)deadline;
    struct resample_node *self = (struct resample_node *)node;
    struct resampler *resampler = &self->resampler;
    enum pixel_format format = node->inputs->from->picture.format;
    char *memory = self->weights = buffer_acquire(all_weights_nbytes(&resampler->how, format));
    if (!memory)
        return fail_memory(error);
    struct axis axes[4];
    struct weights *all[] = {&resampler->across, &resampler->down, &resampler->chroma_across,
                             &resampler->chroma_down};
    for (int i = 0, count = axes_of(&resampler->how, format, axes); i < 4; i++) {
        *all[i] = i < count ? weights_compute(&axes[i], memory) : *all[i - 2];
        memory += i < count ? weights_nbytes(&axes[i]) : 0;
    }
    return true;
}

static bool make_rows(struct node *node, struct block *block, struct error *error)
{
    (void)error;
    ISA_CHOSEN(resample_kernels)
        ->resample(&((struct resample_node *)node)->resampler, &node->inputs->from->picture, &block->picture,
                   block->top, block->bottom, block->scratch);
    return true;
}

static void release_weights(struct node *node)
{
    struct resample_node *self = (struct resample_node *)node;
    buffer_release(self->weights);
    self->weights = NULL;
}

static const struct node_type resample_type = {STAGE_FILTER, false, compute_weights, make_rows,
                                               release_weights};

static double estimate_seconds(const struct resampling *how)
{
    int columns = ROUND_UP(resample_source_width(how), RESAMPLE_ROWS),
        rows = ROUND_UP(how->down.count, RESAMPLE_ROWS);
    double between = (double)columns * how->down.count, result = (double)how->across.count * rows;
    int reach_down = axis_sweep(&how->down).reach, reach_across = axis_sweep(&how->across).reach;
    double taps = between * reach_down + result * reach_across;
    double moved = between * (1 + how->down.step) + result;
    double weights = (double)how->down.count * reach_down + (double)how->across.count * reach_across;
    return channel_count(how->channels) * (taps * COST_TAP + moved * COST_MOVED_VALUE) +
           weights * COST_WEIGHT;
}

/* With subsampled chroma, a window that holds both that of luma and the rows that store chroma's. */
static struct sweep rows_read(const struct axis *down, enum pixel_format format)
{
    struct sweep sweep = axis_sweep(down);
    if (format != PIXELS_YCBCR_420)
        return sweep;
    struct axis chroma = chroma_axis(*down, format);
    int margin = MAX(axis_sweep(&chroma).reach - sweep.reach / 2, 0) + 3;
    sweep.origin -= margin;
    sweep.reach = MIN(sweep.reach + 2 * margin, sweep.high - sweep.low);
    return sweep;
}

static struct node *single_pass(struct planner *planner, struct node *from, struct resampling how)
{
    struct picture picture = picture_shaped(PIXELS_FLOAT, how.across.count, how.down.count);
    planner_charge(planner, (double)picture.width * picture.height, 0);
    struct node *node = planner_add_node(planner, sizeof(struct resample_node), &resample_type, picture,
                                         estimate_seconds(&how));
    if (!node)
        return NULL;
    ((struct resample_node *)node)->resampler.how = how;
    node->block_rows = block_rows_for(node, RESAMPLE_ROWS);
    node->scratch_nbytes = resample_scratch_nbytes(&how);
    node->working_nbytes = buffer_footprint(all_weights_nbytes(&how, from->picture.format));
    return planner_connect(planner, node, from, rows_read(&how.down, from->picture.format), 0, picture.height)
               ? node
               : NULL;
}

static struct axis axis_picking(int low, int high)
{
    return axis_stretching(low, high, low, high - low, low, high, FILTER_NEAREST);
}

struct node *resample_node(struct planner *planner, struct node *from, struct resampling how)
{
    if (!from)
        return NULL;
    /* The kernel filters down first. Where that would enlarge what is then shrunk across, split it in two. */
    if (how.down.step > 0.25 || how.across.step < 4)
        return single_pass(planner, from, how);
    struct sweep rows = axis_sweep(&how.down);
    int top = sweep_first(&rows, 0), bottom = sweep_first(&rows, how.down.count - 1) + rows.reach;
    from = single_pass(planner, from,
                       (struct resampling){how.across, axis_picking(top, bottom), how.texels, how.channels});
    how.across = axis_picking(0, how.across.count);
    how.down.origin -= top;
    how.down.low = 0;
    how.down.high = bottom - top;
    how.texels = TEXELS_AS_STORED;
    return from ? single_pass(planner, from, how) : NULL;
}

bool axis_is_identity(const struct axis *axis)
{
    return axis->step == 1 && axis->origin == floor(axis->origin);
}

struct axis axis_stretching(int low, int high, double start, double length, int first, int end,
                            enum filter filter)
{
    double step = (high - low) / length;
    struct axis axis = {.origin = low + (first - start) * step,
                        .step = step,
                        .low = low,
                        .high = high,
                        .count = end - first,
                        .filter = filter};
    axis.filter = axis_is_identity(&axis) ? FILTER_NEAREST : filter;
    return axis;
}

/* The area of a flattened op, in its picture's pixels. */
static struct rect stored_area(struct op op)
{
    return rect_moved(op.area, -op.picture.left, -op.picture.top);
}

struct op op_resized(struct planner *planner, struct op op, struct region over, struct rect visible,
                     enum filter filter)
{
    op = op_flattened(planner, op);
    if (op_is_empty(op) || rect_is_empty(visible))
        return (struct op){0};
    struct rect from = stored_area(op);
    struct resampling how = {
        axis_stretching(from.left, from.right, over.left, over.width, visible.left, visible.right, filter),
        axis_stretching(from.top, from.bottom, over.top, over.height, visible.top, visible.bottom, filter),
        op.picture.texels, op.opaque ? CHANNELS_OPAQUE : CHANNELS_GLOWING};
    return op_of_node(resample_node(planner, op.picture.node, how), visible.left, visible.top,
                      TEXELS_AS_STORED, op.opaque);
}

int blur_spread(double sigma)
{
    return (int)ceil(GAUSSIAN_RADIUS * sigma);
}

static struct axis axis_blurring(int low, int high, int first, int count, double sigma, bool fades_low,
                                 bool fades_high)
{
    return (struct axis){first, 1, sigma, low, high, count, FILTER_GAUSSIAN, fades_low, fades_high};
}

/*
 * Two Gaussians of sigma / sqrt(2) make one of sigma. The first shrinks and the second enlarges, so each has
 * six taps or so for a full-sized pixel, whatever the sigma. A pixel of the small picture starts at `anchor`.
 */
static void split_blur(struct axis *shrink, struct axis *enlarge, int anchor)
{
    enum { MARGIN = 4 };
    double step = shrink->sigma / SHRUNK_SIGMA, sigma = shrink->sigma * M_SQRT1_2;
    double first = floor((shrink->origin - anchor) / step) - MARGIN;
    int count = (int)ceil(shrink->count / step) + 2 * MARGIN + 1;
    enlarge->origin = (shrink->origin - anchor) / step - first;
    enlarge->step = 1 / step;
    enlarge->sigma = sigma / step;
    enlarge->low = 0;
    enlarge->high = count;
    shrink->origin = anchor + first * step;
    shrink->step = step;
    shrink->sigma = sigma;
    shrink->count = count;
}

static struct rect spread_area(struct rect area, int spread, enum edges extended)
{
    struct rect grown = rect_grown(area, spread);
    return (struct rect){extended & EDGE_LEFT ? area.left : grown.left,
                         extended & EDGE_TOP ? area.top : grown.top,
                         extended & EDGE_RIGHT ? area.right : grown.right,
                         extended & EDGE_BOTTOM ? area.bottom : grown.bottom};
}

struct op op_blurred(struct planner *planner, struct op op, struct blur blur, struct rect visible)
{
    /* Anything narrower leaves every pixel as it is. */
    double sigma = MAX(blur.sigma, 0.1);
    struct rect area = rect_overlap(spread_area(op.area, blur_spread(sigma), blur.extended), visible);
    op = op_flattened(planner, op_clipped(op, rect_grown(area, blur_spread(sigma))));
    if (op_is_empty(op))
        return op;

    struct rect from = stored_area(op);
    bool opaque = op.opaque && blur.extended == ALL_EDGES && !blur.alpha_only;
    struct resampling how = {
        axis_blurring(from.left, from.right, area.left - op.picture.left, rect_width(area), sigma,
                      !(blur.extended & EDGE_LEFT), !(blur.extended & EDGE_RIGHT)),
        axis_blurring(from.top, from.bottom, area.top - op.picture.top, rect_height(area), sigma,
                      !(blur.extended & EDGE_TOP), !(blur.extended & EDGE_BOTTOM)),
        op.picture.texels,
        blur.alpha_only ? CHANNELS_ALPHA
        : opaque        ? CHANNELS_OPAQUE
                        : CHANNELS_INDEPENDENT};
    struct node *node = op.picture.node;
    if (sigma > WIDEST_DIRECT_SIGMA) {
        struct resampling shrink = how;
        split_blur(&shrink.across, &how.across, blur.box.left - op.picture.left);
        split_blur(&shrink.down, &how.down, blur.box.top - op.picture.top);
        node = resample_node(planner, node, shrink);
        how.texels = TEXELS_AS_STORED;
    }
    return op_of_node(resample_node(planner, node, how), area.left, area.top, TEXELS_AS_STORED, opaque);
}
