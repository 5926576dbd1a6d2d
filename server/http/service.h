/* What all requests share. It outlives them, and any thread may use it. */
#pragma once

#include "server/settings.h"

struct service {
    const struct settings *settings;
    struct renderer renderer; /* With the pool and the cache. */
    struct sources *sources;
    struct budget *budget;

    atomic_int admitted; /* Requests between the end of their upload and their reply. */
    atomic_int running;  /* Those of them that have a worker. */
    atomic_int connections;
    atomic_bool stopping; /* Told to stop, though perhaps still serving. */
};

/* Overwrites *service, which is to be freed whether or not this succeeds. */
bool service_start(struct service *service, const struct settings *settings, struct error *error);

/* No request may be admitted still. */
void service_free(struct service *service);
