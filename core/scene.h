/*
 * What to draw, as plain data. Whoever builds a scene owns all it points to, has kept every value in the
 * range stated here, and leaves it unchanged while it is planned and rendered.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "core/blend/modes.h"
#include "core/blend/transfer.h"
#include "core/codec/format.h"
#include "core/filter/adjust.h"
#include "core/filter/colour_filters.h"
#include "core/filter/filter.h"
#include "core/paint/fill.h"
#include "core/paint/qr.h"
#include "core/paint/text.h"
#include "core/runtime/rect.h"
#include "core/timing.h"

/* No length, offset or corner is further from 0 than this, in pixels or percent. */
enum { MAX_COORDINATE = 1000000 };

enum unit { UNIT_ABSENT, UNIT_PIXELS, UNIT_PERCENT, UNIT_AUTO /* Only of a margin. */ };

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

/* Ways to position a picture, besides the anchors. */
enum { POSITION_ATTENTION = ANCHOR_BOTTOM_RIGHT + 1, POSITION_FOCUS };

enum fit { FIT_COVER, FIT_CONTAIN, FIT_FILL, FIT_INSIDE };

/* A box, and how a picture is put in it. A layer's lengths are from 0, and the output's above it. */
struct sizing {
    struct length width, height;
    enum fit fit;
    int position;    /* An enum anchor, or one of the two above. */
    double focus[2]; /* With POSITION_FOCUS: fractions of the picture's width and height. */
    enum filter filter;
    bool enlarge;
};

static inline bool sizing_resizes(const struct sizing *sizing)
{
    return sizing->width.unit != UNIT_ABSENT || sizing->height.unit != UNIT_ABSENT;
}

enum { DIGEST_NBYTES = 32 };

/* Where an atlas has put a picture in its sheet. */
struct sprite {
    struct rect packed; /* In the sheet; not empty, but not yet known to lie within it. */
    int turned;         /* A boolean: it was turned a quarter clockwise to be packed. */
    int left, top;      /* Where that part lies in the whole sprite, which holds it and is otherwise clear. */
    int width, height;
};

/* An image file. Layers that point to the same source share its decoding. */
struct source {
    const uint8_t *bytes;
    size_t nbytes;
    const char *pointer; /* Goes into errors about this image. */
    /* The SHA-256 of a file that is likely to come again, such as an asset; else NULL. */
    const uint8_t *digest;
    /* For a sheet whose pictures are shown in turn, the seconds that each lasts, above 0; else none. */
    const double *cel_seconds;
    int cel_count;
    const struct sprite *sprites; /* In place of the whole file: one, or one for each cel. Or NULL. */
};

static inline const struct sprite *source_sprite(const struct source *source, int cel)
{
    return source->sprites ? &source->sprites[cel] : NULL;
}

/* Of the upright, trimmed source; from 0. Without a width or height it reaches to the edge. */
struct crop {
    struct length x, y, width, height;
};

struct trim {
    bool present;
    int threshold; /* 0 to 255. */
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

/* What a layer and the output may both have done to them after resizing, in this order. */
struct finish {
    double sharpen; /* 0 to 10. */
    struct colour_filters adjust;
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

/* In CSS's order. Corners are numbered clockwise too, from the top left. */
enum side { SIDE_TOP, SIDE_RIGHT, SIDE_BOTTOM, SIDE_LEFT };

struct background {
    bool present;
    struct fill fill;
};

struct border {
    double width; /* From 0. */
    struct colour colour;
};

enum layout_kind { LAYOUT_NONE, LAYOUT_ROW, LAYOUT_COLUMN, LAYOUT_GRID };
enum justification {
    JUSTIFY_START,
    JUSTIFY_CENTER,
    JUSTIFY_END,
    JUSTIFY_SPACE_BETWEEN,
    JUSTIFY_SPACE_AROUND,
    JUSTIFY_SPACE_EVENLY
};
enum alignment {
    ALIGNMENT_AUTO,
    ALIGNMENT_STRETCH,
    ALIGNMENT_START,
    ALIGNMENT_CENTER,
    ALIGNMENT_END,
    ALIGNMENT_BASELINE
};

/* How a group places its layers. */
struct flow {
    enum layout_kind layout;
    enum justification justify;
    enum alignment align; /* Never ALIGNMENT_AUTO. */
    bool wrap;
    int columns;           /* Of a grid, from 1. */
    struct length gaps[2]; /* Between rows, then between columns; from 0. */
};

/* A boolean whose default depends on other keys. */
enum choice { CHOICE_AUTOMATIC, CHOICE_NO, CHOICE_YES };

enum layer_kind { LAYER_IMAGE, LAYER_FILL, LAYER_TEXT, LAYER_GROUP, LAYER_QR };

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
    /* Of a group. Without it, only its box, flow, opacity, radius and mask may differ from the defaults. */
    bool isolate;

    const struct source *image;
    struct crop crop; /* Of the image, as are the next seven. */
    struct trim trim;
    double zoom;            /* Multiplies its own size; above 0. */
    struct length slice[4]; /* By enum side, in the image's pixels, from 0; all absent, or none. */
    struct swaps palette;
    enum shown_channel channel;
    enum choice converts_profile;
    bool filter_is_stated;
    struct fill fill;
    struct text text;
    struct qr qr;
    struct layer_list group;
    struct flow flow; /* Of the group. */
    enum choice clip; /* Of the group: see layer_clips. */

    struct length x, y;
    struct sizing sizing;
    enum anchor anchor;
    struct length min_size[2], max_size[2]; /* Width and height, from 0. */
    struct length padding[4], margin[4];    /* By enum side; padding is from 0. */
    struct background background;
    struct border border;

    /* In a group that has a layout. */
    bool absolute;
    enum alignment align_self;
    float grow, shrink; /* From 0; but see layer_shrink. */

    enum flip flip;
    struct finish finish;
    struct length radius[4]; /* Of each corner, from 0; a percentage is of the box's own width and height. */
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

    struct flipbook flipbook;   /* Of the image. */
    const struct track *tracks; /* One for each enum property; NULL without keyframes. */
    double delay;               /* Of its clock, and so of its layers' too; 0 to MAX_SECONDS. */
    struct instant now;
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
    /* The format is one of file.preferred; else JPEG if the picture is opaque; else PNG. */
    bool automatic_format;
    enum output_alpha alpha;
    bool has_matte; /* JPEG without one gets white. */
    struct colour matte;
    double scale;         /* Of the whole scene, 0.1 to 8. */
    struct sizing sizing; /* A percentage is of the canvas. */
    struct finish finish;
    double exposure; /* Stops, -32 to 32. */
    enum tonemap tonemap;
    struct bloom bloom;
    enum choice animate; /* See scene_is_animated. */
    bool has_time;
    double time; /* Of the still; 0 to MAX_SECONDS. */
};

/* Start from default_scene. Errors about the canvas and output have the pointers "/canvas" and "/output". */
struct scene {
    struct canvas canvas;
    struct layer_list stack;
    struct animation animation;
    struct output output;
    bool compares; /* The picture is the difference between the stack's two layers, which are visible. */
};

extern const struct layer default_layer;
extern const struct scene default_scene;

/* The layer's `shrink`, or while that is negative the default for its kind. */
double layer_shrink(const struct layer *layer);

/* Whether the output is to have every frame, if anything moves. Its format then has FORMAT_MOVES, or is
 * automatic. */
bool scene_is_animated(const struct scene *scene);

bool layer_has_radius(const struct layer *layer);

static inline bool layer_is_sliced(const struct layer *layer)
{
    return layer->slice[SIDE_TOP].unit != UNIT_ABSENT;
}

/* Whether it shows one part of its file after another. */
static inline bool layer_has_cells(const struct layer *layer)
{
    return layer->flipbook.columns > 0 || layer->image->cel_count > 1;
}

/* Whether its radius, and for a group its box, cut what it holds. */
bool layer_clips(const struct layer *layer);

/* Fails as a wrong scene. `key` is the layer's key to blame, or NULL to blame the whole layer. */
__attribute__((format(printf, 4, 0))) bool fail_in_layer(struct error *error, const struct layer *layer,
                                                         const char *key, const char *format,
                                                         va_list arguments);
