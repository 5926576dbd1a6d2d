/*
 * The fonts as they were at one moment, and the faces that have been loaded from them. A catalog is counted.
 * It is replaced when the files change or when it has loaded too much, and freed with all its faces when the
 * last text that uses it is. Any thread may use one.
 */
#pragma once

#include <pthread.h>

#include "core/paint/text/face.h"
#include "core/paint/text/families.h"
#include "core/runtime/deadline.h"

struct catalog {
    GPtrArray *files;
    struct families families;
    atomic_int holders;
    atomic_size_t loaded_nbytes;
    atomic_int face_count;
    atomic_bool outdated; /* A file was not as described when it came to be loaded. */

    pthread_mutex_t
        loading_lock; /* For `blobs` and `tables`, so that reading a file holds up no loaded face. */
    GHashTable *blobs, *tables; /* By file, and by font. */
    pthread_mutex_t faces_lock;
    GHashTable *faces; /* By face_style. */
};

/* It shares what `former`, which may be NULL, has loaded of the same files, unless that is too much. */
struct catalog *catalog_create(const GPtrArray *files, struct catalog *former);
bool catalog_is_full(const struct catalog *catalog);
void catalog_release(struct catalog *catalog); /* Accepts NULL. */

/* Lasts as long as the catalog. NULL if the font cannot be loaded. */
const struct face *catalog_face(struct catalog *catalog, const struct font *font, struct face_style style);

/* The latest, which the caller releases. */
struct catalog *catalog_hold_current(void);

/* As fonts_refresh, but it waits for another thread's scan only until the deadline. */
bool catalog_refresh(const struct deadline *deadline, struct error *error);
