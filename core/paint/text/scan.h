/* Finds the font files, reading only those that have changed since the last scan. One thread at a time. */
#pragma once

#include "core/paint/text/font_file.h"

/* All zero before the first scan. */
struct font_scanner {
    char *folder;              /* Or NULL. */
    GHashTable *known;         /* What the last scan saw at each path. */
    GPtrArray *system_folders; /* NULL until Fontconfig has named them. */
};

/*
 * The files that have fonts: the folder's and then the system's, each in order of path. A file that
 * has not changed is the same object as before. NULL if descriptors or memory ran out.
 */
GPtrArray *scan_fonts(struct font_scanner *scanner);
