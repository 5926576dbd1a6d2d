#include "core/render/plan/pose.h"

#include "core/render/plan/box.h"
#include "core/render/plan/transform.h"

static const struct rect EVERYWHERE = {-FAR_AWAY, -FAR_AWAY, FAR_AWAY, FAR_AWAY};

/* Turns `box` about its centre, and puts that on the centre of `target`. */
static struct homography turn_onto(double degrees, struct rect box, struct rect target)
{
    struct homography to_origin =
        homography_move(-(box.left + box.right) / 2.0, -(box.top + box.bottom) / 2.0);
    struct homography to_target =
        homography_move((target.left + target.right) / 2.0, (target.top + target.bottom) / 2.0);
    struct homography turn = homography_then(homography_then(to_origin, rotation_by(degrees)), to_target);
    /* A quarter turn of a box with one odd side would land between pixels. */
    if (fmod(degrees, 90) == 0) {
        turn.m[0][2] = floor(turn.m[0][2] + 0.5);
        turn.m[1][2] = floor(turn.m[1][2] + 0.5);
    }
    return turn;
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
    for (int i = 0; i < 4; i++) {
        const struct length *point = planner->layer->corners.points[i];
        pose->corners[i] = (struct point){parent.left + length_in(point[0], rect_width(parent)),
                                          parent.top + length_in(point[1], rect_height(parent))};
    }
    pose->kind = POSE_PERSPECTIVE;
    pose->needed = pose->parent = EVERYWHERE;
    return is_convex(pose->corners) ||
           planner_refuse(
               planner, "corners",
               "The corners must go round a convex shape: top left, top right, bottom right, bottom left.");
}

static void set_periods(const struct layer *layer, struct rect parent, struct pose *pose)
{
    pose->kind = POSE_TILED;
    pose->needed = pose->parent = EVERYWHERE;
    double gap_x = length_in(layer->tile.gap, rect_width(parent)),
           gap_y = length_in(layer->tile.gap, rect_height(parent));
    pose->period_x = rect_width(pose->box) + (int)lround(MIN(gap_x, MAX_COORDINATE));
    pose->period_y = rect_height(pose->box) + (int)lround(MIN(gap_y, MAX_COORDINATE));
}

bool pose_of(struct planner *planner, int width, int height, struct frame parent, bool sizes_canvas,
             struct pose *pose)
{
    const struct layer *layer = planner->layer;
    struct rect box = place_box(layer, width, height, parent.box), target = box;
    *pose = (struct pose){.box = box, .needed = parent.visible, .clip = parent.visible, .parent = parent.box};
    if (layer->corners.present)
        return set_corners(planner, parent.box, pose);
    if (fmod(layer->rotate, 360) == 0 && !layer->tile.present)
        return true;

    if (sizes_canvas) {
        struct point size = turned_size(layer->rotate, width, height);
        target = place_box(layer, (int)size.x, (int)size.y, parent.box);
    }
    pose->turn = turn_onto(layer->rotate, box, target);
    if (layer->tile.present) {
        set_periods(layer, parent.box, pose);
    } else {
        struct homography back = homography_inverse(pose->turn);
        pose->kind = POSE_TURNED;
        pose->needed = rect_grown(homography_bounds(&back, parent.visible), SAMPLING_MARGIN);
        pose->parent = homography_is_exact(&back) ? homography_bounds(&back, parent.box) : EVERYWHERE;
    }
    return true;
}

struct op op_posed(struct planner *planner, struct op op, const struct pose *pose, bool feathered)
{
    if (rect_is_empty(pose->clip))
        return (struct op){0};
    if (pose->kind == POSE_TURNED)
        op = op_transformed(planner, op_clipped(op, pose->needed), pose->turn, feathered);
    else if (pose->kind == POSE_PERSPECTIVE)
        op = op_in_perspective(planner, op, pose->box, pose->corners, feathered);
    else if (pose->kind == POSE_TILED)
        op = op_tiled(planner, op, pose->period_x, pose->period_y, pose->turn, pose->clip);
    return op_clipped(op, pose->clip);
}
