#include "server/source/listing.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <glib.h>

#include "server/source/files.h"

/* A binary search, so that a late page costs no more than the first. */
static const char *first_name_after(const char *low, const char *high, const char *after)
{
    while (low < high) {
        const char *middle = low + (high - low) / 2;
        while (middle > low && middle[-1] != '\0')
            middle--;
        if (strcmp(middle, after) > 0)
            high = middle;
        else
            low = middle + strlen(middle) + 1;
    }
    return low;
}

/* Leaves listed->path NULL for what is not to be listed. */
static bool describe(const struct folder *folder, const char *path, struct listed *listed,
                     struct error *error)
{
    struct folder_entry entry;
    if (!folder_find(folder, path, &entry, error))
        return error->status == STATUS_NOT_FOUND || error->status == STATUS_FORBIDDEN;
    close(entry.directory);
    bool is_folder = S_ISDIR(entry.status.st_mode);
    if ((is_folder || S_ISREG(entry.status.st_mode)) && g_utf8_validate(path, -1, NULL))
        *listed = (struct listed){path, is_folder, (uint64_t)entry.status.st_size};
    return true;
}

static bool visit_names(const struct folder *folder, const struct blob *names, struct page *page,
                        const struct deadline *deadline, struct error *error)
{
    char path[PATH_MAX + NAME_MAX + 1];
    bool needs_slash = page->directory[0] && !g_str_has_suffix(page->directory, "/");
    size_t prefix_length =
        (size_t)snprintf(path, sizeof path, "%s%s", page->directory, needs_slash ? "/" : "");

    const char *name = (const char *)names->bytes, *end = name + names->nbytes;
    int order = strncmp(page->after, path, prefix_length);
    if (order >= 0)
        name = order > 0 ? end : first_name_after(name, end, page->after + prefix_length);

    for (int count = 0; name < end && !page->has_more; name += strlen(name) + 1) {
        g_strlcpy(path + prefix_length, name, sizeof path - prefix_length);
        struct listed listed = {0};
        if (!deadline_check(deadline, error) || !describe(folder, path, &listed, error))
            return false;
        if (!listed.path)
            continue;
        page->has_more = count++ == page->limit;
        if (!page->has_more && !page->visit(page->context, &listed, error))
            return false;
    }
    return true;
}

bool folder_list(const struct folder *folder, struct page *page, const struct deadline *deadline,
                 struct error *error)
{
    struct held_blob names;
    page->has_more = false;
    bool listed = folder_read_names(folder, page->directory, deadline, &names, error) &&
                  visit_names(folder, names.blob, page, deadline, error);
    blob_let_go(&names);
    return listed;
}
