/* The parts of a scene that concern time, as plain data. Times are in seconds. */
#pragma once

#include <stdbool.h>

enum { MAX_SECONDS = 3600, MAX_FPS = 1000, DEFAULT_FPS = 24 };

/* Times this close are the same, so that rounding never decides which of two pictures shows. */
#define TIME_TOLERANCE 1e-6

/* An image that is cut into a grid of cells, which are shown in turn, row by row. */
struct flipbook {
    int columns, rows; /* No columns: the image is no flipbook. */
    int start, count;  /* Within the grid; `count` is from 1. */
    double fps;
};

/* One of CSS's easing functions. All zero is linear. */
struct easing {
    enum { EASING_LINEAR, EASING_BEZIER, EASING_STEPS } kind;
    double x1, y1, x2, y2;        /* The curve's control points; x is from 0 to 1. */
    int steps;                    /* From 1, or from 2 if there is a jump at neither end. */
    bool jumps_first, jumps_last; /* At the very start, and at the very end. */
};

enum property {
    PROPERTY_X,
    PROPERTY_Y,
    PROPERTY_WIDTH,
    PROPERTY_HEIGHT,
    PROPERTY_ROTATE,
    PROPERTY_OPACITY,
    PROPERTY_TINT,
    PROPERTY_INTENSITY,
    PROPERTY_OCCLUSION,
    PROPERTY_BLUR,
    PROPERTY_COUNT
};

struct keyframe {
    double at;
    struct easing easing; /* Towards the next. */
    double values[4];     /* A tint's r, g, b and a; anything else has only the first. */
    bool percent;         /* Of a length. All of a width's or height's keyframes agree in this. */
};

/* The keyframes that give one property, in order of time. There may be none. */
struct track {
    const struct keyframe *keyframes;
    int count;
};

/* Where `x` or `y` is on its way between two keyframes, which may differ in their units. */
struct travel {
    const struct keyframe *from, *to; /* NULL if it has no keyframes. */
    double progress;                  /* 0 at `from` and 1 at `to`; it may overshoot. */
};

/* What a layer shows at one time. It is all zero until core/animation/moment.h sets it. */
struct instant {
    bool waiting;            /* For its delay to pass. It keeps its room, but is not drawn. */
    bool resizing;           /* Its width or height is between two keyframes. */
    int cel;                 /* Of its source's cels. */
    int cell;                /* Of its flipbook, counted from `start`. */
    int frame, mask_frame;   /* Of its animated files. */
    struct travel travel[2]; /* In place of `x` and `y`. */
};

enum { LOOP_AUTOMATIC = -1, MAX_LOOP = 65535 };

struct animation {
    bool present;
    double duration; /* 0: that of the longest layer. */
    double fps;      /* 0: a frame for each change. */
    int loop;        /* Times played, 0 for ever, or LOOP_AUTOMATIC for as the longest file says. */
};
