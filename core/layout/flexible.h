/* Sharing out a length, as section 9.7 of CSS Flexible Box Layout does. */
#pragma once

#include <stdbool.h>

struct flexible {
    double base;
    double inset; /* The part of `base` that does not count towards its share of shrinking. */
    double least, most, grow, shrink;

    double size; /* The result. */
    bool frozen;
};

void flexibles_resolve(struct flexible *flexibles, int count, double length);
