/* Runs every request's fetches side by side, on one thread that starts when it is first needed. */
#pragma once

#include "server/source/flight.h"

/* One request's wish for a remote file. */
struct fetch {
    /* Set by the caller, and borrowed. All else is zero at first. */
    struct remote_name name;
    const char *shown; /* What errors call it. */
    bool has_fallback;
    struct fetch *next;

    /* The outcome. The flight is held, for the caller to let go; without an error it has the file. */
    struct flight *flight;
    struct error error;

    bool is_waiting; /* The fetcher's own. */
};

/* Embedded in the caller's own struct, and the fetcher's until `done` is called. */
struct fetch_batch {
    struct fetch *fetches;
    const struct deadline *deadline;
    const struct quota *quota; /* The files together must fit in what is left of it. */
    void (*done)(void *context);
    void *context;

    /* The fetch whose failure ended the batch early, leaving the others without an outcome; or NULL. */
    struct fetch *failed;

    TAILQ_ENTRY(fetch_batch) link; /* The fetcher's own. */
};

struct fetcher;

/* NULL on failure. */
struct fetcher *fetcher_create(const struct fetch_context *context);

/* No batch may be running, and the program is about to exit. Accepts NULL. */
void fetcher_free(struct fetcher *fetcher);

/* From any thread. `done` is called on the fetching thread, or on this one if that cannot be started. */
void fetcher_submit(struct fetcher *fetcher, struct fetch_batch *batch);

/* Whether a fallback may stand in. It never hides a refusal or a limit. */
bool fallback_covers(const struct error *error);
