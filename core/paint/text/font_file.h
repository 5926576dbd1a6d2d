/*
 * A font file, and what is known of its fonts without keeping its bytes. Files are read and never mapped,
 * since a mapping faults when its file is cut short. A font_file is counted, and any thread may read one.
 */
#pragma once

#include <fontconfig/fontconfig.h>
#include <glib.h>
#include <hb.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct font {
    const struct font_file *file;
    unsigned index;  /* In a collection. */
    char **families; /* Ends at NULL. */
    FcCharSet *characters;
    double lightest, heaviest; /* On Fontconfig's scale; they differ in a variable font. */
    int slant, width;          /* Likewise. */
    bool coloured, variable;
};

struct font_file {
    char *path;
    uint64_t hash;
    bool hashed_whole; /* Else only its size and its start, where the tables' checksums are. */
    GArray *fonts;     /* Of struct font. None if it is damaged or cut short. */
    atomic_int holders;
};

/* These two return NULL, with errno set, if the file cannot be read or is no font. */

/* Reads all of a file to learn its fonts. */
struct font_file *font_file_read(const char *path);

/* For a file that Fontconfig has indexed. It has no fonts until font_file_add gives it them. */
struct font_file *font_file_indexed(const char *path);
void font_file_add(struct font_file *file, const FcPattern *pattern);

struct font_file *font_file_hold(struct font_file *file);
void font_file_release(void *held); /* Accepts NULL. */

/* The bytes, unpacked if they are WOFF or WOFF2. NULL if the file is no longer what `file` describes. */
hb_blob_t *font_file_load(const struct font_file *file);
