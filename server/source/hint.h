/* "Did you mean" for a file that a folder lacks. Any thread may ask. */
#pragma once

#include "server/source/folder.h"

/* Adds the nearest name in the same directory, if any is near, to the error that `path` gave. */
void hint_at_near_name(const struct folder *folder, const char *path, const struct deadline *deadline,
                       struct error *error);
