/* Renders scenes in this process. Whatever goes wrong fails the test; memory lasts until the test ends. */
#pragma once

#include "core/render.h"
#include "tests/support/bitmap.h"

/* What draws the scenes; a test may change its limits, pool and cache. */
extern struct renderer test_renderer;
extern size_t test_held_nbytes; /* For plan_survey. */

struct attempt {
    struct error error; /* STATUS_OK on success. */
    struct plan_cost cost;
    struct bitmap picture; /* Of a still PNG or WebP. */
    const uint8_t *file;
    size_t file_nbytes;
    enum image_format format;
    double stage_seconds[STAGE_COUNT];
};

/* The scene is JSON with single quotes for double ones. */
struct attempt attempt_scene(const char *scene);
struct bitmap draw_scene(const char *scene);
#define DRAW(...) draw_scene(text_of(__VA_ARGS__))

/* Premultiplied output, of layers on a clear canvas of this size. */
#define DRAW_LAYERS(width, height, ...) \
    DRAW("{'canvas':{'width':%d,'height':%d},'output':{'alpha':'premultiplied'},'layers':[%s]}", width, \
         height, text_of(__VA_ARGS__))
