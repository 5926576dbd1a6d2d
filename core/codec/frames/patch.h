/* One frame of a file that is being written, and what a format supplies to write it. */
#pragma once

#include "core/codec/encode.h"

/* The side of a lossy coder's blocks. */
enum { STEADY_GRID = 16 };

struct patch {
    int index;              /* Among the file's frames. The first covers the canvas. */
    struct rect area;       /* On the canvas. */
    struct picture picture; /* PIXELS_RGBA8 of that size; its pixels are from buffer_acquire. */
    int ticks;              /* For how long it shows. */
    bool opaque;
    bool blends;        /* Each pixel is opaque, or else clear to leave what is there. */
    bool steady;        /* It is lossy, lies on STEADY_GRID, and has pixels that other frames code again. */
    bool cleared_after; /* Only for a format that has no other way to make a pixel clear. */
    atomic_bool *approximated; /* Such a format raises it if its palette lacks any of the colours. */
};

/* What a file says before its frames. */
struct film {
    struct encoding encoding; /* Of the canvas. */
    int loop;                 /* Times played; 0 is for ever. */
    int frame_count;
    size_t frames_nbytes;
};

enum { MAX_OPENING_NBYTES = 64, MAX_CLOSING_NBYTES = 16 };

struct patch_cost {
    size_t file_nbytes;    /* The most that it adds to the file. */
    size_t working_nbytes; /* The most that writing it holds besides. */
    double seconds;        /* A rough estimate, for one core. */
};

struct frame_writer {
    int ticks_per_second, most_ticks;
    double shortest_seconds; /* Browsers hold a shorter frame for 100 ms. */
    int grid;                /* A frame's left and top are multiples of this. */

    struct patch_cost (*cost)(const struct encoding *canvas, int width, int height);
    /* These return the end of what they wrote. Any number of frames may be put at once; NULL on failure. */
    uint8_t *(*put_opening)(uint8_t *to, const struct film *film);
    uint8_t *(*put_frame)(uint8_t *to, const struct encoding *canvas, const struct patch *patch,
                          const struct deadline *deadline, struct error *error);
    const char *closing;
    size_t closing_nbytes;
};

/* For the formats whose frames are still files without their wrapping. `cost` leaves file_nbytes at 0. */
struct patch_cost still_patch_cost(const struct encoding *canvas, int width, int height);
bool encode_patch_as_still(const struct encoding *canvas, const struct patch *patch, bool opaque,
                           const struct deadline *deadline, struct encoded *file, struct error *error);
