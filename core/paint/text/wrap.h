/*
 * Shaped text to lines, in time proportional to its length. (PangoLayout shapes the rest of a paragraph
 * again for each line, and cannot be stopped.) Lengths are in ems unless they say otherwise.
 */
#pragma once

#include "core/paint/text/shape.h"

struct text_line {
    int first, end;               /* Clusters, without the spaces that end it. */
    int next;                     /* Where the next line starts. */
    const struct cluster *ending; /* An ellipsis or hyphen, or NULL. */
    double width, baseline;
    bool ends_paragraph, splits_word;
};

struct wrapping {
    double size; /* An em in pixels, after shrinking. */
    double width, height, first_baseline;
    int line_count; /* At least 1. */
    bool fits;      /* Nothing is cut off or sticks out, and no word is split. */
};

/* A stroke lies inside the box, this many pixels from each side. */
double stroke_margin(const struct text *text);

/*
 * Wraps, shrinks and balances the text in a box. Its sides are in pixels, and either may be infinite.
 * The lines are added to `lines`, unless that is NULL.
 */
struct wrapping wrap_in_box(const struct shaped_text *shaped, double width, double height, GArray *lines);

/* Writes the indices of a line's clusters, from left to right. */
void line_visual_order(const struct shaped_text *shaped, const struct text_line *line, int *order);
