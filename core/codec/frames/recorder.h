/*
 * Pictures to an animated file. Each is compared with the last, and only what changed becomes a frame.
 * Comparing goes in order and is quick; frames are then compressed on any number of threads.
 */
#pragma once

#include "core/codec/frames/patch.h"

struct recording {
    struct encoding encoding; /* Its format has FORMAT_MOVES. */
    int loop;
    int most_frames;
    size_t most_nbytes; /* Of all frames together. */
};

/* Whether frames may be far larger than what changed, and may be wanted a second time. */
bool recording_may_repaint(const struct recording *recording);

struct recorder;

/* The most that a recorder holds, with the finished file, beside the patches that it has handed out. */
size_t recorder_nbytes(const struct recording *recording);

/* Of a patch of up to this size, from when it is handed out until it is written. */
struct patch_cost recorder_patch_cost(const struct recording *recording, int width, int height);

/* Borrows both until it is closed. NULL on failure. */
struct recorder *recorder_open(const struct recording *recording, const struct deadline *deadline,
                               struct error *error);

/* Any thread may do this ahead of recorder_show, which needs it done. It may change the picture. */
void recorder_prepare(const struct recorder *recorder, const struct picture *picture, struct rect area);

/*
 * From `seconds` on, an area of the canvas has the pixels of `picture`, which may be changed. The first area
 * is the whole canvas. One thread at a time, in order of time, and at least the format's shortest_seconds
 * apart. A frame is known only once the next change is, so *finished is the one before; or has no pixels.
 */
bool recorder_show(struct recorder *recorder, const struct picture *picture, struct rect area, double seconds,
                   struct patch *finished, struct error *error);

/* Called in the same order: hands out the last frame, which lasts until `seconds`. */
struct patch recorder_stop(struct recorder *recorder, double seconds);

/* Compresses a patch that was handed out, and releases its pixels. Accepts one without. Any thread. */
bool recorder_write(struct recorder *recorder, struct patch patch, struct error *error);

/*
 * After every patch: whether the pictures are needed a second time, because palettes of their own would make
 * a GIF's frames flicker. If so, the caller rewinds and begins again.
 */
bool recorder_wants_retake(const struct recorder *recorder);
bool recorder_rewind(struct recorder *recorder, struct error *error);

/* After that. The caller then owns the file. */
struct encoded recorder_finish(struct recorder *recorder);

/* Accepts NULL. */
void recorder_close(struct recorder *recorder);
