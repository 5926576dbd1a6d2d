/* The inside of `struct sources`, for this folder's own files. */
#pragma once

#include "server/source/fetcher.h"
#include "server/source/files.h"
#include "server/source/sources.h"

struct sources {
    struct folder assets, templates;
    struct origins origins;
    struct mounts mounts;
    struct fetcher *fetcher;
    struct cache *cache; /* NULL if it keeps nothing. */
    struct shared_quota held;
    size_t max_nbytes;
    int max_fetches;
};
