/*
 * Finished pictures by their result key: those that the cache keeps, and those being rendered, which equal
 * requests wait for instead of rendering again. Any thread may use them.
 */
#pragma once

#include <sys/queue.h>

#include "core/codec/encode.h"
#include "core/runtime/cache.h"
#include "core/scene.h"
#include "server/http/shared_file.h"

/* The value of a result's cache entry. */
struct result {
    enum image_format format;
    size_t nbytes;
    uint8_t bytes[];
};

/* One request's interest in a result. The caller sets the first three, and all else to zero. */
struct result_ticket {
    uint8_t key[DIGEST_NBYTES];
    void (*wake)(void *context); /* Must not block. */
    void *context;

    /* What the request that it waited for has left it. With neither, it should ask again. */
    struct shared_file *shared; /* Held. */
    struct error failure;

    /* The results' own. */
    bool is_rendering, is_waiting;
    LIST_ENTRY(result_ticket) link;
    LIST_HEAD(, result_ticket) waiters;
};

struct results;

/* Borrows the cache. NULL when memory runs out. */
struct results *results_create(struct cache *cache);

/* No ticket may be open. Accepts NULL. */
void results_free(struct results *results);

/* A held entry, or NULL. */
struct cache_entry *results_find(struct results *results, const uint8_t key[DIGEST_NBYTES]);

enum result_answer {
    RESULT_KEPT,      /* *entry is held. */
    RESULT_TO_RENDER, /* The caller renders it, and others wait until it shares or closes the ticket. */
    RESULT_AWAITED,   /* `wake` will be called, perhaps already. Until then the ticket may not be touched. */
};
enum result_answer results_ask(struct results *results, struct result_ticket *ticket,
                               struct cache_entry **entry);

/* Copies the file into the cache, if that would keep it. Comes before results_share. */
bool results_keep(struct results *results, const uint8_t key[DIGEST_NBYTES], const struct encoded *file);

bool results_are_awaited(struct results *results, const struct result_ticket *ticket);

/* Ends the ticket's render, and lets each who waits hold the file. With NULL they ask again. */
void results_share(struct results *results, struct result_ticket *ticket, struct shared_file *file);

/* True if the ticket was still waiting, in which case `wake` will not be called. */
bool results_withdraw(struct results *results, struct result_ticket *ticket);

/*
 * Ends a ticket that is not waiting, in whatever state. If it was to render, its waiters get `failure` where
 * they would fail in the same way, and otherwise one of them takes over.
 */
void results_close(struct results *results, struct result_ticket *ticket, const struct error *failure);
