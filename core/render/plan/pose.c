#include "core/render/plan/pose.h"

#include "core/render/plan/transform.h"

struct homography turn_of(const struct box *box)
{
    struct rect outer = box->outer;
    struct homography to_origin =
        homography_move(-(outer.left + outer.right) / 2.0, -(outer.top + outer.bottom) / 2.0);
    struct homography stretch = homography_affine(1 + box->stretch.x / MAX(rect_width(outer), 1), 0, 0, 0,
                                                  1 + box->stretch.y / MAX(rect_height(outer), 1), 0);
    return homography_then(
        homography_then(homography_then(to_origin, stretch), homography_rotation(box->layer->rotate)),
        homography_move(box->pivot.x + box->glide.x, box->pivot.y + box->glide.y));
}

static bool is_between_pixels(const struct box *box)
{
    return box->glide.x != 0 || box->glide.y != 0 || box->stretch.x != 0 || box->stretch.y != 0;
}

/* Either way round: the other one shows the picture mirrored. */
static bool is_convex(const struct point corners[4])
{
    static const double LEAST_AREA = 1e-3;
    int clockwise = 0, anticlockwise = 0;
    for (int i = 0; i < 4; i++) {
        struct point a = corners[i], b = corners[(i + 1) % 4], c = corners[(i + 2) % 4];
        double area = (b.x - a.x) * (c.y - b.y) - (b.y - a.y) * (c.x - b.x);
        clockwise += area > LEAST_AREA;
        anticlockwise += area < -LEAST_AREA;
    }
    return clockwise == 4 || anticlockwise == 4;
}

static bool set_corners(struct planner *planner, struct rect parent, struct pose *pose)
{
    const struct box *box = pose->box;
    for (int i = 0; i < 4; i++) {
        const struct length *point = box->layer->corners.points[i];
        pose->corners[i] = (struct point){parent.left + box_length(box, point[0], rect_width(parent)),
                                          parent.top + box_length(box, point[1], rect_height(parent))};
    }
    pose->kind = POSE_PERSPECTIVE;
    pose->needed = pose->parent = EVERYWHERE;
    return is_convex(pose->corners) ||
           planner_refuse(
               planner, box->layer, "corners",
               "The corners must go round a convex shape: top left, top right, bottom right, bottom left.");
}

static void set_periods(struct rect parent, struct pose *pose)
{
    const struct box *box = pose->box;
    pose->kind = POSE_TILED;
    pose->needed = pose->parent = EVERYWHERE;
    double gap_x = box_length(box, box->layer->tile.gap, rect_width(parent)),
           gap_y = box_length(box, box->layer->tile.gap, rect_height(parent));
    pose->period_x = rect_width(box->outer) + (int)lround(MIN(gap_x, MAX_COORDINATE));
    pose->period_y = rect_height(box->outer) + (int)lround(MIN(gap_y, MAX_COORDINATE));
}

bool is_posed(const struct layer *layer)
{
    return layer->corners.present || layer->tile.present ||
           (layer->rotate != 0 && fmod(layer->rotate, 360) != 0);
}

bool pose_of(struct planner *planner, const struct box *box, struct viewport parent, struct pose *pose)
{
    const struct layer *layer = box->layer;
    *pose = (struct pose){.box = box, .needed = parent.visible, .clip = parent.visible, .parent = parent.box};
    if (!is_posed(layer) && !is_between_pixels(box))
        return true;
    if (layer->corners.present)
        return set_corners(planner, parent.box, pose);
    pose->turn = turn_of(box);
    if (layer->tile.present) {
        set_periods(parent.box, pose);
    } else {
        struct homography back = homography_inverse(pose->turn);
        pose->kind = POSE_TURNED;
        pose->needed = rect_grown(homography_bounds(&back, parent.visible), SAMPLING_MARGIN);
        if (is_posed(layer))
            pose->parent = homography_is_exact(&back) ? homography_bounds(&back, parent.box) : EVERYWHERE;
    }
    return true;
}

struct op op_posed(struct planner *planner, struct op op, const struct pose *pose, bool feathered)
{
    if (rect_is_empty(pose->clip) || op_is_empty(op))
        return (struct op){0};
    if (pose->kind == POSE_TURNED)
        op = op_turned(planner, pose->box->layer, op_clipped(op, pose->needed), pose->turn, feathered);
    else if (pose->kind == POSE_PERSPECTIVE)
        op = op_in_perspective(planner, pose->box->layer, op, pose->box->outer, pose->corners, feathered);
    else if (pose->kind == POSE_TILED)
        op = op_tiled(planner, pose->box->layer, op, pose->period_x, pose->period_y, pose->turn, pose->clip);
    return op_clipped(op, pose->clip);
}
