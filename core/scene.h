/*
 * What to draw, as plain data. Whoever builds a scene owns all it points to, has kept every value in the
 * range stated here, and leaves it unchanged while it is planned and rendered.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/blend/modes.h"
#include "core/blend/transfer.h"
#include "core/codec/format.h"
#include "core/filter/adjust.h"
#include "core/filter/filter.h"
#include "core/paint/fill.h"
#include "core/paint/text.h"

/* No length, offset or corner is further from 0 than this, in pixels or percent. */
enum { MAX_COORDINATE = 1000000 };

enum unit { UNIT_ABSENT, UNIT_PIXELS, UNIT_PERCENT };

struct length {
    enum unit unit;
    double value;
};

/* Row by row: anchor % 3 is the column and anchor / 3 the row. */
enum anchor {
    ANCHOR_TOP_LEFT,
    ANCHOR_TOP,
    ANCHOR_TOP_RIGHT,
    ANCHOR_LEFT,
    ANCHOR_CENTER,
    ANCHOR_RIGHT,
    ANCHOR_BOTTOM_LEFT,
    ANCHOR_BOTTOM,
    ANCHOR_BOTTOM_RIGHT,
};

enum fit { FIT_COVER, FIT_CONTAIN, FIT_FILL, FIT_INSIDE };

/* A box, and how a picture is put in it. Present lengths are above 0. */
struct sizing {
    struct length width, height;
    enum fit fit;
    enum anchor position;
    enum filter filter;
};

enum { DIGEST_NBYTES = 32 };

/* An image file. Layers that point to the same source share its decoding. */
struct source {
    const uint8_t *bytes;
    size_t nbytes;
    const char *pointer; /* Goes into errors about this image. */
    /* The SHA-256 of a file that is likely to come again, such as an asset; else NULL. */
    const uint8_t *digest;
};

/* In the upright source's pixels, from 0. A width or height of 0 reaches to the edge. */
struct crop {
    int x, y, width, height;
};

enum mask_channel { MASK_AUTOMATIC, MASK_ALPHA, MASK_LUMINANCE };

struct mask {
    const struct source *image; /* NULL: no mask. */
    enum mask_channel channel;
    bool invert;
};

struct shadow {
    bool present;
    double x, y, blur;
    struct colour colour;
};

struct tile {
    bool present;
    struct length gap; /* From 0; a percentage is of the parent. */
};

struct corners {
    bool present;
    struct length points[4][2]; /* x and y in the parent, clockwise from the top left. */
};

enum flip { FLIP_NONE, FLIP_HORIZONTAL, FLIP_VERTICAL, FLIP_BOTH };

enum layer_kind { LAYER_IMAGE, LAYER_FILL, LAYER_TEXT, LAYER_GROUP };

struct layer_list {
    const struct layer *layers; /* From the bottom up. */
    int count;
};

/* Start from default_layer. */
struct layer {
    const char *pointer; /* Goes into errors, followed by "/" and a key where one is to blame. */
    const char *name;    /* Or NULL. */
    enum layer_kind kind;
    bool visible;
    bool premultiplied; /* Of an image. */
    /* Of a group. Without it, only its box, opacity, radius and mask may differ from the defaults. */
    bool isolate;

    const struct source *image;
    struct crop crop; /* Of the image. */
    struct fill fill;
    struct text text;
    struct layer_list group;

    struct length x, y;
    struct sizing sizing;
    enum anchor anchor;
    enum flip flip;
    struct length radius; /* From 0; a percentage is of the box's own width and height. */
    struct mask mask;
    double blur; /* Sigma, from 0. */
    struct shadow shadow;
    double rotate;          /* Degrees clockwise. */
    struct corners corners; /* Never with `rotate` or `tile`. */
    struct tile tile;

    struct blend blend;
    float opacity, occlusion; /* 0 to 1. */
    float intensity;          /* 0 to 65504. */
    struct colour tint;
};

struct canvas {
    int width, height; /* 0: from the first visible layer. */
    struct colour background;
    bool linear, hdr;
};

struct bloom {
    bool present;
    double threshold, blur, intensity; /* Each from 0. */
};

struct output {
    struct file_options file;
    /* The format is WebP if the client takes it; else JPEG if the picture is opaque; else PNG. */
    bool automatic_format, accepts_webp;
    enum output_alpha alpha;
    bool has_matte; /* JPEG without one gets white. */
    struct colour matte;
    struct sizing sizing; /* A percentage is of the canvas. */
    double exposure;      /* Stops, -32 to 32. */
    enum tonemap tonemap;
    struct bloom bloom;
};

/* Start from default_scene. Errors about the canvas and output have the pointers "/canvas" and "/output". */
struct scene {
    struct canvas canvas;
    struct layer_list stack;
    struct output output;
};

extern const struct layer default_layer;
extern const struct scene default_scene;
