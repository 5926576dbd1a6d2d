/*
 * Values kept between requests, bounded in bytes. It is a segmented LRU: values that were never asked for
 * again go first, so a flood of one-off values cannot evict the popular ones.
 * Every function but cache_free may be called from any thread.
 */
#pragma once

#include <stddef.h>

#include "core/runtime/deadline.h"

struct cache;
struct cache_entry;

/*
 * Two keys match only if all their bytes do; a hash never decides. `label` is short and starts with
 * something that only its user writes. `content` may be large, or empty. The cache copies both.
 */
struct cache_key {
    const void *label, *content;
    size_t label_nbytes, content_nbytes;
    uint64_t content_hash; /* From cache_hash_content, so that a large content is read only once. */
};

uint64_t cache_hash_content(const void *content, size_t nbytes);

/* NULL when memory runs out. With a capacity of 0 nothing is kept. */
struct cache *cache_create(size_t capacity_nbytes);

/* No entry may still be held. Accepts NULL. */
void cache_free(struct cache *cache);

/* Whether a value of this size, with its key, would be kept. */
bool cache_would_keep(const struct cache *cache, size_t nbytes);

/* Notes the key, and says whether it was probably noted lately. Keeps one-off uploads out. */
bool cache_seen_before(struct cache *cache, const struct cache_key *key);

enum cache_answer {
    CACHE_HIT,     /* *entry is held and has its value. */
    CACHE_CLAIMED, /* *entry is held and empty: the caller makes the value, then fills it or just lets go. */
    CACHE_BUSY,    /* *entry is held, and another thread is making its value. */
    CACHE_UNABLE,  /* *entry is NULL: no memory, or another key holds the slot. */
};
enum cache_answer cache_look_up(struct cache *cache, const struct cache_key *key, struct cache_entry **entry);

/* A held entry with its value, or NULL. Claims nothing. */
struct cache_entry *cache_find(struct cache *cache, const struct cache_key *key);

/* Waits until a busy entry is filled or abandoned. The caller must have no claim of its own unfilled. */
bool cache_wait(struct cache_entry *entry, const struct deadline *deadline, struct error *error);

/* Gives a claimed entry its value, a buffer from buffer_acquire that the cache now owns. Still held. */
void cache_fill(struct cache_entry *entry, void *value, size_t nbytes);

/*
 * Gives the key a new value, a buffer from buffer_acquire that the cache now owns, and returns its entry,
 * held. NULL if memory runs out.
 */
struct cache_entry *cache_put(struct cache *cache, const struct cache_key *key, void *value, size_t nbytes);

/* Valid, and never to be written, while the entry is held. */
const void *cache_value(const struct cache_entry *entry);

/* No later look-up finds this held entry, so that its key can get a new value. */
void cache_forget(struct cache_entry *entry);

/* `claimed` says that the look-up answered CACHE_CLAIMED. Accepts NULL. */
void cache_let_go(struct cache_entry *entry, bool claimed);

/* Evicts entries that nobody holds until at most `nbytes` are kept, or only held ones. */
void cache_shrink(struct cache *cache, size_t nbytes);

struct cache_usage {
    size_t nbytes, entries;
    size_t held_nbytes; /* The part of `nbytes` that cannot be evicted now. */
    uint64_t hits, misses, evictions;
};
struct cache_usage cache_usage(struct cache *cache);
