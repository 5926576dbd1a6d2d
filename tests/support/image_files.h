/* Image files in memory, and the codecs driven as the renderer drives them. */
#pragma once

#include <glib.h>
#include <stdio.h>

#include <jpeglib.h>

#include "core/codec/decode.h"
#include "core/codec/encode.h"

/* Opaque 8-bit RGBA, to be freed with image_free: smooth shading, with this much seeded noise. */
struct picture image_shaded(int width, int height, int noise);
struct picture image_blank(enum pixel_format format, int width, int height);
void image_free(struct picture *picture);

static inline uint8_t *image_pixel(const struct picture *picture, int x, int y)
{
    return picture_row(picture, y) + 4 * x;
}

/* Over all four channels of two 8-bit pictures, which must be of one size. */
double image_rms_difference(const struct picture *a, const struct picture *b);

/* From an exact copy of the file, through a ring if the plan streams. No pixels on failure. */
struct picture image_try_decode(const GString *file, double wanted_scale, struct error *error);
/* The same, but as YCbCr planes if the file can give them. */
struct picture image_try_decode_planes(const GString *file, double wanted_scale, struct error *error);
struct picture image_decode(const GString *file);
struct picture image_decode_described(const struct image_header *header);
struct image_header image_header_of(const GString *file);

/* Requires decoding to fail with this status, and `words` in the detail. */
void image_expect_refusal(const GString *file, enum status status, const char *words);

/* Writes the strips last to first. */
GString *image_encode(const struct picture *picture, struct file_options options);

struct jpeg_recipe {
    /* As stored; 0 for YCbCr. CMYK and YCCK are made from the picture's four channels. */
    J_COLOR_SPACE space;
    int quality;      /* 0 for 90. */
    int across, down; /* How much finer brightness is sampled than colour; 0 for 1. */
    unsigned restart_interval;
    bool progressive, optimised, arithmetic, scan_per_channel;
    const GString *profile;
};

/* Written by libjpeg alone. */
GString *jpeg_file(const struct picture *picture, struct jpeg_recipe recipe);

/* Read by libjpeg alone, shrunk by `divisor`. No pixels if it fails. */
struct picture jpeg_pixels(const GString *file, int divisor);

/* A TIFF structure that holds only an orientation. */
GString *exif_block(int orientation, bool big_endian);

static inline void file_free(GString *file)
{
    g_string_free(file, TRUE);
}
