#include "core/animation/easing.h"

#include <math.h>

/* A cubic Bézier curve from 0 to 1. */
static double along_curve(double first, double second, double t)
{
    return 3 * (1 - t) * t * ((1 - t) * first + t * second) + t * t * t;
}

/* The curve's x never falls, so halving finds where it is `x`. */
static double ease_by_curve(const struct easing *easing, double x)
{
    if (x <= 0 || x >= 1)
        return x;
    double low = 0, high = 1;
    for (int i = 0; i < 40; i++) {
        double middle = (low + high) / 2;
        *(along_curve(easing->x1, easing->x2, middle) < x ? &low : &high) = middle;
    }
    return along_curve(easing->y1, easing->y2, low);
}

static double ease_by_steps(const struct easing *easing, double fraction)
{
    double jumps = easing->steps - 1 + easing->jumps_first + easing->jumps_last;
    return fmin(floor(fraction * easing->steps) + easing->jumps_first, jumps) / jumps;
}

double ease(const struct easing *easing, double fraction)
{
    return easing->kind == EASING_BEZIER  ? ease_by_curve(easing, fraction)
           : easing->kind == EASING_STEPS ? ease_by_steps(easing, fraction)
                                          : fraction;
}
