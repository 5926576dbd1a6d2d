#include "server/source/sources.h"

#include <stdlib.h>

#include <glib.h>

#include "server/source/shared.h"

/* libcurl gives each TLS connection its own copy of the root certificates. */
enum { TLS_CONNECTION_NBYTES = 4 << 20, LEAST_CONNECTIONS = 4, MOST_CONNECTIONS = 256 };

static bool has_tls(const struct origins *origins)
{
    for (int i = 0; i < origins->count; i++)
        if (origins->listed[i].has_tls)
            return true;
    return false;
}

static int affordable_connections(const struct sources *sources, size_t max_tls_nbytes)
{
    bool uses_tls = has_tls(&sources->origins);
    for (int i = 0; i < sources->mounts.count; i++)
        uses_tls |= has_tls(&sources->mounts.listed[i].origins);
    if (!uses_tls || !max_tls_nbytes)
        return MOST_CONNECTIONS;
    return (int)CLAMP(max_tls_nbytes / TLS_CONNECTION_NBYTES, LEAST_CONNECTIONS, MOST_CONNECTIONS);
}

static bool prepare_fetching(struct sources *sources, const struct source_options *options,
                             struct error *error)
{
    if (!origins_read(options->allow_origins, &sources->origins, error) ||
        !mounts_read(options->mounts, options->allow_origins, &sources->mounts, error))
        return false;
    sources->fetcher = fetcher_create(
        &(struct fetch_context){.origins = &sources->origins,
                                .aws = &sources->mounts.aws,
                                .cache = sources->cache,
                                .held = &sources->held,
                                .max_nbytes = options->max_nbytes,
                                .timeout = options->fetch_timeout,
                                .max_connections = affordable_connections(sources, options->max_tls_nbytes)});
    return sources->fetcher || fail_memory(error);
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
    if (prepare_fetching(sources, options, error))
        return sources;
    sources_free(sources);
    return NULL;
}

void sources_free(struct sources *sources)
{
    if (!sources)
        return;
    fetcher_free(sources->fetcher);
    mounts_free(&sources->mounts);
    origins_free(&sources->origins);
    g_free(sources->assets.path);
    g_free(sources->templates.path);
    free(sources);
}

bool sources_read_template(struct sources *sources, const char *name, const struct deadline *deadline,
                           struct held_blob *held, struct evidence *evidence, struct error *error)
{
    g_autofree char *path = g_strconcat(name, g_str_has_suffix(name, ".json") ? "" : ".json", NULL);
    struct quota quota = {.shared = &sources->held, .max_nbytes = sources->max_nbytes};
    struct file_identity identity;
    bool found = folder_read_file(&sources->templates, path, &quota, deadline, held, &identity, error);
    quota_release(&quota, quota.held_nbytes);
    if (found && evidence)
        evidence_add_file(evidence, &sources->templates, path, &identity);
    return found;
}
