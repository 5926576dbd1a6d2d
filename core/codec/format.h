/* Image file formats, and the choices that a client has in writing one. */
#pragma once

#include <stdbool.h>

enum image_format { FORMAT_PNG, FORMAT_JPEG, FORMAT_WEBP, FORMAT_GIF, FORMAT_COUNT };

/* "png" and "image/png". */
const char *format_name(enum image_format format);
const char *format_media_type(enum image_format format);
bool format_can_be_written(enum image_format format);

enum effort { EFFORT_FAST, EFFORT_SMALL };

struct file_options {
    enum image_format format;
    int quality;   /* 1 to 100; JPEG and WebP. */
    bool lossless; /* WebP. */
    enum effort effort;
    int depth;          /* 8, or 16 for PNG. */
    bool premultiplied; /* There may be light where alpha is zero. The renderer sets it from output.alpha. */
};
