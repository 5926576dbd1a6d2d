#include "server/source/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/runtime/buffer.h"

/* Above the kernel's clock tick, and above the 2 s of the coarsest file systems. */
static const double FINE_TICK_SECONDS = 0.1, COARSE_TICK_SECONDS = 2.5;

/* A file can vanish under a link that is being switched to its successor. */
enum { ATTEMPTS = 3 };

struct reading {
    const struct folder *folder;
    const char *path;
    bool wants_names;
    struct quota *quota; /* Of a file. */
    const struct deadline *deadline;
    struct error *error;
    struct folder_entry entry;
    struct file_identity *identity;
};

static double seconds_between(struct timespec from, struct timespec to)
{
    return (double)to.tv_sec - (double)from.tv_sec + (double)(to.tv_nsec - from.tv_nsec) * 1e-9;
}

bool file_has_settled(const struct stat *status, struct timespec now)
{
    double tick = status->st_ctim.tv_nsec ? FINE_TICK_SECONDS : COARSE_TICK_SECONDS;
    return seconds_between(status->st_ctim, now) > tick && fabs(seconds_between(status->st_mtim, now)) > tick;
}

static bool fail_reading(const struct reading *reading, int cause)
{
    return folder_fail(reading->folder, reading->path, cause, reading->error);
}

static bool is_wanted_kind(const struct reading *reading)
{
    mode_t mode = reading->entry.status.st_mode;
    return (reading->wants_names ? S_ISDIR(mode) : S_ISREG(mode)) ||
           fail(reading->error, STATUS_NOT_FOUND, "\"%.160s\" in the %ss folder is not a %s.", reading->path,
                reading->folder->noun, reading->wants_names ? "folder" : "regular file");
}

static struct blob *read_bytes(const struct reading *reading, int file)
{
    size_t nbytes = (size_t)reading->entry.status.st_size;
    if (!quota_allows(reading->quota, nbytes, reading->error) ||
        !quota_hold(reading->quota, nbytes, reading->error))
        return NULL;
    struct blob *blob = blob_create(nbytes, reading->error);
    ssize_t count = 0;
    while (blob && blob->nbytes < nbytes &&
           (count = read(file, blob->bytes + blob->nbytes, nbytes - blob->nbytes)) > 0)
        blob->nbytes += (size_t)count;
    if (count < 0) {
        fail_reading(reading, errno);
        buffer_release(blob);
        return NULL;
    }
    if (blob && reading->folder->cache)
        blob_set_digest(blob);
    return blob;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static struct blob *read_names(const struct reading *reading, int directory)
{
    struct dirent **entries;
    int count = scandirat(directory, ".", &entries, is_visible, compare_names);
    if (count < 0) {
        fail_reading(reading, errno);
        return NULL;
    }
    size_t nbytes = 0;
    for (int i = 0; i < count; i++)
        nbytes += 1 + strlen(entries[i]->d_name) + 1;

    struct blob *blob = blob_create(nbytes, reading->error);
    for (int i = 0; i < count; i++) {
        size_t name_nbytes = strlen(entries[i]->d_name) + 1;
        if (blob) {
            blob->bytes[blob->nbytes++] = entries[i]->d_type == DT_REG ? NAME_OF_FILE : NAME_OF_OTHER;
            memcpy(blob->bytes + blob->nbytes, entries[i]->d_name, name_nbytes);
            blob->nbytes += name_nbytes;
        }
        free(entries[i]);
    }
    free(entries);
    return blob;
}

/* Leaves in the entry the status that the file had once it was read. */
static struct blob *read_entry(struct reading *reading)
{
    struct folder_entry *entry = &reading->entry;
    /* These flags and the second look are for a name that has just become a link, a FIFO or a device. */
    int file =
        openat(entry->directory, entry->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct blob *blob = NULL;
    if (file < 0 || fstat(file, &entry->status) != 0)
        fail_reading(reading, errno);
    else if (is_wanted_kind(reading))
        blob = reading->wants_names ? read_names(reading, file) : read_bytes(reading, file);
    if (blob && fstat(file, &entry->status) != 0)
        entry->status = (struct stat){0};
    if (file >= 0)
        close(file);
    return blob;
}

static bool has_settled(const struct reading *reading)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return file_has_settled(&reading->entry.status, now);
}

/* Holds nothing and claims nothing if the cache is of no use here. */
static bool ask_cache(struct reading *reading, const struct file_identity *identity, struct held_blob *held,
                      struct cache_entry **claim)
{
    struct cache_key key = {.label = identity, .label_nbytes = sizeof *identity};
    struct cache_entry *entry;
    enum cache_answer answer = cache_look_up(reading->folder->cache, &key, &entry);
    bool in_time = answer != CACHE_BUSY || cache_wait(entry, reading->deadline, reading->error);
    if (answer == CACHE_CLAIMED)
        *claim = entry;
    else if (entry && in_time && cache_value(entry))
        *held = (struct held_blob){cache_value(entry), entry};
    else
        cache_let_go(entry, false);
    return in_time;
}

static bool read_through_cache(struct reading *reading, struct held_blob *held)
{
    struct file_identity before = *reading->identity = file_identity_of(&reading->entry.status);
    struct cache *cache = reading->folder->cache;
    struct cache_entry *claim = NULL;
    bool is_settled = has_settled(reading);
    if (is_settled && cache && cache_would_keep(cache, before.nbytes) &&
        !ask_cache(reading, &before, held, &claim))
        return false;
    if (held->blob)
        return true;

    struct blob *blob = read_entry(reading);
    struct file_identity after = file_identity_of(&reading->entry.status);
    is_settled &= memcmp(&before, &after, sizeof before) == 0;
    if (!is_settled)
        reading->identity->kind[0] = '\0';
    if (blob && claim && is_settled) {
        cache_fill(claim, blob, sizeof *blob + blob->nbytes);
        *held = (struct held_blob){blob, claim};
        if (reading->quota)
            quota_release(reading->quota, blob->nbytes);
        return true;
    }
    cache_let_go(claim, true);
    held->blob = blob;
    return blob != NULL;
}

static bool find_and_read(struct reading *reading, struct held_blob *held)
{
    *held = (struct held_blob){0};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (folder_find(reading->folder, reading->path, &reading->entry, reading->error)) {
            bool done = is_wanted_kind(reading) && read_through_cache(reading, held);
            close(reading->entry.directory);
            if (done)
                return true;
        }
        if (reading->error->status != STATUS_NOT_FOUND)
            break;
    }
    return false;
}

bool folder_read_file(const struct folder *folder, const char *path, struct quota *quota,
                      const struct deadline *deadline, struct held_blob *held, struct file_identity *identity,
                      struct error *error)
{
    struct reading reading = {.folder = folder,
                              .path = path,
                              .quota = quota,
                              .deadline = deadline,
                              .error = error,
                              .identity = identity};
    if (find_and_read(&reading, held) && quota_use(quota, held->blob->nbytes, error))
        return true;
    blob_let_go(held);
    return false;
}

bool folder_read_names(const struct folder *folder, const char *path, const struct deadline *deadline,
                       struct held_blob *held, struct file_identity *identity, struct error *error)
{
    struct reading reading = {.folder = folder,
                              .path = path,
                              .wants_names = true,
                              .deadline = deadline,
                              .error = error,
                              .identity = identity};
    return find_and_read(&reading, held);
}
