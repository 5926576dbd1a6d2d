/* The frames of an animated file: where each lies and how long it lasts. Any thread may read a list. */
#pragma once

#include "core/codec/decode.h"

/* What becomes of a frame's area before the next is drawn. */
enum disposal { DISPOSAL_KEEP, DISPOSAL_CLEAR, DISPOSAL_RESTORE };

struct file_frame {
    /* The format sets these. */
    struct rect area; /* On the canvas, as stored. It may be empty, or pass the right and bottom edges. */
    double seconds;
    size_t offset, nbytes; /* In the file; what they span is the format's own affair. */
    size_t working_nbytes; /* The most that decoding it holds, beside its pixels. */
    double work_seconds;   /* A rough estimate of decoding it. */
    enum disposal disposal;
    int clear_index; /* Of a GIF's palette, or -1. */
    bool blends;     /* It is drawn over what is there, rather than in its place. */
    bool opaque;

    int key_frame; /* The latest, up to this one, that owes nothing to those before it. */
    double end;    /* The time at which it gives way to the next. */
};

struct frame_list {
    int count;       /* 1 for a still. */
    int loop;        /* Times played; 0 is for ever. */
    double duration; /* Of one round, as a browser plays it; 0 for a still. */
    bool opaque;     /* Every frame is sure to leave the whole canvas so. */
    bool restores;   /* Some frame has DISPOSAL_RESTORE. */
    int widest, tallest;
    size_t working_nbytes; /* The most of any frame. */
    struct file_frame *items;
};

/*
 * Overwrites *list, in time that follows the file's length. `items` is NULL, or has room for the count that
 * an earlier call gave. Fails, naming the frame, for an animation that is cut off or damaged.
 */
bool frames_list(const struct image_header *header, struct file_frame *items, struct frame_list *list,
                 struct error *error);

/* These need the items. A `from` of -1 stands for a canvas on which nothing has been played. */

/* The frame that shows this long into a round. */
int frame_at(const struct frame_list *list, double seconds);

/* The first frame that must be drawn to get from one frame to another. It is past `to` if none need be. */
int first_frame_towards(const struct frame_list *list, int from, int to);

/* All of the canvas in which two frames may differ. */
struct rect frames_difference(const struct frame_list *list, struct rect canvas, int from, int to);

/* Adds the frame's number, counted from 1, to a failure that the file is to blame for. Returns false. */
bool fail_in_frame(struct error *error, int index);

/* What a format supplies. */
struct frame_reader {
    /* Sets the list's `loop` and calls frames_note for each frame; for a still it may note none. */
    bool (*walk)(const struct image_header *header, struct frame_list *list, struct error *error);
    /* Optional. Fills the `context_nbytes` that every call of `decode` is given. */
    void (*begin)(const struct image_header *header, void *context);
    size_t context_nbytes;
    /* `picture` is PIXELS_RGBA8 of the frame's own size, which is not empty. */
    bool (*decode)(const struct image_header *header, const void *context, const struct file_frame *frame,
                   const struct picture *picture, const struct deadline *deadline, struct error *error);
};

void frames_note(const struct image_header *header, struct frame_list *list, struct file_frame frame);
