/* A page of the assets: one directory's entries, or the images beneath it that a search finds. */
#pragma once

#include "server/source/folder.h"

struct listed {
    const char *path; /* From the top of the assets, in UTF-8. */
    bool is_folder;
    uint64_t nbytes;
    uint64_t version; /* Of a file: it changes when the file does. */
};

enum { LISTED_PATH_NBYTES = PATH_MAX + NAME_MAX + 2 };

struct page {
    const char *directory; /* A client's path; empty for the top. */
    const char *after;     /* An earlier page's `next`; empty for the first. */
    const char *search; /* UTF-8 that paths must have, in any letter case; or NULL to list one directory. */
    bool only_images;   /* Leaves out other files, as a search always does. */
    int limit;
    /* Sees, in order, what can be served and can be named in JSON. */
    bool (*visit)(void *context, const struct listed *listed, struct error *error);
    void *context;

    /* Set by the listing; empty on the last page. A slow search may end a page before it is full. */
    char next[LISTED_PATH_NBYTES];
};
