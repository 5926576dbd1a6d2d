/*
 * A font file, and what is known of its fonts without keeping its bytes. A font_file is counted, and any
 * thread may read one.
 */
#pragma once

#include <fontconfig/fontconfig.h>
#include <glib.h>

#include "core/paint/text/font_bytes.h"

struct font {
    struct font_file *file;
    unsigned index;  /* In a collection. */
    char **families; /* Ends at NULL. */
    FcCharSet *characters;
    double lightest, heaviest; /* On Fontconfig's scale; they differ in a variable font. */
    int slant, width;          /* Likewise. */
    bool coloured, variable;
};

struct font_file {
    char *path;
    uint64_t stamp, hash;
    bool indexed;  /* The hash is then that of font_bytes_identify. */
    GArray *fonts; /* Of struct font. None if it is damaged or cut short. */
    atomic_int holders;
};

/* These two return NULL, with errno set, if the file cannot be read or is no font. */

/* Reads as much of a file as it takes to learn its fonts. */
struct font_file *font_file_read(const char *path);

/* For a file that Fontconfig has indexed. It has no fonts until font_file_add gives it them. */
struct font_file *font_file_indexed(const char *path);
void font_file_add(struct font_file *file, const FcPattern *pattern);

struct font_file *font_file_hold(struct font_file *file);
void font_file_release(void *held); /* Accepts NULL. */

/* The caller frees them. NULL if the file is no longer what `file` describes. */
struct font_bytes *font_file_load(const struct font_file *file);
