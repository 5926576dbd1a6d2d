/* The copies of fetched files that the cache keeps. Any thread may use them; `cache` may be NULL. */
#pragma once

#include "server/source/blob.h"
#include "server/source/freshness.h"

struct mount;

/* What a mount fetches is kept apart from the same URL in a scene, since only the mount has credentials. */
struct remote_name {
    const char *url;
    const struct mount *mount; /* Or NULL. */
};

struct copy {
    struct held_blob file; /* Holds nothing if there is no copy. */
    struct freshness freshness;
};

/* Fresh or not. The caller lets go of its file. */
struct copy copy_find(struct cache *cache, struct remote_name name);

bool copy_is_fresh(const struct copy *copy);

/*
 * Makes this the name's copy if its freshness allows one, and otherwise leaves the name with none. A file
 * that the copy owns, with room for `capacity` bytes, passes to the cache if it fits, and stays held.
 */
void copy_keep(struct cache *cache, struct remote_name name, struct copy *copy, size_t capacity);

void copy_forget(struct cache *cache, struct remote_name name);
