#include "server/source/hint.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <glib.h>

#include "core/runtime/names.h"
#include "server/source/files.h"

/* Past this size of a directory, comparing every name would make a 404 dear. */
enum { MOST_DIRECTORY_NBYTES = 64 << 10 };

static bool is_small_directory(const struct folder *folder, const char *path)
{
    struct folder_entry entry;
    struct error unused;
    if (!folder_find(folder, path, &entry, &unused))
        return false;
    close(entry.directory);
    return entry.status.st_size <= MOST_DIRECTORY_NBYTES;
}

void hint_at_near_name(const struct folder *folder, const char *path, const struct deadline *deadline,
                       struct error *error)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    g_autofree char *directory = g_strndup(path, (size_t)(name - path));
    struct held_blob names;
    struct file_identity identity;
    struct error unused;
    if (!is_small_directory(folder, directory) ||
        !folder_read_names(folder, directory, deadline, &names, &identity, &unused))
        return;
    struct guess guess = {.text = name};
    const char *start = (const char *)names.blob->bytes,
               *end = start + MIN(names.blob->nbytes, MOST_DIRECTORY_NBYTES);
    for (const char *typed_name = start; typed_name < end; typed_name += strlen(typed_name) + 1)
        guess_consider(&guess, typed_name + 1);
    size_t length = strlen(error->detail) - strlen(".");
    if (guess.nearest && strcmp(guess.nearest, name) != 0)
        snprintf(error->detail + length, sizeof error->detail - length, "; did you mean \"%.80s%.80s\"?",
                 directory, guess.nearest);
    blob_let_go(&names);
}
