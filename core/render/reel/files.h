/*
 * The animated files of a scene, each as often as it has different starts. They are played in order of time,
 * by one thread at a time, and copied for frames that are then drawn side by side.
 */
#pragma once

#include "core/animation/timeline.h"
#include "core/render/plan/held.h"

struct playing_file {
    const struct image_facts *facts;
    double start;
    struct played_frame shown; /* Its index is -1 at first. */
    struct player *player;     /* NULL until it is needed. */
};

struct playing_files {
    struct playing_file *items;
    int count;
};

/* False when memory runs out. */
bool files_gather(const struct timeline *timeline, struct arena *arena, struct playing_files *files);

/* The most that playing them holds, with this many sets of copies. */
size_t files_nbytes(struct playing_files files, int copies);

/* A frame for each file, as yet without pixels. NULL when memory runs out. */
struct played_frame *files_new_copies(struct playing_files files, struct arena *arena);

/* Gives the copies the indices of that time, and no pixels. Returns an estimate of really playing so far. */
double files_rehearse(struct playing_files files, double seconds, struct played_frame *copies);

/* Plays each file to that time, and brings the copies up to date. */
bool files_play(struct playing_files files, double seconds, struct played_frame *copies,
                const struct deadline *deadline, struct error *error);

void files_release_copies(struct playing_files files, struct played_frame *copies);
void files_close(struct playing_files files);
