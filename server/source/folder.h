/* Finds what lies beneath a folder, and nothing else. Any thread may look. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "core/runtime/cache.h"

struct folder {
    char *path;          /* NULL if its setting is absent. */
    const char *noun;    /* "asset" or "template"; the setting's name is the plural. */
    struct cache *cache; /* Or NULL. */
};

/* A name that was no link when it was found, in a directory that was reached through none. */
struct folder_entry {
    int directory; /* The caller closes it. */
    char name[NAME_MAX + 1];
    struct stat status;
};

/* Drops "." and doubled slashes from a client's path, and refuses "..", dot names and an absolute path. */
bool folder_tidy_path(const struct folder *folder, const char *path, char tidy[PATH_MAX],
                      struct error *error);

/* `path` is a client's; an empty one is the folder itself. */
bool folder_find(const struct folder *folder, const char *path, struct folder_entry *entry,
                 struct error *error);

/* Turns an errno about `path` into a failure. */
bool folder_fail(const struct folder *folder, const char *path, int cause, struct error *error);
