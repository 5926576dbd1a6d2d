#include "server/source/sources.h"

#include <stdlib.h>

#include <glib.h>

#include "server/source/shared.h"

/* libcurl gives each TLS connection its own copy of the root certificates. */
enum { TLS_CONNECTION_NBYTES = 4 << 20, LEAST_CONNECTIONS = 4, MOST_CONNECTIONS = 256 };

static int affordable_connections(const struct origins *origins, size_t max_tls_nbytes)
{
    for (int i = 0; i < origins->count; i++)
        if (origins->listed[i].has_tls && max_tls_nbytes)
            return (int)CLAMP(max_tls_nbytes / TLS_CONNECTION_NBYTES, LEAST_CONNECTIONS, MOST_CONNECTIONS);
    return MOST_CONNECTIONS;
}

struct sources *sources_create(const struct source_options *options, struct error *error)
{
    struct sources *sources = malloc(sizeof *sources);
    if (!sources) {
        fail_memory(error);
        return NULL;
    }
    struct cache *cache = options->cache && cache_would_keep(options->cache, 0) ? options->cache : NULL;
    /* Folders are kept by name, so that one can be replaced whole while it is served. */
    *sources = (struct sources){.assets = {g_strdup(options->assets), "asset", cache},
                                .templates = {g_strdup(options->templates), "template", cache},
                                .cache = cache,
                                .held = {.max_nbytes = options->max_held_nbytes},
                                .max_nbytes = options->max_nbytes,
                                .max_fetches = options->max_fetches};
    if (origins_read(options->allow_origins, &sources->origins, error)) {
        int connections = affordable_connections(&sources->origins, options->max_tls_nbytes);
        if ((sources->fetcher = fetcher_create(options->fetch_timeout, connections)))
            return sources;
        fail_memory(error);
    }
    sources_free(sources);
    return NULL;
}

void sources_free(struct sources *sources)
{
    if (!sources)
        return;
    fetcher_free(sources->fetcher);
    origins_free(&sources->origins);
    g_free(sources->assets.path);
    g_free(sources->templates.path);
    free(sources);
}

bool sources_read_template(struct sources *sources, const char *name, const struct deadline *deadline,
                           struct held_blob *content, struct error *error)
{
    g_autofree char *path = g_strconcat(name, g_str_has_suffix(name, ".json") ? "" : ".json", NULL);
    struct quota quota = {.shared = &sources->held, .max_nbytes = sources->max_nbytes};
    bool found = folder_read_file(&sources->templates, path, &quota, deadline, content, error);
    quota_release(&quota, quota.held_nbytes);
    return found;
}

bool sources_list_assets(struct sources *sources, struct page *page, const struct deadline *deadline,
                         struct error *error)
{
    return folder_list(&sources->assets, page, deadline, error);
}
