#include "core/runtime/cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include <xxhash.h>

#include "core/runtime/buffer.h"
#include "core/runtime/numbers.h"

enum {
    BUCKETS = 1 << 12,
    SIGHTINGS = 1 << 13,
    HASHED_END_NBYTES = 4096,
    LARGEST_SHARE = 4, /* No one entry takes more than this part of the cache. */
};
static const double CANCEL_CHECK_SECONDS = 0.01;

struct cache_entry {
    struct cache *cache;
    LIST_ENTRY(cache_entry) in_bucket;
    TAILQ_ENTRY(cache_entry) by_use; /* Only while kept and not held. */
    enum { BEING_MADE, KEPT, DROPPED } state;
    int holders;
    uint64_t hash;
    void *value;
    size_t nbytes, label_nbytes, content_nbytes;
    uint8_t key[];
};

struct cache {
    pthread_mutex_t lock;
    pthread_cond_t settled;
    size_t capacity;
    struct cache_usage usage;
    TAILQ_HEAD(, cache_entry) unheld; /* Least recently used first. */
    /* One entry for each hash, so that crafted collisions cannot make a look-up slow. */
    LIST_HEAD(, cache_entry) buckets[BUCKETS];
    _Atomic uint32_t sightings[SIGHTINGS];
};

uint64_t cache_key_hash(const struct cache_key *key)
{
    uint64_t hash = XXH3_64bits_withSeed(key->label, key->label_nbytes, key->content_nbytes);
    if (key->content_nbytes <= 2 * (size_t)HASHED_END_NBYTES)
        return XXH3_64bits_withSeed(key->content, key->content_nbytes, hash);
    const uint8_t *tail = (const uint8_t *)key->content + key->content_nbytes - HASHED_END_NBYTES;
    hash = XXH3_64bits_withSeed(key->content, HASHED_END_NBYTES, hash);
    return XXH3_64bits_withSeed(tail, HASHED_END_NBYTES, hash);
}

struct cache *cache_create(size_t capacity_nbytes)
{
    struct cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->settled, NULL);
    TAILQ_INIT(&cache->unheld);
    cache->capacity = capacity_nbytes;
    return cache;
}

void cache_free(struct cache *cache)
{
    if (cache)
        cache_shrink(cache, 0);
    free(cache);
}

bool cache_would_keep(const struct cache *cache, size_t nbytes)
{
    return nbytes < cache->capacity / LARGEST_SHARE;
}

bool cache_seen_before(struct cache *cache, const struct cache_key *key)
{
    uint64_t hash = cache_key_hash(key);
    uint32_t mark = (uint32_t)(hash >> 32) | 1;
    return atomic_exchange_explicit(&cache->sightings[hash % SIGHTINGS], mark, memory_order_relaxed) == mark;
}

/* The functions from here to hold_by_hash are called with the lock. */

static void destroy(struct cache_entry *entry)
{
    buffer_release(entry->value);
    buffer_release(entry);
}

static void drop(struct cache_entry *entry)
{
    if (entry->state == KEPT) {
        entry->cache->usage.nbytes -= entry->nbytes;
        entry->cache->usage.entries--;
    }
    LIST_REMOVE(entry, in_bucket);
    entry->state = DROPPED;
}

static void evict_down_to(struct cache *cache, size_t nbytes)
{
    struct cache_entry *entry = TAILQ_FIRST(&cache->unheld);
    for (struct cache_entry *next; entry && cache->usage.nbytes > nbytes; entry = next) {
        next = TAILQ_NEXT(entry, by_use);
        TAILQ_REMOVE(&cache->unheld, entry, by_use);
        drop(entry);
        destroy(entry);
        cache->usage.evictions++;
    }
}

static struct cache_entry *hold_by_hash(struct cache *cache, uint64_t hash)
{
    struct cache_entry *entry = LIST_FIRST(&cache->buckets[hash % BUCKETS]);
    while (entry && entry->hash != hash)
        entry = LIST_NEXT(entry, in_bucket);
    if (entry && entry->holders++ == 0)
        TAILQ_REMOVE(&cache->unheld, entry, by_use);
    return entry;
}

static bool has_key(const struct cache_entry *entry, const struct cache_key *key)
{
    return entry->label_nbytes == key->label_nbytes && entry->content_nbytes == key->content_nbytes &&
           memcmp(entry->key, key->label, key->label_nbytes) == 0 &&
           (!key->content_nbytes ||
            memcmp(entry->key + key->label_nbytes, key->content, key->content_nbytes) == 0);
}

/* Keys can be megabytes long, so they are compared, and copied, without the lock. */
static struct cache_entry *hold_by_key(struct cache *cache, const struct cache_key *key, bool *filled)
{
    uint64_t hash = cache_key_hash(key);
    pthread_mutex_lock(&cache->lock);
    struct cache_entry *entry = hold_by_hash(cache, hash);
    pthread_mutex_unlock(&cache->lock);
    bool matches = entry && has_key(entry, key);

    pthread_mutex_lock(&cache->lock);
    if (entry && !matches && entry->state == KEPT && entry->holders == 1)
        drop(entry);
    *filled = matches && entry->value;
    cache->usage.hits += *filled;
    cache->usage.misses += !matches;
    pthread_mutex_unlock(&cache->lock);

    if (!matches)
        cache_let_go(entry, false);
    return matches ? entry : NULL;
}

static struct cache_entry *new_claim(struct cache *cache, const struct cache_key *key)
{
    size_t nbytes = sizeof(struct cache_entry) + key->label_nbytes + key->content_nbytes;
    struct cache_entry *entry = buffer_acquire(nbytes);
    if (!entry)
        return NULL;
    *entry = (struct cache_entry){.cache = cache,
                                  .holders = 1,
                                  .hash = cache_key_hash(key),
                                  .nbytes = buffer_footprint(nbytes),
                                  .label_nbytes = key->label_nbytes,
                                  .content_nbytes = key->content_nbytes};
    memcpy(entry->key, key->label, key->label_nbytes);
    if (key->content_nbytes)
        memcpy(entry->key + key->label_nbytes, key->content, key->content_nbytes);
    return entry;
}

enum cache_answer cache_look_up(struct cache *cache, const struct cache_key *key, struct cache_entry **entry)
{
    bool filled;
    if ((*entry = hold_by_key(cache, key, &filled)))
        return filled ? CACHE_HIT : CACHE_BUSY;
    if (!(*entry = new_claim(cache, key)))
        return CACHE_UNABLE;

    pthread_mutex_lock(&cache->lock);
    struct cache_entry *rival = hold_by_hash(cache, (*entry)->hash);
    if (!rival)
        LIST_INSERT_HEAD(&cache->buckets[(*entry)->hash % BUCKETS], *entry, in_bucket);
    filled = rival && rival->value;
    pthread_mutex_unlock(&cache->lock);
    if (!rival)
        return CACHE_CLAIMED;

    destroy(*entry);
    *entry = has_key(rival, key) ? rival : NULL;
    if (*entry)
        return filled ? CACHE_HIT : CACHE_BUSY;
    cache_let_go(rival, false);
    return CACHE_UNABLE;
}

struct cache_entry *cache_find(struct cache *cache, const struct cache_key *key)
{
    bool filled;
    struct cache_entry *entry = hold_by_key(cache, key, &filled);
    if (!filled)
        cache_let_go(entry, false);
    return filled ? entry : NULL;
}

bool cache_wait(struct cache_entry *entry, const struct deadline *deadline, struct error *error)
{
    struct cache *cache = entry->cache;
    bool in_time = true;
    pthread_mutex_lock(&cache->lock);
    while (entry->state == BEING_MADE && (in_time = deadline_check(deadline, error)))
        wait_at_most(&cache->settled, &cache->lock, CANCEL_CHECK_SECONDS);
    pthread_mutex_unlock(&cache->lock);
    return in_time;
}

void cache_fill(struct cache_entry *entry, void *value, size_t nbytes)
{
    struct cache *cache = entry->cache;
    pthread_mutex_lock(&cache->lock);
    entry->value = value;
    bool wanted = cache_would_keep(cache, nbytes + entry->label_nbytes + entry->content_nbytes);
    entry->nbytes += buffer_footprint(nbytes);
    if (wanted && entry->nbytes <= cache->capacity)
        evict_down_to(cache, cache->capacity - entry->nbytes);

    if (wanted && cache->usage.nbytes + entry->nbytes <= cache->capacity) {
        entry->state = KEPT;
        cache->usage.nbytes += entry->nbytes;
        cache->usage.entries++;
    } else {
        drop(entry);
    }
    pthread_cond_broadcast(&cache->settled);
    pthread_mutex_unlock(&cache->lock);
}

const void *cache_value(const struct cache_entry *entry)
{
    return entry->value;
}

void cache_forget(struct cache_entry *entry)
{
    pthread_mutex_lock(&entry->cache->lock);
    if (entry->state == KEPT)
        drop(entry);
    pthread_mutex_unlock(&entry->cache->lock);
}

void cache_let_go(struct cache_entry *entry, bool claimed)
{
    if (!entry)
        return;
    struct cache *cache = entry->cache;
    pthread_mutex_lock(&cache->lock);
    if (claimed && entry->state == BEING_MADE) {
        drop(entry);
        pthread_cond_broadcast(&cache->settled);
    }
    bool last = --entry->holders == 0, kept = entry->state == KEPT;
    if (last && kept)
        TAILQ_INSERT_TAIL(&cache->unheld, entry, by_use);
    pthread_mutex_unlock(&cache->lock);
    if (last && !kept)
        destroy(entry);
}

void cache_shrink(struct cache *cache, size_t nbytes)
{
    pthread_mutex_lock(&cache->lock);
    evict_down_to(cache, nbytes);
    pthread_mutex_unlock(&cache->lock);
}

struct cache_usage cache_usage(struct cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    struct cache_usage usage = cache->usage;
    pthread_mutex_unlock(&cache->lock);
    return usage;
}
