/*
 * Text in three steps: shaped once, laid out in a box, and drawn. Every function may be called from any
 * thread. Shaped text and layouts never change, so any number of threads may use one at once.
 */
#pragma once

#include "core/paint/fill.h"
#include "core/runtime/deadline.h"
#include "core/runtime/picture.h"

enum text_align { ALIGN_START, ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT, ALIGN_END, ALIGN_JUSTIFY };
enum text_valign { VALIGN_TOP, VALIGN_MIDDLE, VALIGN_BOTTOM };
enum text_direction { TEXT_DIRECTION_AUTO, TEXT_DIRECTION_LTR, TEXT_DIRECTION_RTL };
enum text_decoration { DECORATION_NONE = 0, DECORATION_UNDERLINE = 1 << 0, DECORATION_LINE_THROUGH = 1 << 1 };

enum { MAX_FONT_SIZE = 4096, MAX_TEXT_RUNS = 4096 };

/* Lengths are in pixels. */
struct text_style {
    const char *font; /* Families with commas between them; NULL for the default. */
    const char *lang; /* A BCP 47 tag, or NULL. */
    double size;
    bool size_is_relative; /* `size` is then a fraction of the parent's width. */
    int weight;            /* 100 to 1000. */
    bool italic;
    struct fill fill; /* A gradient lies over the whole box. */
    double letter_spacing;
    unsigned decoration; /* Of enum text_decoration. */
};

struct text_run {
    size_t nbytes; /* Of the text's string, from where the run before ended. Whole characters. */
    struct text_style style;
};

struct text {
    const char *string;          /* UTF-8, never markup. */
    struct text_style style;     /* Of a text without runs. With runs, it gives the least height of a line. */
    const struct text_run *runs; /* None, or enough to cover the string. */
    double min_size;             /* 0: never shrunk. Runs shrink in proportion. */
    enum text_align align;
    enum text_valign valign;
    enum text_direction direction;
    bool balance;
    double line_height; /* A multiple of the size; 0 for the font's own. */
    int run_count;
    int max_lines;       /* 0: any number. */
    double stroke_width; /* 0: none. */
    struct colour stroke_colour;
};

/* Glyphs in reading order, not yet broken into lines. It keeps its fonts, whatever becomes of their files. */
struct shaped_text;

/*
 * `text` is borrowed until the result is freed. `in_flow` is for a text that flexbox or a grid places: as
 * in a browser, its fonts' ascents and descents are whole pixels. NULL on failure, as when none of its
 * fonts is installed; the error has no pointer.
 */
struct shaped_text *text_shape(const struct text *text, double parent_width, bool in_flow,
                               const struct deadline *deadline, struct error *error);

/* Accepts NULL. */
void shaped_text_free(struct shaped_text *shaped);

/* In pixels, with the room that a stroke takes. */
struct text_metrics {
    double width;    /* Of the widest line. */
    double height;   /* An empty text has one line. */
    double baseline; /* Of the first line, from the top. */
};

/* Wraps at `width`, which may be INFINITY, within max_lines and min_size. Linear, and allocates nothing. */
struct text_metrics text_measure(const struct shaped_text *shaped, double width);

/* The same in a box of this height too, which may shrink the text or cut it short. */
struct text_metrics text_measure_within(const struct shaped_text *shaped, double width, double height);

/* Placed glyphs. */
struct text_layout;

/* In pixels of the output, so after scaling. */
struct text_extent {
    int width, height;     /* The box, rounded up; at least 1. */
    struct rect ink;       /* All that is drawn, from the box's top left. It may pass the box, or be empty. */
    size_t working_nbytes; /* The most that the layout and its drawing hold, beside the picture. */
    double seconds;        /* An estimate of drawing all of it. */
    bool suits_bands;      /* Drawing it a few rows at a time costs about as much as drawing it at once. */
};

/*
 * Lays the text out in a box, and then makes it `scale` times larger, which changes no line break. A side of
 * INFINITY is as long as the text needs. `shaped` is borrowed until the layout is freed. NULL on failure.
 */
struct text_layout *text_lay_out(const struct shaped_text *shaped, double width, double height, double scale,
                                 const struct deadline *deadline, struct text_extent *extent,
                                 struct error *error);

/*
 * Overwrites `rows` of a PIXELS_RGBA8 picture with sRGB and straight alpha. The picture's top left is at
 * (left, top) from the box's.
 */
struct text_window {
    const struct picture *picture;
    int left, top;
    int first_row, end_row;
};
bool text_draw(const struct text_layout *layout, const struct text_window *window,
               const struct deadline *deadline, struct error *error);

/* Accepts NULL. */
void text_layout_free(struct text_layout *layout);
