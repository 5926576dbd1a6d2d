#include "core/render/plan/outline.h"

static bool is_round(struct point radius)
{
    return MIN(radius.x, radius.y) >= 0.5;
}

static bool is_right(int corner)
{
    return corner == 1 || corner == 2;
}

static bool is_bottom(int corner)
{
    return corner >= 2;
}

/* The corners that share a row, and a column, with this one. */
static int beside(int corner)
{
    return corner ^ 1;
}

static int over_or_under(int corner)
{
    return 3 - corner;
}

/* As in CSS, all the radii shrink by one factor until no two overlap. */
static void fit_radii(struct outline *outline)
{
    struct point *radii = outline->radii;
    double room = 1, wanted = 1;
    for (int corner = 0; corner < 4; corner++) {
        bool across = corner % 2 == 0;
        double side = MAX(across ? rect_width(outline->rect) : rect_height(outline->rect), 0);
        double sum = across ? radii[corner].x + radii[(corner + 1) % 4].x
                            : radii[corner].y + radii[(corner + 1) % 4].y;
        if (side * wanted < room * sum) {
            room = side;
            wanted = sum;
        }
    }
    for (int corner = 0; corner < 4; corner++) {
        struct point radius = {radii[corner].x * room / wanted, radii[corner].y * room / wanted};
        radii[corner] = is_round(radius) ? radius : (struct point){0};
    }
}

struct outline outline_of(const struct box *box, bool flipped)
{
    struct outline outline = {.rect = box->outer};
    enum flip flip = flipped ? box->layer->flip : FLIP_NONE;
    for (int corner = 0; corner < 4; corner++) {
        int from = flip & FLIP_HORIZONTAL ? beside(corner) : corner;
        struct length radius = box->layer->radius[flip & FLIP_VERTICAL ? over_or_under(from) : from];
        outline.radii[corner] = (struct point){box_length(box, radius, rect_width(box->outer)),
                                               box_length(box, radius, rect_height(box->outer))};
    }
    fit_radii(&outline);
    return outline;
}

struct outline outline_within(const struct outline *outer, struct rect rect)
{
    struct outline inner = {.rect = rect};
    for (int corner = 0; corner < 4; corner++) {
        int x = is_right(corner) ? outer->rect.right - rect.right : rect.left - outer->rect.left;
        int y = is_bottom(corner) ? outer->rect.bottom - rect.bottom : rect.top - outer->rect.top;
        inner.radii[corner] =
            (struct point){MAX(outer->radii[corner].x - x, 0), MAX(outer->radii[corner].y - y, 0)};
    }
    fit_radii(&inner);
    return inner;
}

static int pixels_in(double radius)
{
    return (int)ceil(radius - 1e-9);
}

/* White where the corner is cut away. A pixel that two corners reach belongs to the left or upper one. */
static struct op op_of_corner(struct planner *planner, const struct outline *outline, int corner)
{
    struct rect rect = outline->rect;
    struct point radius = outline->radii[corner];
    if (!is_round(radius))
        return (struct op){0};
    int width = pixels_in(radius.x), height = pixels_in(radius.y);
    struct rect area = rect_at(rect.left, rect.top, width, height);
    /* The paint has four equal corners, so its box must be twice the radius at least. */
    struct rect symmetric = rect_at(rect.left, rect.top, MAX(rect_width(rect), pixels_in(2 * radius.x)),
                                    MAX(rect_height(rect), pixels_in(2 * radius.y)));
    if (is_right(corner)) {
        area.left = MAX(rect.right - width, rect.left + pixels_in(outline->radii[beside(corner)].x));
        area.right = rect.right;
        symmetric = rect_moved(symmetric, rect.right - symmetric.right, 0);
    }
    if (is_bottom(corner)) {
        area.top = MAX(rect.bottom - height, rect.top + pixels_in(outline->radii[over_or_under(corner)].y));
        area.bottom = rect.bottom;
        symmetric = rect_moved(symmetric, 0, rect.bottom - symmetric.bottom);
    }
    return op_of_paint(planner, paint_of_corners(&planner->arena, symmetric, radius.x, radius.y), area);
}

struct op op_rounded(struct planner *planner, struct op op, const struct outline *outline)
{
    const struct point *radii = outline->radii;
    if (op_is_empty(op) ||
        !(is_round(radii[0]) || is_round(radii[1]) || is_round(radii[2]) || is_round(radii[3])))
        return op;
    op = op_clipped(op, outline->rect);
    struct ops ops = ops_of(planner, op);
    for (int corner = 0; corner < 4; corner++) {
        struct op cut = op_clipped(op_of_corner(planner, outline, corner), op.area);
        ops_append(planner, &ops, op_blending_by(cut, BLEND_DESTINATION_OUT));
    }
    return op_of_group(ops);
}

void add_border(struct planner *planner, struct colour colour, struct rect outer, const struct outline *inner,
                struct ops *ops)
{
    struct rect sides[4];
    rect_sides_around(inner->rect, outer, sides);
    for (int i = 0; i < 4; i++) {
        struct op corner = op_of_corner(planner, inner, i);
        colour_premultiply(colour_for_blending(colour, planner->scene->canvas.linear), corner.blending.gain);
        ops_append(planner, ops, corner);
        ops_append(planner, ops, op_of_colour(planner, colour, sides[i]));
    }
}
