#include "core/render/plan/box.h"

double length_in(struct length length, int parent_pixels)
{
    if (length.unit == UNIT_ABSENT)
        return 0;
    return length.unit == UNIT_PERCENT ? length.value * parent_pixels / 100 : length.value;
}

static double whole_side(double pixels)
{
    return MAX(floor(pixels + 0.5), 1);
}

double side_in(struct length length, int parent_pixels)
{
    return length.unit == UNIT_ABSENT ? 0 : whole_side(length_in(length, parent_pixels));
}

static double scale_of(enum fit fit, double across, double down)
{
    if (across == 0 || down == 0)
        across = down = across + down == 0 ? 1 : across + down;
    double scale = fit == FIT_COVER ? MAX(across, down) : MIN(across, down);
    return fit == FIT_INSIDE ? MIN(scale, 1) : scale;
}

struct fitting fit_picture(const struct sizing *sizing, int picture_width, int picture_height,
                           int parent_width, int parent_height)
{
    double width = side_in(sizing->width, parent_width), height = side_in(sizing->height, parent_height);
    bool boxed = width > 0 && height > 0 && sizing->fit != FIT_INSIDE;
    if (boxed && sizing->fit == FIT_FILL)
        return (struct fitting){width, height, {0, 0, width, height}};

    double scale = scale_of(sizing->fit, width / picture_width, height / picture_height);
    struct region picture = {0, 0, whole_side(picture_width * scale), whole_side(picture_height * scale)};
    if (!boxed)
        return (struct fitting){picture.width, picture.height, picture};
    int column = (int)sizing->position % 3, row = (int)sizing->position / 3;
    /* Whole pixels keep a plain crop sharp. An odd one left over goes to the side that sharp gives it. */
    picture.left = floor((width - picture.width) * column / 2);
    picture.top = floor((height - picture.height) * row / 2);
    return (struct fitting){width, height, picture};
}

struct rect fitted_area(const struct fitting *fitting, struct rect box, struct region *over)
{
    *over = fitting->picture;
    over->left += box.left;
    over->top += box.top;
    return (struct rect){(int)MAX(over->left, box.left), (int)MAX(over->top, box.top),
                         (int)MIN(over->left + over->width, box.right),
                         (int)MIN(over->top + over->height, box.bottom)};
}

/* `side` is 0, 1 or 2 for the start, middle or end of the parent. */
static int place_along(int side, struct length offset, int length, int parent_start, int parent_length)
{
    double pixels = length_in(offset, parent_length);
    double start = parent_start + (parent_length - length) * side / 2.0 + (side == 2 ? -pixels : pixels);
    return (int)CLAMP(floor(start + 0.5), -FAR_AWAY / 2.0, FAR_AWAY / 2.0);
}

struct rect place_box(const struct layer *layer, int width, int height, struct rect parent)
{
    return rect_at(place_along((int)layer->anchor % 3, layer->x, width, parent.left, rect_width(parent)),
                   place_along((int)layer->anchor / 3, layer->y, height, parent.top, rect_height(parent)),
                   width, height);
}

struct homography rotation_by(double degrees)
{
    double radians = fmod(degrees, 360) * M_PI / 180, cosine = cos(radians), sine = sin(radians);
    if (fmod(degrees, 90) == 0) {
        cosine = round(cosine);
        sine = round(sine);
    }
    return homography_affine(cosine, -sine, 0, sine, cosine, 0);
}

struct point turned_size(double degrees, int width, int height)
{
    struct homography turn = rotation_by(degrees);
    double cosine = fabs(turn.m[0][0]), sine = fabs(turn.m[1][0]);
    return (struct point){ceil(width * cosine + height * sine - 1e-6),
                          ceil(width * sine + height * cosine - 1e-6)};
}
