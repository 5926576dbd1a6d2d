/* Text measured and drawn in one call, for the suites of this folder. A side of 0 is unbounded. */
#pragma once

#include <math.h>

#include "core/paint/text.h"
#include "tests/support/image_files.h"
#include "tests/support/suite.h"

static const struct deadline never;

/* 20 pixels, in lines of 30, unless it says otherwise. */
static inline struct text completed(struct text text)
{
    text.style.size = text.style.size > 0 ? text.style.size : 20;
    text.line_height = text.line_height > 0 ? text.line_height : 1.5;
    text.style.weight = text.style.weight ? text.style.weight : 400;
    text.style.fill.colour.a = text.style.fill.colour.a > 0 ? text.style.fill.colour.a : 1;
    return text;
}

struct set_text {
    struct shaped_text *shaped;
    struct text_layout *layout;
    struct text_extent extent;
};

static inline struct set_text set_text(const struct text *text, double width, double height, double scale)
{
    struct error error;
    struct set_text set = {.shaped = text_shape(text, 1000, false, &never, &error)};
    if (set.shaped)
        set.layout = text_lay_out(set.shaped, width > 0 ? width : INFINITY, height > 0 ? height : INFINITY,
                                  scale, &never, &set.extent, &error);
    if (!set.layout)
        ck_abort_msg("%s", error.detail);
    return set;
}

static inline void set_text_free(struct set_text *set)
{
    text_layout_free(set->layout);
    shaped_text_free(set->shaped);
}

static inline struct error refusal_of(struct text text, const struct deadline *deadline)
{
    struct error error;
    text = completed(text);
    ck_assert_ptr_null(text_shape(&text, 1000, false, deadline, &error));
    return error;
}

static inline struct text_extent extent_of(struct text text, double width, double height)
{
    text = completed(text);
    struct set_text set = set_text(&text, width, height, 1);
    set_text_free(&set);
    return set.extent;
}

static inline struct picture drawn(const struct set_text *set, struct rect area)
{
    struct picture picture = image_blank(PIXELS_RGBA8, rect_width(area), rect_height(area));
    struct text_window window = {&picture, area.left, area.top, 0, picture.height};
    ck_assert(text_draw(set->layout, &window, &never, &(struct error){0}));
    return picture;
}

static inline struct picture window_of(struct text text, int width, int height, struct rect area)
{
    text = completed(text);
    struct set_text set = set_text(&text, width, height, 1);
    struct picture picture = drawn(&set, area);
    set_text_free(&set);
    return picture;
}

static inline struct picture picture_of(struct text text, int width, int height)
{
    return window_of(text, width, height, rect_at(0, 0, 400, 200));
}

/* Frees both. */
static inline double difference(struct picture a, struct picture b)
{
    double rms = image_rms_difference(&a, &b);
    image_free(&a);
    image_free(&b);
    return rms;
}

static inline int count_of(const struct picture *picture, uint32_t rgba)
{
    int count = 0;
    for (int i = 0; i < picture->width * picture->height; i++)
        count += GUINT32_FROM_BE(*(uint32_t *)image_pixel(picture, i % picture->width, i / picture->width)) ==
                 rgba;
    return count;
}
