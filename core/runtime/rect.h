#pragma once

#include <stdbool.h>

#include "core/runtime/numbers.h"

/* Whole pixels, from (left, top) up to but without (right, bottom). */
struct rect {
    int left, top, right, bottom;
};

/* A rectangle that need not lie on whole pixels. */
struct region {
    double left, top, width, height;
};

static inline struct rect rect_at(int left, int top, int width, int height)
{
    return (struct rect){left, top, left + width, top + height};
}

static inline int rect_width(struct rect rect)
{
    return rect.right - rect.left;
}

static inline int rect_height(struct rect rect)
{
    return rect.bottom - rect.top;
}

static inline bool rect_is_empty(struct rect rect)
{
    return rect.left >= rect.right || rect.top >= rect.bottom;
}

static inline double rect_pixels(struct rect rect)
{
    return rect_is_empty(rect) ? 0 : (double)rect_width(rect) * rect_height(rect);
}

static inline bool rect_holds(struct rect outer, struct rect inner)
{
    return outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right &&
           outer.bottom >= inner.bottom;
}

/* All zero where they do not meet. */
static inline struct rect rect_overlap(struct rect a, struct rect b)
{
    struct rect both = {MAX(a.left, b.left), MAX(a.top, b.top), MIN(a.right, b.right),
                        MIN(a.bottom, b.bottom)};
    return rect_is_empty(both) ? (struct rect){0} : both;
}

/* The least that holds both. */
static inline struct rect rect_around(struct rect a, struct rect b)
{
    if (rect_is_empty(a) || rect_is_empty(b))
        return rect_is_empty(a) ? b : a;
    return (struct rect){MIN(a.left, b.left), MIN(a.top, b.top), MAX(a.right, b.right),
                         MAX(a.bottom, b.bottom)};
}

static inline struct rect rect_moved(struct rect rect, int x, int y)
{
    return (struct rect){rect.left + x, rect.top + y, rect.right + x, rect.bottom + y};
}

/* An empty one stays empty. */
static inline struct rect rect_grown(struct rect rect, int margin)
{
    if (rect_is_empty(rect))
        return rect;
    return (struct rect){rect.left - margin, rect.top - margin, rect.right + margin, rect.bottom + margin};
}

/* Four rectangles that cover all of `outer` but `inner`, which lies within it or is empty. */
static inline void rect_sides_around(struct rect inner, struct rect outer, struct rect sides[4])
{
    if (rect_is_empty(inner))
        inner = (struct rect){outer.left, outer.top, outer.right, outer.top};
    sides[0] = (struct rect){outer.left, outer.top, outer.right, inner.top};
    sides[1] = (struct rect){outer.left, inner.top, inner.left, inner.bottom};
    sides[2] = (struct rect){inner.right, inner.top, outer.right, inner.bottom};
    sides[3] = (struct rect){outer.left, inner.bottom, outer.right, outer.bottom};
}
