/*
 * Depth first, with each directory's names in strcmp's order, and a bucket's keys in S3's. The walk keeps its
 * own stack, so that it can give its worker back at any name.
 */
#include "server/source/walk.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/source/bucket.h"
#include "server/source/paging.h"

enum { MAX_DEPTH = 64, MOST_KEYS = 1000, HTTP_FORBIDDEN = 403 };
/* How long the walk keeps a worker at a time, and how long a page may take before it is cut short. */
static const double SLICE_SECONDS = 0.001, PAGE_SECONDS = 2;

struct level {
    struct held_blob names;
    const char *next, *end; /* In the names. */
    size_t prefix_length;   /* Of the directory's path, with its slash. */
    struct file_identity identity;
};

struct folder_walk {
    struct sources *sources;
    const struct deadline *deadline;
    struct paging paging;
    double cut_short_at;
    char path[LISTED_PATH_NBYTES]; /* Of the last entry that was looked at. */
    struct level levels[MAX_DEPTH];
    int depth;
    int next_mount; /* The next to be merged into the top directory's names. */

    /* While in a bucket. */
    const struct mount *bucket;
    char *directory, *token, *url;
    struct fetch fetch;
};

static bool is_search(const struct folder_walk *walk)
{
    return walk->paging.page->search;
}

/* What the page's cursor says past the start of the path; empty if it lies elsewhere. */
static const char *cursor_within(const struct folder_walk *walk, size_t prefix_length)
{
    const char *after = walk->paging.page->after;
    return strncmp(after, walk->path, prefix_length) == 0 ? after + prefix_length : "";
}

/* Ends the path, which is a directory's, in a slash unless it is the top, and returns its length. */
static size_t end_with_slash(struct folder_walk *walk)
{
    return walk->path[0] ? g_strlcat(walk->path, "/", sizeof walk->path) : 0;
}

/* What cannot be served is left out of a listing. */
static bool is_merely_unlisted(const struct error *error)
{
    return error->status == STATUS_NOT_FOUND || error->status == STATUS_FORBIDDEN ||
           error->upstream_status == HTTP_FORBIDDEN;
}

/* Buckets */

static void enter_bucket(struct folder_walk *walk, const struct mount *mount)
{
    end_with_slash(walk);
    walk->bucket = mount;
    walk->directory = g_strdup(walk->path + strlen(mount->name) + 1);
}

static void leave_bucket(struct folder_walk *walk)
{
    walk->bucket = NULL;
    g_clear_pointer(&walk->directory, g_free);
    g_clear_pointer(&walk->token, g_free);
}

static struct fetch *ask_bucket(struct folder_walk *walk)
{
    const struct page *page = walk->paging.page;
    /* One more key shows that the page is not the last, and the cursor's own folder may come again. */
    int limit = page->search || page->only_images ? MOST_KEYS : MIN(page->limit + 2, MOST_KEYS);
    struct bucket_query query = {walk->directory, cursor_within(walk, strlen(walk->bucket->name) + 1),
                                 walk->token, is_search(walk), limit};
    g_free(walk->url);
    walk->url = bucket_listing_url(walk->bucket, &query);
    walk->fetch = (struct fetch){.name = {walk->url, walk->bucket}, .shown = walk->bucket->name};
    return &walk->fetch;
}

static bool take_key(struct folder_walk *walk, const struct bucket_entry *entry, struct error *error)
{
    size_t name_length = strlen(walk->bucket->name) + 1;
    if (strcmp(entry->path, cursor_within(walk, name_length)) <= 0 ||
        strcmp(entry->path, walk->directory) <= 0)
        return true;
    g_strlcpy(walk->path + name_length, entry->path, sizeof walk->path - name_length);
    bool is_folder = g_str_has_suffix(walk->path, "/");
    if (strstr(walk->path, "/.") || strstr(walk->path, "//") || strstr(walk->path, "\\.") ||
        (is_folder ? is_search(walk) : !paging_wants_file(&walk->paging, walk->path)))
        return true;
    g_autofree char *path = g_strndup(walk->path, strlen(walk->path) - is_folder);
    struct listed listed = {path, is_folder, entry->nbytes, entry->version};
    return paging_add(&walk->paging, &listed, walk->path, error);
}

static bool take_keys(struct folder_walk *walk, struct error *error)
{
    if (walk->fetch.error.status != STATUS_OK) {
        *error = walk->fetch.error;
        leave_bucket(walk);
        return walk->depth > 0 && is_merely_unlisted(error);
    }
    struct bucket_listing listing;
    bool taken = bucket_read_listing(walk->bucket, walk->fetch.flight->copy.file.blob, &listing, error);
    for (unsigned i = 0; taken && i < listing.entries->len && !walk->paging.is_full; i++)
        taken = take_key(walk, &g_array_index(listing.entries, struct bucket_entry, i), error);
    g_free(walk->token);
    if (!(walk->token = g_steal_pointer(&listing.token)))
        leave_bucket(walk);
    bucket_listing_free(&listing);
    return taken;
}

/* Folders */

/* A binary search, so that a late page costs no more than the first. */
static const char *first_name_from(const char *low, const char *high, const char *name)
{
    while (low < high) {
        const char *middle = low + (high - low) / 2;
        while (middle > low && middle[-1] != '\0')
            middle--;
        if (strcmp(middle + 1, name) >= 0)
            high = middle;
        else
            low = middle + strlen(middle) + 1;
    }
    return low;
}

static bool is_being_walked(const struct folder_walk *walk, const struct file_identity *directory)
{
    for (const struct level *level = walk->levels; level < walk->levels + walk->depth; level++)
        if (level->identity.inode == directory->inode && level->identity.device == directory->device)
            return true;
    return false;
}

/* Passes over a link that leads back to a directory above it. */
static bool enter_directory(struct folder_walk *walk, struct error *error)
{
    struct level level = {0};
    if (!folder_read_names(&walk->sources->assets, walk->path, walk->deadline, &level.names, &level.identity,
                           error))
        return false;
    if (walk->depth == MAX_DEPTH || is_being_walked(walk, &level.identity)) {
        blob_let_go(&level.names);
        return true;
    }
    level.prefix_length = end_with_slash(walk);
    const char *names = (const char *)level.names.blob->bytes,
               *cursor = cursor_within(walk, level.prefix_length);
    g_autofree char *cursor_name = g_strndup(cursor, strcspn(cursor, "/"));
    level.end = names + level.names.blob->nbytes;
    level.next = first_name_from(names, level.end, cursor_name);
    walk->levels[walk->depth++] = level;
    return true;
}

/* Whether an earlier page has dealt with the path. A search goes back into the folder where it left off. */
static bool is_behind_cursor(const struct folder_walk *walk, size_t prefix_length, bool is_folder)
{
    const char *cursor = cursor_within(walk, prefix_length), *name = walk->path + prefix_length;
    size_t length = strcspn(cursor, "/");
    int order = strncmp(name, cursor, length);
    return order < 0 || (order == 0 && !name[length] && !(is_folder && is_search(walk)));
}

static bool take_mount(struct folder_walk *walk, const struct mount *mount, struct error *error)
{
    g_strlcpy(walk->path, mount->name, sizeof walk->path);
    if (is_behind_cursor(walk, 0, true))
        return true;
    if (!is_search(walk))
        return paging_add(&walk->paging, &(struct listed){.path = walk->path, .is_folder = true}, walk->path,
                          error);
    if (mount->bucket_url)
        enter_bucket(walk, mount);
    return true;
}

static bool take_name(struct folder_walk *walk, const struct level *level, const char *typed_name,
                      struct error *error)
{
    if (!g_utf8_validate(typed_name, -1, NULL))
        return true;
    g_strlcpy(walk->path + level->prefix_length, typed_name + 1, sizeof walk->path - level->prefix_length);
    bool wants_file = paging_wants_file(&walk->paging, walk->path);
    if (typed_name[0] == NAME_OF_FILE && !wants_file)
        return true;

    struct folder_entry entry;
    if (!folder_find(&walk->sources->assets, walk->path, &entry, error))
        return is_merely_unlisted(error);
    close(entry.directory);
    bool is_folder = S_ISDIR(entry.status.st_mode);
    if (!(is_folder || (S_ISREG(entry.status.st_mode) && wants_file)) ||
        is_behind_cursor(walk, level->prefix_length, is_folder))
        return true;
    if (is_folder && is_search(walk))
        return enter_directory(walk, error) || is_merely_unlisted(error);
    struct file_identity identity = file_identity_of(&entry.status);
    identity.device = 0; /* It can change with a restart. */
    struct listed listed = {walk->path, is_folder, identity.nbytes,
                            cache_hash_content(&identity, sizeof identity)};
    return paging_add(&walk->paging, &listed, walk->path, error);
}

static bool take_next(struct folder_walk *walk, struct error *error)
{
    struct level *level = &walk->levels[walk->depth - 1];
    const struct mounts *mounts = &walk->sources->mounts;
    const char *typed_name = level->next < level->end ? level->next : NULL;
    const struct mount *mount = level->prefix_length == 0 && walk->next_mount < mounts->count
                                    ? &mounts->listed[walk->next_mount]
                                    : NULL;
    if (!typed_name && !mount) {
        blob_let_go(&level->names);
        walk->depth--;
        return true;
    }
    /* A mount hides what the folder has under its name. */
    int order = !mount ? -1 : !typed_name ? 1 : strcmp(typed_name + 1, mount->name);
    if (order <= 0)
        level->next += strlen(typed_name) + 1;
    if (order < 0)
        return take_name(walk, level, typed_name, error);
    walk->next_mount++;
    return take_mount(walk, mount, error);
}

/* The walk */

static bool enter_first(struct folder_walk *walk, struct error *error)
{
    const struct sources *sources = walk->sources;
    const struct page *page = walk->paging.page;
    if (!folder_tidy_path(&sources->assets, page->directory, walk->path, error))
        return false;
    const char *rest;
    const struct mount *mount = mounts_find(&sources->mounts, walk->path, &rest);
    if (mount && !mount->bucket_url)
        return fail(error, STATUS_NOT_FOUND, "The mount \"%.60s\" is an HTTP base, which cannot be listed.",
                    mount->name);
    if (mount)
        enter_bucket(walk, mount);
    else if (!sources->assets.path && sources->mounts.count && !walk->path[0])
        walk->depth = 1;
    else if (!enter_directory(walk, error))
        return false;
    else if (strncmp(page->after, walk->path, walk->levels[0].prefix_length) > 0)
        walk->levels[0].next = walk->levels[0].end;
    return g_utf8_validate(walk->path, -1, NULL) ||
           fail(error, STATUS_NOT_FOUND, "A folder whose name is not UTF-8 cannot be listed.");
}

struct folder_walk *walk_create(struct sources *sources, struct page *page, const struct deadline *deadline,
                                struct error *error)
{
    struct folder_walk *walk = calloc(1, sizeof *walk);
    if (!walk) {
        fail_memory(error);
        return NULL;
    }
    walk->sources = sources;
    walk->deadline = deadline;
    walk->cut_short_at = seconds_now() + PAGE_SECONDS;
    paging_begin(&walk->paging, page);
    if (enter_first(walk, error))
        return walk;
    walk_free(walk);
    return NULL;
}

static bool has_ended(const struct folder_walk *walk)
{
    return walk->paging.is_full || (!walk->depth && !walk->bucket);
}

/* A page ends early only if the next would start further on, which a path on the way to the cursor does not.
 */
static bool cut_short_if_due(struct folder_walk *walk)
{
    struct page *page = walk->paging.page;
    if (!is_search(walk) || seconds_now() < walk->cut_short_at || g_str_has_prefix(page->after, walk->path))
        return false;
    g_strlcpy(page->next, walk->path, sizeof page->next);
    return true;
}

enum loading_state walk_advance(struct folder_walk *walk, struct fetch **wanted, struct error *error)
{
    bool has_fetched = walk->fetch.name.url;
    bool going = deadline_check(walk->deadline, error) && (!has_fetched || take_keys(walk, error));
    flight_let_go(walk->fetch.flight);
    walk->fetch = (struct fetch){0};

    double slice_end = seconds_now() + SLICE_SECONDS;
    for (bool in_slice = true; going && in_slice && !has_ended(walk) && !walk->bucket;) {
        going = take_next(walk, error);
        in_slice = seconds_now() < slice_end;
    }
    if (!going)
        return LOADING_FAILED;
    if (has_ended(walk) || cut_short_if_due(walk))
        return LOADING_DONE;
    *wanted = walk->bucket ? ask_bucket(walk) : NULL;
    return LOADING_NEEDS_FETCH;
}

void walk_free(struct folder_walk *walk)
{
    if (!walk)
        return;
    for (int i = 0; i < walk->depth; i++)
        blob_let_go(&walk->levels[i].names);
    leave_bucket(walk);
    flight_let_go(walk->fetch.flight);
    paging_end(&walk->paging);
    g_free(walk->url);
    free(walk);
}
