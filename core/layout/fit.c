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

struct region fit_picture(const struct sizing *sizing, int picture_width, int picture_height, struct rect box)
{
    double width = rect_width(box), height = rect_height(box);
    /* A box that took its shape from the picture differs from that shape only by rounding. */
    bool shaped_by_picture =
        (sizing->fit == FIT_INSIDE || sizing->width.unit == UNIT_ABSENT ||
         sizing->height.unit == UNIT_ABSENT) &&
        fabs(width * picture_height - height * picture_width) <= picture_width + picture_height;
    if (shaped_by_picture || sizing->fit == FIT_FILL)
        return (struct region){box.left, box.top, width, height};

    double scale = fit_scale(sizing->fit == FIT_COVER ? FIT_COVER : FIT_CONTAIN, picture_width,
                             picture_height, width, height);
    struct region over = {0, 0, whole_side(picture_width * scale), whole_side(picture_height * scale)};
    int column = (int)sizing->position % 3, row = (int)sizing->position / 3;
    /* Whole pixels keep a plain crop sharp. An odd one left over goes to the side that sharp gives it. */
    over.left = box.left + floor((width - over.width) * column / 2);
    over.top = box.top + floor((height - over.height) * row / 2);
    return over;
}

struct rect fitted_area(struct region over, struct rect box)
{
    return (struct rect){(int)MAX(over.left, box.left), (int)MAX(over.top, box.top),
                         (int)MIN(over.left + over.width, box.right),
                         (int)MIN(over.top + over.height, box.bottom)};
}
