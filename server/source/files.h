/* Reads from a folder through the cache, never giving what has since changed. Any thread may read. */
#pragma once

#include <time.h>

#include "server/source/blob.h"
#include "server/source/evidence.h"
#include "server/source/quota.h"

/* On success the caller lets go of *held, and *identity is that of what was read. */

/* A regular file. It has a digest if the folder has a cache. */
bool folder_read_file(const struct folder *folder, const char *path, struct quota *quota,
                      const struct deadline *deadline, struct held_blob *held, struct file_identity *identity,
                      struct error *error);

enum { NAME_OF_FILE = 'f', NAME_OF_OTHER = '?' };

/*
 * The names in a directory but for dot files, in strcmp's order. Each has a byte before it that says whether
 * it is known to be a regular file, and its terminator after it.
 */
bool folder_read_names(const struct folder *folder, const char *path, const struct deadline *deadline,
                       struct held_blob *held, struct file_identity *identity, struct error *error);

/* Whether any change after `now` is sure to give the file other timestamps. */
bool file_has_settled(const struct stat *status, struct timespec now);
