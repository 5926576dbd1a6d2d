/* Reads from a folder through the cache, never giving what has since changed. Any thread may read. */
#pragma once

#include <time.h>

#include "server/source/blob.h"
#include "server/source/folder.h"
#include "server/source/quota.h"

/* A regular file. It has a digest if the folder has a cache. On success the caller releases *content. */
bool folder_read_file(const struct folder *folder, const char *path, struct quota *quota,
                      const struct deadline *deadline, struct held_blob *content, struct error *error);

/* The names in a directory but for dot files, in strcmp's order, each with its terminator. */
bool folder_read_names(const struct folder *folder, const char *path, const struct deadline *deadline,
                       struct held_blob *content, struct error *error);

/* Whether any change after `now` is sure to give the file other timestamps. */
bool file_has_settled(const struct stat *status, struct timespec now);
