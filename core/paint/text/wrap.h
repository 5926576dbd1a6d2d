/*
 * Shaped text to lines, in time proportional to its length. (PangoLayout shapes the rest of a paragraph
 * again for each line, and cannot be stopped.) Lengths are in ems.
 */
#pragma once

#include "core/paint/text/shape.h"

struct room {
    double width, height; /* Either may be infinite. */
    int max_lines;
    double line_height; /* 0: that of the fonts on each line. */
};

struct line {
    int first, end;               /* Clusters, without the spaces that end it. */
    int next;                     /* Where the next line starts. */
    const struct cluster *ending; /* An ellipsis or hyphen, or NULL. */
    double width, baseline;
    bool ends_paragraph, splits_word;
};

struct wrapping {
    double width, height;
    bool fits; /* Nothing is cut off or sticks out, and no word is split. */
};

/* Replaces the contents of `lines`, leaving at least one. */
struct wrapping wrap_lines(const struct shaped *shaped, const struct room *room, GArray *lines);

/* Writes the indices of a line's clusters, from left to right. */
void line_visual_order(const struct shaped *shaped, const struct line *line, int *order);
