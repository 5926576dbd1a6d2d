/* Small pictures to draw from and compare with. Memory lasts until the test ends. */
#pragma once

#include <stdint.h>

#include "core/runtime/rect.h"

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

void expect_alike(struct bitmap got, struct bitmap want, int tolerance, const char *what);
void expect_pixel(struct bitmap bitmap, int x, int y, const double want[4]);
#define EXPECT_PIXEL(bitmap, x, y, ...) expect_pixel(bitmap, x, y, (const double[]){__VA_ARGS__})

/* In whole pixels. */
double covered_area(struct bitmap bitmap);
