/*
 * One fetch of a remote file, which every request that wants the file meanwhile shares. The fetching thread
 * has it until it has ended; from then on its outcome is fixed, and any holder may read it.
 */
#pragma once

#include <sys/queue.h>

#include "server/source/copies.h"
#include "server/source/download.h"
#include "server/source/mounts.h"

/* What all flights draw on. It is borrowed, and outlives them. */
struct fetch_context {
    const struct origins *origins;
    struct aws *aws;
    struct cache *cache; /* Or NULL. */
    struct shared_quota *held;
    size_t max_nbytes;
    double timeout; /* Seconds, for one flight with its redirects. */
    int max_connections;
};

struct flight {
    /* The outcome: the file, or else an error. */
    struct copy copy;
    bool is_stale; /* The origin is down, and its stale-if-error lets the old copy serve. */
    struct error error;

    /* The fetcher's own. */
    struct remote_name name;
    struct download download;
    double started_at;
    bool has_ended, awaits_keys;
    int waiters;
    LIST_ENTRY(flight) link;
    atomic_int holders;
    char texts[];
};

/* Copies the texts, and has one holder. It has ended already if the cache has a fresh copy. NULL on failure.
 */
struct flight *flight_create(const struct fetch_context *context, struct remote_name name, const char *shown);

/* Turns the download's outcome into the flight's, and keeps or forgets the copy. */
void flight_end(const struct fetch_context *context, struct flight *flight);

/* The memory that it holds outside the cache. */
size_t flight_nbytes(const struct flight *flight);

/* From any thread. Accepts NULL. */
void flight_let_go(struct flight *flight);
