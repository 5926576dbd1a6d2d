/* GET /v1/assets: a page of a folder, or of a search. */
#include <inttypes.h>
#include <string.h>

#include <glib.h>

#include "server/routes/handlers.h"

enum { DEFAULT_PAGE_LIMIT = 200, MAX_PAGE_LIMIT = 1000 };

/* The entries are kept in the request's arena, since the request can end between any two steps. */
struct listing {
    struct page page;
    struct arena *arena;
    struct listed *entries;
    int count;
};

static bool read_limit(const char *value, struct page *page, struct error *error)
{
    guint64 limit;
    if (!g_ascii_string_to_unsigned(value, 10, 1, MAX_PAGE_LIMIT, &limit, NULL))
        return fail(error, STATUS_BAD_SCENE, "The limit must be a whole number from 1 to %d.",
                    MAX_PAGE_LIMIT);
    page->limit = (int)limit;
    return true;
}

static bool read_parameter(const struct parameter *parameter, struct page *page, struct error *error)
{
    const char *name = parameter->name, *value = parameter->value;
    if (strcasecmp(name, "limit") == 0)
        return read_limit(value, page, error);
    if (strcasecmp(name, "only") == 0)
        return (page->only_images = strcasecmp(value, "images") == 0) ||
               fail(error, STATUS_BAD_SCENE, "\"only\" must be \"images\", not \"%.60s\".", value);
    if (strcasecmp(name, "search") == 0)
        return g_utf8_validate(page->search = value, -1, NULL) ||
               fail(error, STATUS_BAD_SCENE, "The search must be UTF-8 text.");
    if (strcasecmp(name, "folder") == 0)
        page->directory = value;
    else if (strcasecmp(name, "after") == 0)
        page->after = value;
    else if (strcmp(name, "v") != 0)
        return fail(error, STATUS_BAD_SCENE,
                    "The listing has no \"%.60s\"; it takes search, only, folder, after and limit.", name);
    return true;
}

static bool keep_entry(void *context, const struct listed *listed, struct error *error)
{
    struct listing *listing = context;
    struct listed *entry = &listing->entries[listing->count++];
    *entry = *listed;
    return (entry->path = arena_print(listing->arena, "%s", listed->path)) || fail_memory(error);
}

bool prepare_listing(struct request *request, struct error *error)
{
    struct listing *listing = request->context = ARENA_NEW(&request->arena, struct listing, 1);
    if (!listing)
        return fail_memory(error);
    struct page *page = &listing->page;
    *page = (struct page){
        .directory = "", .after = "", .limit = DEFAULT_PAGE_LIMIT, .visit = keep_entry, .context = listing};
    for (int i = 0; i < request->query_count; i++)
        if (!read_parameter(&request->query[i], page, error))
            return false;
    listing->arena = &request->arena;
    if (!(listing->entries = ARENA_NEW(&request->arena, struct listed, (size_t)page->limit)))
        return fail_memory(error);
    request->loading = loading_create_listing(request->service->sources, page, &request->deadline, error);
    return request->loading;
}

static json_t *describe(const struct listed *listed)
{
    if (listed->is_folder)
        return json_pack("{ss ss}", "path", listed->path, "type", "folder");
    char version[17];
    snprintf(version, sizeof version, "%016" PRIx64, listed->version);
    return json_pack("{ss ss sI ss}", "path", listed->path, "type", "file", "bytes",
                     (json_int_t)listed->nbytes, "version", version);
}

bool examine_listing(struct request *request, struct error *error)
{
    const struct listing *listing = request->context;
    json_auto_t *entries = json_array();
    for (int i = 0; i < listing->count; i++)
        if (json_array_append_new(entries, describe(&listing->entries[i])) != 0)
            return fail_memory(error);
    const char *next = listing->page.next;
    reply_header(&request->reply, "Cache-Control", "no-store");
    return reply_json(&request->reply, json_pack("{sO ss?}", "entries", entries, "next", *next ? next : NULL),
                      error);
}
