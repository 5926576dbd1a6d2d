/*
 * A small cache that lasts as long as the process, for values that are quick to make again: nobody
 * waits for another thread's work. Every function may be called from any thread.
 */
#pragma once

#include "core/runtime/cache.h"

/* A static variable with its capacity set. It takes no memory until it is used. */
struct memo {
    size_t capacity_nbytes;
    struct cache *_Atomic cache;
};

/* `value` is valid, and never to be written, until memo_let_go. */
struct memo_hold {
    const void *value;
    struct cache_entry *entry;
};

/* Returns a buffer from buffer_acquire and sets its size; NULL when memory runs out. */
typedef void *memo_maker(const void *context, size_t *nbytes);

/* The value is NULL when memory runs out. */
struct memo_hold memo_get(struct memo *memo, const struct cache_key *key, memo_maker *make,
                          const void *context);

/* The value is NULL unless it has been made already. */
struct memo_hold memo_find(struct memo *memo, const struct cache_key *key);

void memo_let_go(struct memo_hold hold);
