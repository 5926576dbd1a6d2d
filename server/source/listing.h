/* One directory of a folder, a page at a time. Any thread may list. */
#pragma once

#include "server/source/folder.h"

struct listed {
    const char *path; /* From the top of the folder, in UTF-8. */
    bool is_folder;
    uint64_t nbytes;
};

struct page {
    const char *directory; /* A client's path; empty for the top. */
    const char *after;     /* Only paths that sort after this one; empty for all. */
    int limit;
    bool (*visit)(void *context, const struct listed *listed, struct error *error);
    void *context;

    bool has_more; /* Set by folder_list. */
};

/* Visits, in strcmp's order, what can be served and can be named in JSON. */
bool folder_list(const struct folder *folder, struct page *page, const struct deadline *deadline,
                 struct error *error);
