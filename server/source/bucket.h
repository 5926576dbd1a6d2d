/* S3's ListObjectsV2: its URL and its reply. Any thread may use these. */
#pragma once

#include <glib.h>

#include "server/source/mounts.h"

/* Paths are within the mount, and a folder's ends in a slash. */
struct bucket_query {
    const char *directory; /* Empty for the top. */
    const char *after;     /* Empty for all. */
    const char *token;     /* An earlier reply's, or NULL. */
    bool is_recursive;
    int limit;
};

/* To be freed with g_free. */
char *bucket_listing_url(const struct mount *mount, const struct bucket_query *query);

struct bucket_entry {
    char *path;
    uint64_t nbytes, version;
};

struct bucket_listing {
    GArray *entries; /* Of struct bucket_entry, in strcmp's order. */
    char *token;     /* What asks for the rest; or NULL. */
};

/* *listing is to be freed whether or not this succeeds. */
bool bucket_read_listing(const struct mount *mount, const struct blob *reply, struct bucket_listing *listing,
                         struct error *error);
void bucket_listing_free(struct bucket_listing *listing);
