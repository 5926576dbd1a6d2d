/*
 * The kernel is never left to follow a link beneath the folder: a path is walked one name at a time, and a
 * link is replaced by where it leads, if that is inside, and the walk begun again. So nothing that is swapped
 * meanwhile can lead outside. openat2 would do the same, but older kernels and seccomp profiles lack it.
 */
#include "server/source/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 16, LEADS_OUTSIDE = EXDEV, DIRECTORY_FLAGS = O_PATH | O_DIRECTORY | O_CLOEXEC };

/* The static functions return 0 or an errno. */

static int tidy_path(const char *path, char tidy[PATH_MAX])
{
    if (path[0] == '/')
        return LEADS_OUTSIDE;
    if (strlen(path) >= PATH_MAX)
        return ENAMETOOLONG;
    char *end = tidy;
    for (size_t length; *path; path += length + strspn(path + length, "/")) {
        length = strcspn(path, "/");
        if (path[0] == '.' && length == 1)
            continue;
        if (path[0] == '.')
            return length == 2 && path[1] == '.' ? LEADS_OUTSIDE : ENOENT;
        if (end > tidy)
            *end++ = '/';
        end = mempcpy(end, path, length);
    }
    *end = '\0';
    return 0;
}

static int look_at(struct folder_entry *entry, const char *name, size_t length)
{
    if (length > NAME_MAX)
        return ENAMETOOLONG;
    snprintf(entry->name, sizeof entry->name, "%.*s", length ? (int)length : 1, length ? name : ".");
    return fstatat(entry->directory, entry->name, &entry->status, AT_SYMLINK_NOFOLLOW) ? errno : 0;
}

/* Stops at the last name or the first link, and says how much of the path that took. */
static int walk(const char *root, const char *path, struct folder_entry *entry, size_t *walked)
{
    entry->directory = open(root, DIRECTORY_FLAGS);
    if (entry->directory < 0)
        return errno;
    for (const char *name = path;; name = path + *walked + 1) {
        size_t length = strcspn(name, "/");
        *walked = (size_t)(name - path) + length;
        int cause = look_at(entry, name, length);
        if (!cause && (S_ISLNK(entry->status.st_mode) || !name[length]))
            return 0;

        int parent = entry->directory;
        if (!cause && (entry->directory = openat(parent, entry->name, DIRECTORY_FLAGS | O_NOFOLLOW)) < 0)
            cause = errno;
        close(parent);
        if (cause)
            return cause;
    }
}

/* Kubernetes keeps a volume's files in a directory like "..2030_01_02", which it links to as "..data". */
static bool is_volume_directory(const char *name)
{
    return name[0] == '.' && name[1] == '.' &&
           ((name[2] >= '0' && name[2] <= '9') || strncmp(name, "..data/", 7) == 0);
}

static bool passes_through_dot_name(const char *path)
{
    for (const char *name = path; (name = strstr(name, "/."));)
        if (!is_volume_directory(++name))
            return true;
    return false;
}

/* Replaces the link that the first `link_length` bytes of the path name. */
static int follow_link(const char *root, char path[PATH_MAX], size_t link_length)
{
    char real_root[PATH_MAX], target[PATH_MAX], joined[PATH_MAX];
    if (snprintf(joined, PATH_MAX, "%s/%.*s", root, (int)link_length, path) >= PATH_MAX)
        return ENAMETOOLONG;
    if (!realpath(root, real_root) || !realpath(joined, target))
        return errno;

    size_t root_length = strcmp(real_root, "/") == 0 ? 0 : strlen(real_root);
    if (strncmp(target, real_root, root_length) != 0 || (target[root_length] && target[root_length] != '/'))
        return LEADS_OUTSIDE;
    if (snprintf(joined, PATH_MAX, "%s%s", target + root_length, path + link_length) >= PATH_MAX)
        return ENAMETOOLONG;
    if (passes_through_dot_name(joined))
        return ENOENT;
    const char *relative = joined + strspn(joined, "/");
    memcpy(path, relative, strlen(relative) + 1);
    return 0;
}

static int find(const char *root, char path[PATH_MAX], struct folder_entry *entry)
{
    for (int links = 0; links <= MAX_LINKS; links++) {
        size_t walked = 0;
        int cause = walk(root, path, entry, &walked);
        if (cause)
            return cause;
        /* A link may lead through a volume's hidden directory, but not to a file that is named like one. */
        bool is_link = S_ISLNK(entry->status.st_mode);
        if (!is_link && (entry->name[0] != '.' || S_ISDIR(entry->status.st_mode)))
            return 0;
        close(entry->directory);
        if ((cause = is_link ? follow_link(root, path, walked) : ENOENT))
            return cause;
    }
    return ELOOP;
}

bool folder_tidy_path(const struct folder *folder, const char *path, char tidy[PATH_MAX], struct error *error)
{
    int cause = tidy_path(path, tidy);
    return !cause || folder_fail(folder, path, cause, error);
}

bool folder_find(const struct folder *folder, const char *path, struct folder_entry *entry,
                 struct error *error)
{
    if (!folder->path)
        return fail(error, STATUS_NOT_FOUND, "This server has no %ss; name their folder in the %ss setting.",
                    folder->noun, folder->noun);
    char tidy[PATH_MAX];
    int cause = tidy_path(path, tidy);
    if (!cause)
        cause = find(folder->path, tidy, entry);
    return !cause || folder_fail(folder, path, cause, error);
}

bool folder_fail(const struct folder *folder, const char *path, int cause, struct error *error)
{
    const char *noun = folder->noun;
    switch (cause) {
    case LEADS_OUTSIDE:
        return fail(error, STATUS_FORBIDDEN,
                    "The %s \"%.160s\" is outside the %ss folder; give a path within it, without \"..\".",
                    noun, path, noun);
    case EACCES:
    case EPERM:
        return fail(error, STATUS_FORBIDDEN, "The %s \"%.160s\" may not be read by blendd's user.", noun,
                    path);
    case ENOENT:
    case ENOTDIR:
    case ELOOP:
    case ENAMETOOLONG:
        return fail(error, STATUS_NOT_FOUND, "There is no %s \"%.160s\" in the %ss folder.", noun, path,
                    noun);
    default:
        return fail(error, STATUS_OVERLOADED, "The %s \"%.160s\" could not be read (%s); try again later.",
                    noun, path, strerrordesc_np(cause));
    }
}
