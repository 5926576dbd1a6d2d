/* Runs every request's downloads side by side, on one thread that starts when it is first needed. */
#pragma once

#include <sys/queue.h>

#include "server/source/download.h"

struct fetch {
    struct download download; /* Admitted already. */
    bool has_fallback;
    struct fetch *next;
    struct fetch_batch *batch; /* The fetcher's own. */
};

/* Embedded in the caller's own struct, and the fetcher's until `done` is called. */
struct fetch_batch {
    struct fetch *fetches;
    const struct deadline *deadline;
    void (*done)(void *context);
    void *context;

    /* The fetch whose failure ended the batch early, leaving the others without an outcome; or NULL. */
    struct fetch *failed;

    /* The fetcher's own. */
    TAILQ_ENTRY(fetch_batch) link;
    double started_at;
    int running;
};

struct fetcher;

/* `timeout` is in seconds, for each batch. Past `max_connections`, transfers wait. NULL on failure. */
struct fetcher *fetcher_create(double timeout, int max_connections);

/* No batch may be running. Accepts NULL. */
void fetcher_free(struct fetcher *fetcher);

/* From any thread. `done` is called on the fetching thread, or on this one if that cannot be started. */
void fetcher_submit(struct fetcher *fetcher, struct fetch_batch *batch);

/* Whether a fallback may stand in. It never hides a refusal or a limit. */
bool fallback_covers(const struct error *error);
