/* The mounts setting: buckets and HTTP bases as top-level folders of the assets. Any thread may look. */
#pragma once

#include "server/source/aws.h"

struct mount {
    char *name;
    char *base;             /* The URL that a file's encoded path is added to. It ends in a slash. */
    struct origins origins; /* Its own, and those that it may redirect to. */

    /* NULL for an HTTP base. */
    char *bucket_url;
    char *prefix; /* Of its keys, not encoded: empty, or ending in a slash. */
};

struct mounts {
    struct mount *listed; /* In strcmp's order of their names. */
    int count;
    struct aws aws; /* All zero unless one is a bucket. */
};

/* The settings may be NULL. *mounts is to be freed whether or not this succeeds. */
bool mounts_read(const char *setting, const char *allow_origins, struct mounts *mounts, struct error *error);
void mounts_free(struct mounts *mounts);

/* The mount that a tidy path starts with, or NULL. *rest is the path within it. */
const struct mount *mounts_find(const struct mounts *mounts, const char *path, const char **rest);

/* The URL of a file, by its tidy path within the mount. To be freed with g_free. */
char *mount_url(const struct mount *mount, const char *path);
