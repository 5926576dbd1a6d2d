/* What all requests share. It outlives them, and any thread may use it. */
#pragma once

#include "server/http/results.h"
#include "server/settings/settings.h"

struct service {
    const struct settings *settings;
    const struct route *routes; /* Ends at a row without a path. */
    struct renderer renderer;   /* With the pool and the cache. */
    struct sources *sources;
    struct budget *budget;
    struct results *results;
    uint8_t build[DIGEST_NBYTES]; /* See build_digest. */
    int max_connections; /* The setting, or less if descriptors are short. Set before the first connection. */
    uint64_t instance;   /* Random; starts the ids of requests. */

    atomic_int admitted; /* Requests that count towards max-queue, waiting or working. */
    atomic_int running;  /* Those of them that have a worker. */
    atomic_ulong next_id, preemptions, result_hits, shared_renders, fallbacks;
    atomic_bool has_worked; /* Since the daemon last looked for memory to give back. */
    atomic_int connections;
    atomic_bool stopping; /* Told to stop, though perhaps still serving. */
};

/* Overwrites *service, which is to be freed whether or not this succeeds. */
bool service_start(struct service *service, const struct settings *settings, const struct route *routes,
                   struct error *error);

/* No request may be admitted still. */
void service_free(struct service *service);

static inline bool service_has_full_queue(const struct service *service)
{
    return service->admitted >= service->settings->threads + service->settings->max_queue;
}
