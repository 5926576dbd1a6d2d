#include "core/filter/homography.h"

#include <math.h>

struct homography homography_affine(double xx, double xy, double x0, double yx, double yy, double y0)
{
    return (struct homography){{{xx, xy, x0}, {yx, yy, y0}, {0, 0, 1}}};
}

struct homography homography_move(double x, double y)
{
    return homography_affine(1, 0, x, 0, 1, y);
}

struct homography homography_rotation(double degrees)
{
    double radians = fmod(degrees, 360) * M_PI / 180, cosine = cos(radians), sine = sin(radians);
    if (fmod(degrees, 90) == 0) {
        cosine = round(cosine);
        sine = round(sine);
    }
    return homography_affine(cosine, -sine, 0, sine, cosine, 0);
}

struct homography homography_then(struct homography first, struct homography second)
{
    struct homography both = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int i = 0; i < 3; i++)
                both.m[row][column] += second.m[row][i] * first.m[i][column];
    return both;
}

static double cofactor(const struct homography *map, int row, int column)
{
    int r1 = (row + 1) % 3, r2 = (row + 2) % 3, c1 = (column + 1) % 3, c2 = (column + 2) % 3;
    return map->m[r1][c1] * map->m[r2][c2] - map->m[r1][c2] * map->m[r2][c1];
}

struct homography homography_inverse(struct homography map)
{
    double determinant = 0;
    for (int column = 0; column < 3; column++)
        determinant += map.m[0][column] * cofactor(&map, 0, column);

    struct homography inverse;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            inverse.m[column][row] = cofactor(&map, row, column) / determinant;
    return inverse;
}

struct homography homography_onto(struct rect from, const struct point to[4])
{
    /* From the unit square: the bottom row is what makes (1, 1) land on the third corner. */
    struct point side = {to[1].x - to[2].x, to[1].y - to[2].y}, foot = {to[3].x - to[2].x, to[3].y - to[2].y};
    struct point skew = {to[0].x - to[1].x - foot.x, to[0].y - to[1].y - foot.y};
    double area = side.x * foot.y - side.y * foot.x;
    double wx = (skew.x * foot.y - skew.y * foot.x) / area, wy = (side.x * skew.y - side.y * skew.x) / area;
    struct homography from_square = {{{to[1].x * (wx + 1) - to[0].x, to[3].x * (wy + 1) - to[0].x, to[0].x},
                                      {to[1].y * (wx + 1) - to[0].y, to[3].y * (wy + 1) - to[0].y, to[0].y},
                                      {wx, wy, 1}}};

    struct homography to_rect =
        homography_affine(rect_width(from), 0, from.left, 0, rect_height(from), from.top);
    return homography_then(homography_inverse(to_rect), from_square);
}

static double row_times(const double row[3], struct point point)
{
    return row[0] * point.x + row[1] * point.y + row[2];
}

struct point homography_apply(const struct homography *map, struct point point)
{
    double w = row_times(map->m[2], point);
    return (struct point){row_times(map->m[0], point) / w, row_times(map->m[1], point) / w};
}

static struct point corner_of(struct rect rect, int corner)
{
    return (struct point){corner == 1 || corner == 2 ? rect.right : rect.left,
                          corner < 2 ? rect.top : rect.bottom};
}

void homography_corners(const struct homography *map, struct rect rect, struct point corners[4])
{
    for (int i = 0; i < 4; i++)
        corners[i] = homography_apply(map, corner_of(rect, i));
}

struct rect homography_bounds(const struct homography *map, struct rect rect)
{
    static const double ROUNDING_ERROR = 1e-6;
    if (rect_is_empty(rect))
        return (struct rect){0};
    struct point low = {FAR_AWAY, FAR_AWAY}, high = {-FAR_AWAY, -FAR_AWAY};
    for (int i = 0; i < 4; i++) {
        /* Beyond the horizon. */
        if (!(row_times(map->m[2], corner_of(rect, i)) > 0))
            return (struct rect){-FAR_AWAY, -FAR_AWAY, FAR_AWAY, FAR_AWAY};
        struct point point = homography_apply(map, corner_of(rect, i));
        low = (struct point){fmin(low.x, point.x), fmin(low.y, point.y)};
        high = (struct point){fmax(high.x, point.x), fmax(high.y, point.y)};
    }
    return (struct rect){(int)floor(fmax(low.x, -FAR_AWAY) + ROUNDING_ERROR),
                         (int)floor(fmax(low.y, -FAR_AWAY) + ROUNDING_ERROR),
                         (int)ceil(fmin(high.x, FAR_AWAY) - ROUNDING_ERROR),
                         (int)ceil(fmin(high.y, FAR_AWAY) - ROUNDING_ERROR)};
}

bool homography_is_exact(const struct homography *map)
{
    const double(*m)[3] = map->m;
    for (int row = 0; row < 2; row++)
        if (m[row][0] * m[row][1] != 0 || fabs(m[row][0] + m[row][1]) != 1 || m[row][2] != floor(m[row][2]))
            return false;
    return m[2][0] == 0 && m[2][1] == 0 && m[2][2] == 1;
}
