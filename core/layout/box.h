/* Where a visible layer lies. Positions are whole pixels of the scaled canvas, before any rotation. */
#pragma once

#include "core/filter/homography.h"
#include "core/layout/fit.h"
#include "core/probe/probe.h"

/* From the bottom up. */
struct box_list {
    const struct box *boxes;
    int count;
};

struct box {
    const struct layer *layer;
    int index;           /* Among all boxes of the layout; the same at every time. */
    double scale;        /* The layer's own pixel values are still to be multiplied by this. */
    struct rect outer;   /* With padding and border. It may be empty. */
    struct rect inner;   /* Inside the border. */
    struct rect content; /* Inside the padding. */
    struct point pivot;  /* Where the centre of `outer` lies once the box is turned. */
    /* Keyframes move the pivot, and lengthen the sides, by these fractions of a pixel. */
    struct point glide, stretch;

    union {
        struct {
            const struct image_facts *facts;
            struct rect crop;   /* Of the upright image. */
            struct region over; /* What the crop is stretched over. It may pass `content`. */
            int slice[4];       /* By enum side, in the crop's pixels. */
        } image;
        struct {
            const struct text_layout *layout; /* NULL if nothing is drawn. */
            struct text_extent extent;
        } text;
        struct {
            const struct qr_symbol *symbol; /* NULL if nothing is drawn. */
            struct rect area;
        } qr;
        struct box_list group;
    };
};

/* One of the layer's lengths in the canvas's pixels. A percentage is of `whole` such pixels. */
static inline double box_length(const struct box *box, struct length length, int whole)
{
    return length.unit == UNIT_PIXELS ? length.value * box->scale : length_in(length, whole);
}
