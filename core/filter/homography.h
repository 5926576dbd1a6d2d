/* Mappings of the plane that keep lines straight: moves, turns, flips and perspective. */
#pragma once

#include <stdbool.h>

#include "core/runtime/rect.h"

/* Pixel (x, y) covers the square from that point to (x + 1, y + 1). */
struct point {
    double x, y;
};

/* Multiplies the column (x, y, 1). */
struct homography {
    double m[3][3];
};

/* Further out than this, a position is held here, so that sums of a few still fit an int. */
enum { FAR_AWAY = 1 << 28 };

/* x' = xx x + xy y + x0, and y' likewise. */
struct homography homography_affine(double xx, double xy, double x0, double yx, double yy, double y0);

struct homography homography_move(double x, double y);

/* Clockwise about the origin; exact for quarter turns. */
struct homography homography_rotation(double degrees);

/* `first`, then `second`. */
struct homography homography_then(struct homography first, struct homography second);

struct homography homography_inverse(struct homography map);

/* Takes the corners of `from`, clockwise from the top left, to those of a convex quadrilateral. */
struct homography homography_onto(struct rect from, const struct point to[4]);

struct point homography_apply(const struct homography *map, struct point point);

/* Where the corners go, clockwise from the top left. */
void homography_corners(const struct homography *map, struct rect rect, struct point corners[4]);

/* The pixels that the mapped rectangle touches. */
struct rect homography_bounds(const struct homography *map, struct rect rect);

/* Whether it takes pixels to pixels, one for one. */
bool homography_is_exact(const struct homography *map);
