/* Image file formats, and the choices that a client has in writing one. */
#pragma once

#include <stdbool.h>

/* Files are recognised in this order. Each has a row in format.c, from which all else is derived. */
enum image_format {
    FORMAT_PNG,
    FORMAT_JPEG,
    FORMAT_WEBP,
    FORMAT_GIF,
    FORMAT_APNG, /* Only written: such a file is read as a PNG. */
    FORMAT_AVIF,
    FORMAT_HEIC,
    FORMAT_JXL,
    FORMAT_SVG,
    FORMAT_TIFF,
    FORMAT_BMP,
    FORMAT_ICO,
    FORMAT_DDS,
    FORMAT_PSD,
    FORMAT_EXR,
    FORMAT_HDR,
    FORMAT_TGA,
    FORMAT_COUNT
};

enum format_trait {
    /* These three follow from a row's readers and writers. */
    FORMAT_IS_READ = 1 << 0,
    FORMAT_IS_WRITTEN = 1 << 1,
    FORMAT_MOVES = 1 << 12, /* An animation can be written in it. */

    /* Of the files that are written. */
    FORMAT_HAS_ALPHA = 1 << 2,      /* A pixel may be clear. Without it, the picture goes on a matte. */
    FORMAT_HAS_SOFT_ALPHA = 1 << 3, /* It may be partly clear, too. */
    FORMAT_HAS_16_BITS = 1 << 4,
    FORMAT_HAS_LOSSLESS = 1 << 5,
    FORMAT_HAS_QUALITY = 1 << 6,
    FORMAT_HAS_PALETTE = 1 << 7,
    FORMAT_IS_NEGOTIATED = 1 << 8, /* Not every client shows it, so `auto` needs it named in Accept. */

    /* Of the format. */
    FORMAT_IS_ANIMATED = 1 << 9,  /* A file may hold frames. */
    FORMAT_IS_VECTOR = 1 << 10,   /* It is drawn at the size at which it is shown. */
    FORMAT_IS_CONFINED = 1 << 11, /* Its library runs in a process of its own. */
};

enum { MAX_EXTENSIONS = 4 };

struct format_traits {
    const char *name, *title, *media_type; /* "jpeg", "JPEG" and "image/jpeg". */
    /* Without the dot, the usual one first. The unused ones are NULL. */
    const char *extensions[MAX_EXTENSIONS];
    unsigned flags;   /* Of enum format_trait. */
    int longest_side; /* That can be written. */
    /* See codec.h. Either may be NULL. */
    const struct format_reader *reader;
    const struct format_writer *writer;
    /* See frames/list.h and frames/patch.h. Either may be NULL. */
    const struct frame_reader *frame_reader;
    const struct frame_writer *frame_writer;
};

const struct format_traits *format_traits(enum image_format format);
const char *format_name(enum image_format format);
const char *format_media_type(enum image_format format);

/* Whether the format has every one of `traits`. */
bool format_has(enum image_format format, unsigned traits);

/* Finds a format by its name or an extension, in any letter case. */
bool format_named(const char *name, enum image_format *format);

enum format_list_style {
    FORMAT_TITLES,      /* PNG, JPEG or WebP */
    FORMAT_NAMES,       /* "png", "jpeg" or "webp" */
    FORMAT_EXTENSIONS,  /* .png, .jpg or .webp */
    FORMAT_MEDIA_TYPES, /* image/png, image/jpeg, image/webp */
};

struct format_list {
    char text[FORMAT_COUNT * 32];
};

/* The formats that have every one of `traits`, for a message or a header. */
struct format_list format_list(unsigned traits, enum format_list_style style);

/* Distinct formats, the best first. The unused places are 0. */
struct format_order {
    int count;
    enum image_format formats[FORMAT_COUNT];
};

enum effort { EFFORT_FAST, EFFORT_SMALL };

struct file_options {
    enum image_format format;
    int quality;            /* 1 to 100; JPEG, WebP and AVIF. */
    bool quality_is_stated; /* If not, AVIF takes a default of its own. */
    bool lossless;          /* WebP. */
    enum effort effort;
    int depth;          /* 8, or 16 for PNG. */
    bool premultiplied; /* There may be light where alpha is zero. The renderer sets it from output.alpha. */
    int colours;        /* The most in a palette, 2 to 256; or 0 for none, unless the format needs one. */
    double dither;      /* 0 to 1, with a palette. */
    struct format_order preferred; /* What the automatic format tries before JPEG and PNG. */
};
