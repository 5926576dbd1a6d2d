#include "core/layout/fit.h"

#include <math.h>

double whole_side(double pixels)
{
    return pixels > 0 ? MAX(floor(pixels + 0.5), 1) : 0;
}

double fit_scale(enum fit fit, double picture_width, double picture_height, double width, double height)
{
    /* fmin and fmax pass over a NAN. */
    double across = width / picture_width, down = height / picture_height;
    double scale = fit == FIT_COVER ? fmax(across, down) : fmin(across, down);
    return fit == FIT_INSIDE || isnan(scale) ? fmin(scale, 1) : scale;
}

struct point box_without_enlarging(enum fit fit, struct point picture, struct point box)
{
    bool has_both = !isnan(box.x) && !isnan(box.y);
    if (has_both && fit == FIT_CONTAIN)
        return box;
    if (!has_both || fit != FIT_COVER)
        return (struct point){box.x > picture.x ? picture.x : box.x, box.y > picture.y ? picture.y : box.y};
    double excess = fmax(fit_scale(FIT_COVER, picture.x, picture.y, box.x, box.y), 1);
    return (struct point){whole_side(box.x / excess), whole_side(box.y / excess)};
}

/* From the start of a box to that of a picture. Whole pixels keep a plain crop sharp. */
static double offset_in(const struct sizing *sizing, int axis, double box, double picture)
{
    double slack = box - picture;
    if (sizing->position == POSITION_FOCUS)
        return CLAMP(floor(box / 2 - sizing->focus[axis] * picture + 1e-9), fmin(slack, 0), fmax(slack, 0));
    int anchor = sizing->position == POSITION_ATTENTION ? ANCHOR_CENTER : sizing->position;
    /* An odd pixel left over goes to the side that sharp gives it. */
    int halves = axis ? anchor / 3 : anchor % 3;
    return floor(slack * halves / 2);
}

struct region fit_picture(const struct sizing *sizing, int picture_width, int picture_height, struct rect box)
{
    double width = rect_width(box), height = rect_height(box);
    /* A box that took its shape from the picture differs from that shape only by rounding. */
    bool shaped_by_picture =
        (sizing->fit == FIT_INSIDE || sizing->width.unit == UNIT_ABSENT ||
         sizing->height.unit == UNIT_ABSENT) &&
        fabs(width * picture_height - height * picture_width) <= picture_width + picture_height;
    bool may_fill = sizing->enlarge || (width <= picture_width && height <= picture_height);
    if (may_fill && (shaped_by_picture || sizing->fit == FIT_FILL))
        return (struct region){box.left, box.top, width, height};

    double scale = fit_scale(sizing->fit == FIT_COVER ? FIT_COVER : FIT_CONTAIN, picture_width,
                             picture_height, width, height);
    scale = sizing->enlarge ? scale : fmin(scale, 1);
    struct region over = {0, 0, whole_side(picture_width * scale), whole_side(picture_height * scale)};
    over.left = box.left + offset_in(sizing, 0, width, over.width);
    over.top = box.top + offset_in(sizing, 1, height, over.height);
    return over;
}

struct rect fitted_area(struct region over, struct rect box)
{
    return (struct rect){(int)MAX(over.left, box.left), (int)MAX(over.top, box.top),
                         (int)MIN(over.left + over.width, box.right),
                         (int)MIN(over.top + over.height, box.bottom)};
}
