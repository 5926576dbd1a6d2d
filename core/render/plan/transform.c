#include "core/render/plan/transform.h"

#include "core/render/plan/resize.h"
#include "core/render/plan/stack.h"

enum { MAX_SAMPLES = 4, MAX_COPIES_AT_ONCE = 64 };

static struct homography to_picture_of(struct op op)
{
    return op.picture.warp ? op.picture.warp->to_picture : homography_move(-op.picture.left, -op.picture.top);
}

static struct op with_warp(struct planner *planner, struct op op, struct warp warp, struct rect area)
{
    if (picture_nbytes(&op.picture.node->picture) > MAX_WARPED_NBYTES)
        planner_refuse(planner, NULL, NULL, "The layer is too large to be turned, flipped or tiled.");
    struct warp *kept = PLANNER_NEW(planner, struct warp);
    if (!kept)
        return (struct op){0};
    *kept = warp;
    op.picture.warp = kept;
    op.area = area;
    op.opaque &= !warp.feathered;
    return op;
}

static void set_edges(struct warp *warp, const struct point corners[4])
{
    struct point middle = {(corners[0].x + corners[2].x) / 2, (corners[0].y + corners[2].y) / 2};
    warp->feathered = true;
    for (int i = 0; i < 4; i++) {
        struct point from = corners[i], to = corners[(i + 1) % 4];
        double a = from.y - to.y, b = to.x - from.x;
        /* Measured along the nearer axis, so that the coverage of a row or column adds up exactly. */
        double length = copysign(fmax(fabs(a), fabs(b)), a * (middle.x - from.x) + b * (middle.y - from.y));
        warp->edges[i][0] = a / length;
        warp->edges[i][1] = b / length;
        warp->edges[i][2] = -(a * from.x + b * from.y) / length;
    }
}

/* A picture that covers the op's area, though perhaps through a warp that the next can be joined to. */
static struct op as_picture(struct planner *planner, struct op op)
{
    if (op.kind == OP_PAINT && op.paint->kind == PAINT_COLOUR) {
        struct op dot = op_flattened(planner, op_clipped(op, rect_at(op.area.left, op.area.top, 1, 1)));
        struct point square[4] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
        struct warp stretch = {.to_picture = homography_onto(op.area, square)};
        return op_is_empty(dot) ? dot : with_warp(planner, dot, stretch, op.area);
    }
    bool joins =
        op.kind == OP_PICTURE && op.picture.warp && op.picture.warp->exact && !op.picture.warp->period_x;
    return joins ? op : op_flattened(planner, op);
}

static bool is_whole_move(const struct homography *map)
{
    return map->m[0][0] == 1 && map->m[1][1] == 1 && homography_is_exact(map);
}

static struct op sampled(struct planner *planner, struct op op, struct homography forward, bool feathered,
                         int samples)
{
    if (op_is_empty(op) || op_is_empty(op = as_picture(planner, op)))
        return op;
    if (!op.picture.warp && is_whole_move(&forward)) {
        int x = (int)forward.m[0][2], y = (int)forward.m[1][2];
        op.picture.left += x;
        op.picture.top += y;
        op.area = rect_moved(op.area, x, y);
        return op;
    }
    struct homography to_picture = to_picture_of(op);
    struct warp warp = {.to_picture = homography_then(homography_inverse(forward), to_picture),
                        .bounds = homography_bounds(&to_picture, op.area),
                        .exact = homography_is_exact(&forward),
                        .samples = samples};
    if (feathered && !warp.exact) {
        struct point corners[4];
        homography_corners(&forward, op.area, corners);
        set_edges(&warp, corners);
    }
    struct rect area = homography_bounds(&forward, op.area);
    if (!warp.exact || !is_whole_move(&warp.to_picture))
        return with_warp(planner, op, warp, area);
    return op_clipped(op_of_node(op.picture.node, (int)-warp.to_picture.m[0][2],
                                 (int)-warp.to_picture.m[1][2], op.picture.texels, op.opaque),
                      area);
}

struct op op_transformed(struct planner *planner, struct op op, struct homography forward, bool feathered)
{
    return sampled(planner, op, forward, feathered, 1);
}

static int samples_for(const struct layer *layer)
{
    return layer->sizing.filter == FILTER_NEAREST ? 0 : 1;
}

struct op op_turned(struct planner *planner, const struct layer *layer, struct op op,
                    struct homography forward, bool feathered)
{
    return sampled(planner, op, forward, feathered, samples_for(layer));
}

static double distance(struct point a, struct point b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

/* The least and most that the mapping magnifies at the box's corners, along the direction of `step`. */
static void measure_scale(const struct homography *map, struct rect box, struct point step, double *least,
                          double *most)
{
    *least = INFINITY;
    *most = 0;
    for (int i = 0; i < 4; i++) {
        struct point at = {i % 2 ? box.right - step.x : box.left, i / 2 ? box.bottom - step.y : box.top};
        struct point next = {at.x + step.x, at.y + step.y};
        double scale = distance(homography_apply(map, at), homography_apply(map, next));
        *least = fmin(*least, scale);
        *most = fmax(*most, scale);
    }
}

struct op op_in_perspective(struct planner *planner, const struct layer *layer, struct op op, struct rect box,
                            const struct point to[4], bool feathered)
{
    /* Mixing four pixels shrinks cleanly about this far. */
    static const double MILD_SHRINK = 0.8;
    struct homography forward = homography_onto(box, to);
    struct rect reached = homography_bounds(&forward, op.area);
    if (rect_width(reached) >= 2 * FAR_AWAY)
        planner_refuse(planner, layer, "corners", "The layer's blur or shadow would reach past the horizon.");
    if (op_is_empty(op) || planner->failed)
        return (struct op){0};
    if (layer->sizing.filter == FILTER_NEAREST)
        return sampled(planner, op, forward, feathered, 0);

    struct point least, most;
    measure_scale(&forward, box, (struct point){1, 0}, &least.x, &most.x);
    measure_scale(&forward, box, (struct point){0, 1}, &least.y, &most.y);
    struct point shrink = {1, 1};
    if (MIN(most.x, most.y) < MILD_SHRINK && !(op.kind == OP_PAINT && op.paint->kind == PAINT_COLOUR)) {
        struct rect from = op.area;
        struct rect small = rect_at(0, 0, (int)ceil(rect_width(from) * MIN(most.x, 1)),
                                    (int)ceil(rect_height(from) * MIN(most.y, 1)));
        shrink =
            (struct point){(double)small.right / rect_width(from), (double)small.bottom / rect_height(from)};
        op = op_resized(planner, op, (struct region){0, 0, small.right, small.bottom}, small, FILTER_LANCZOS);
        forward = homography_then(homography_affine(1 / shrink.x, 0, from.left, 0, 1 / shrink.y, from.top),
                                  forward);
    }
    double samples = ceil(MILD_SHRINK * MAX(shrink.x / least.x, shrink.y / least.y));
    return sampled(planner, op, forward, feathered, (int)fmax(1, fmin(samples, MAX_SAMPLES)));
}

/* One direction of a pattern's cell. It begins a pixel before the tile, and ends as it begins. */
struct tile_repeat {
    int period, start, length;
    int first_copy, last_copy; /* Of the tile, that touch the cell. */
};

/* With a period of 0 nothing repeats. */
static struct tile_repeat repeat_of(int low, int high, int period)
{
    if (!period)
        return (struct tile_repeat){0, low, high - low, 0, 0};
    /* A wide gap is left out: positions in it are held at the cell's clear last pixel. */
    int length = MIN(period, high - low + 1) + 1;
    return (struct tile_repeat){period, low - 1, length, -((high - low) / period), (length - 2) / period};
}

static struct op cell_of(struct planner *planner, struct op tile, int period_x, int period_y)
{
    tile = op_flattened(planner, tile);
    if (op_is_empty(tile))
        return tile;
    struct tile_repeat x = repeat_of(tile.area.left, tile.area.right, period_x);
    struct tile_repeat y = repeat_of(tile.area.top, tile.area.bottom, period_y);
    /* A blur may spread a small tile over very many cells; one direction at a time, those are far fewer. */
    if (period_x && period_y && (1.0 - x.first_copy) * (1.0 - y.first_copy) > MAX_COPIES_AT_ONCE)
        return cell_of(planner, cell_of(planner, tile, period_x, 0), 0, period_y);

    struct rect cell = rect_at(x.start, y.start, x.length, y.length);
    struct ops copies = {0};
    for (int row = y.first_copy; row <= y.last_copy; row++) {
        for (int column = x.first_copy; column <= x.last_copy; column++) {
            struct op copy =
                op_transformed(planner, tile, homography_move(column * period_x, row * period_y), true);
            ops_append(planner, &copies, op_clipped(copy, cell));
        }
    }
    return op_flattened(planner, op_padded(planner, op_of_group(copies), cell));
}

struct op op_tiled(struct planner *planner, const struct layer *layer, struct op op, int period_x,
                   int period_y, struct homography forward, struct rect area)
{
    /* The cost of folding a tile onto its cell grows with the tile's reach, shadow and all. */
    planner_admit_size(planner, "The tile", rect_width(op.area), rect_height(op.area));
    struct op cell = cell_of(planner, op, period_x, period_y);
    if (op_is_empty(cell))
        return cell;
    struct warp warp = {.to_picture = homography_then(homography_inverse(forward),
                                                      homography_move(-cell.area.left, -cell.area.top)),
                        .bounds = rect_at(0, 0, rect_width(cell.area), rect_height(cell.area)),
                        .exact = homography_is_exact(&forward),
                        .samples = samples_for(layer),
                        .period_x = period_x,
                        .period_y = period_y};
    cell.opaque = op.opaque && rect_width(op.area) == period_x && rect_height(op.area) == period_y;
    return with_warp(planner, cell, warp, area);
}
