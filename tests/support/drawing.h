/* Renders scenes in this process. Whatever goes wrong fails the test; memory lasts until the test ends. */
#pragma once

#include "core/render.h"

/* 8-bit RGBA. */
struct bitmap {
    int width, height;
    uint8_t *pixels;
};

struct bitmap bitmap_filled(int width, int height, int r, int g, int b, int a);
struct bitmap bitmap_noise(int width, int height, bool opaque, uint64_t *seed);
uint8_t *bitmap_at(struct bitmap bitmap, int x, int y);
struct bitmap bitmap_part(struct bitmap bitmap, struct rect part);

/* A PNG in base64, with this EXIF orientation. */
const char *png_oriented(struct bitmap bitmap, int orientation);
const char *png_of(struct bitmap bitmap);

const char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* What draws the scenes; a test may change its limits, pool and cache. */
extern struct renderer test_renderer;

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

void expect_alike(struct bitmap got, struct bitmap want, int tolerance, const char *what);
void expect_pixel(struct bitmap bitmap, int x, int y, const double want[4]);
#define EXPECT_PIXEL(bitmap, x, y, ...) expect_pixel(bitmap, x, y, (const double[]){__VA_ARGS__})

/* In whole pixels. */
double covered_area(struct bitmap bitmap);
