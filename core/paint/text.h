/* Text, shaped and drawn. Every function but text_set_font_folder may be called from any thread. */
#pragma once

#include "core/paint/colour.h"
#include "core/runtime/deadline.h"
#include "core/runtime/picture.h"

enum text_align { ALIGN_START, ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT, ALIGN_END, ALIGN_JUSTIFY };
enum text_valign { VALIGN_TOP, VALIGN_MIDDLE, VALIGN_BOTTOM };

/* Lengths are in pixels. */
struct text {
    const char *string; /* UTF-8, never markup. */
    const char *font;   /* A family; NULL for the default. */
    double size;
    double min_size; /* 0: never shrunk. */
    int weight;      /* 100 to 1000. */
    bool italic;
    struct colour colour;
    enum text_align align;
    enum text_valign valign;
    double line_height;  /* A multiple of the size; 0 for the font's own. */
    int max_lines;       /* 0: any number. */
    double stroke_width; /* 0: none. */
    struct colour stroke_colour;
};

/* Adds a folder to the system's fonts. Called at most once, before any other function. Loads nothing yet. */
void text_set_font_folder(const char *path);

/* Calls `visit` with each installed family, in order of name. */
void text_list_fonts(void (*visit)(void *context, const char *family), void *context);

/* Placed glyphs, which need nothing of the thread that shaped them. */
struct text_layout;

struct text_extent {
    int width, height;     /* The box: as asked, or else what the text needs; at least 1. */
    struct rect ink;       /* All that is drawn, from the box's top left. It may pass the box, or be empty. */
    size_t working_nbytes; /* The most that the layout and its drawing hold, beside the picture. */
    double seconds;        /* A rough estimate of drawing all of it. */
};

/*
 * Lays the text out in a box; a width or height of 0 is unbounded. `text` is borrowed until the layout is
 * freed. NULL on failure, as for a font that is not installed; the error has no place.
 */
struct text_layout *text_lay_out(const struct text *text, int width, int height,
                                 const struct deadline *deadline, struct text_extent *extent,
                                 struct error *error);

/*
 * Overwrites a PIXELS_RGBA8 picture that has all its rows with sRGB and straight alpha. The picture's
 * top left is at (left, top) from the box's.
 */
bool text_draw(const struct text_layout *layout, const struct picture *picture, int left, int top,
               const struct deadline *deadline, struct error *error);

/* Accepts NULL. */
void text_layout_free(struct text_layout *layout);
