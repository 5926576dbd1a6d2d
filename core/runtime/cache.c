#include "core/runtime/cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h> /* Makes XXH3 use the widest vectors that the processor has. */
#endif

#include "core/runtime/buffer.h"
#include "core/runtime/numbers.h"

enum {
    LEAST_BUCKETS = 1 << 10,
    MOST_BUCKETS = 1 << 20,
    NBYTES_PER_BUCKET = 8 << 10,
    MARKS = 1 << 13,
    LARGEST_SHARE = 4, /* No entry may take more than a quarter of the cache. */
};
static const double CANCEL_CHECK_SECONDS = 0.01;

struct cache_entry {
    struct cache *cache;
    LIST_ENTRY(cache_entry) in_bucket;
    TAILQ_ENTRY(cache_entry) by_use; /* Only while kept and not held. */
    enum { BEING_MADE, KEPT, DROPPED } state;
    bool is_protected; /* It has been asked for again; otherwise it is on probation. */
    int holders;
    uint64_t hash;
    void *value;
    size_t nbytes, label_nbytes, content_nbytes;
    uint8_t key[];
};

struct cache {
    pthread_mutex_t lock;
    pthread_cond_t settled;
    size_t capacity, unheld_nbytes, protected_nbytes, bucket_count;
    struct cache_usage usage;
    /* The entries that nobody holds, least recently used first. */
    TAILQ_HEAD(segment, cache_entry) probation, protected;
    /* Parts of the hashes of keys that were lately seen, and of those lately evicted. */
    _Atomic uint32_t sightings[MARKS];
    uint32_t ghosts[MARKS];
    /* One entry for each hash, so that crafted collisions cannot make a look-up slow. */
    LIST_HEAD(bucket, cache_entry) buckets[];
};

uint64_t cache_hash_content(const void *content, size_t nbytes)
{
    return XXH3_64bits(content, nbytes);
}

static uint64_t cache_key_hash(const struct cache_key *key)
{
    return XXH3_64bits_withSeed(key->label, key->label_nbytes, key->content_nbytes ? key->content_hash : 0);
}

static uint32_t mark_of(uint64_t hash)
{
    return (uint32_t)(hash >> 32) | 1;
}

struct cache *cache_create(size_t capacity_nbytes)
{
    size_t bucket_count = MIN(LEAST_BUCKETS + capacity_nbytes / NBYTES_PER_BUCKET, (size_t)MOST_BUCKETS);
    struct cache *cache = calloc(1, sizeof *cache + bucket_count * sizeof *cache->buckets);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->settled, NULL);
    TAILQ_INIT(&cache->probation);
    TAILQ_INIT(&cache->protected);
    cache->bucket_count = bucket_count;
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
    uint32_t mark = mark_of(hash);
    return atomic_exchange_explicit(&cache->sightings[hash % MARKS], mark, memory_order_relaxed) == mark;
}

/* The functions from here to hold_by_hash are called with the lock. */

static struct bucket *bucket_of(struct cache *cache, uint64_t hash)
{
    return &cache->buckets[hash % cache->bucket_count];
}

static void add_unheld(struct cache_entry *entry)
{
    struct cache *cache = entry->cache;
    struct segment *segment = entry->is_protected ? &cache->protected : &cache->probation;
    TAILQ_INSERT_TAIL(segment, entry, by_use);
    cache->unheld_nbytes += entry->nbytes;
    cache->protected_nbytes += entry->is_protected ? entry->nbytes : 0;
}

static void remove_unheld(struct cache_entry *entry)
{
    struct cache *cache = entry->cache;
    struct segment *segment = entry->is_protected ? &cache->protected : &cache->probation;
    TAILQ_REMOVE(segment, entry, by_use);
    cache->unheld_nbytes -= entry->nbytes;
    cache->protected_nbytes -= entry->is_protected ? entry->nbytes : 0;
}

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

/* The protected entries leave room for the largest newcomer, which otherwise could never prove itself. */
static struct cache_entry *next_victim(struct cache *cache)
{
    bool crowded = cache->protected_nbytes > cache->capacity - cache->capacity / LARGEST_SHARE;
    return crowded || TAILQ_EMPTY(&cache->probation) ? TAILQ_FIRST(&cache->protected)
                                                     : TAILQ_FIRST(&cache->probation);
}

static void evict_down_to(struct cache *cache, size_t nbytes)
{
    for (struct cache_entry *entry; cache->usage.nbytes > nbytes && (entry = next_victim(cache));) {
        cache->ghosts[entry->hash % MARKS] = mark_of(entry->hash);
        remove_unheld(entry);
        drop(entry);
        destroy(entry);
        cache->usage.evictions++;
    }
}

static struct cache_entry *hold_by_hash(struct cache *cache, uint64_t hash)
{
    struct cache_entry *entry = LIST_FIRST(bucket_of(cache, hash));
    while (entry && entry->hash != hash)
        entry = LIST_NEXT(entry, in_bucket);
    if (entry && entry->holders++ == 0)
        remove_unheld(entry);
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
    if (*filled)
        entry->is_protected = true;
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
        LIST_INSERT_HEAD(bucket_of(cache, (*entry)->hash), *entry, in_bucket);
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
        /* A value that comes back soon after its eviction was wanted twice, only too far apart. */
        entry->is_protected = cache->ghosts[entry->hash % MARKS] == mark_of(entry->hash);
        cache->usage.nbytes += entry->nbytes;
        cache->usage.entries++;
    } else {
        drop(entry);
    }
    pthread_cond_broadcast(&cache->settled);
    pthread_mutex_unlock(&cache->lock);
}

static struct cache_entry *claim_anew(struct cache *cache, const struct cache_key *key)
{
    struct cache_entry *entry = new_claim(cache, key);
    if (!entry)
        return NULL;
    pthread_mutex_lock(&cache->lock);
    struct cache_entry *old = hold_by_hash(cache, entry->hash);
    bool is_free = !old || old->state == KEPT;
    if (old && is_free)
        drop(old);
    if (is_free)
        LIST_INSERT_HEAD(bucket_of(cache, entry->hash), entry, in_bucket);
    else
        entry->state = DROPPED;
    pthread_mutex_unlock(&cache->lock);
    cache_let_go(old, false);
    return entry;
}

struct cache_entry *cache_put(struct cache *cache, const struct cache_key *key, void *value, size_t nbytes)
{
    struct cache_entry *entry = claim_anew(cache, key);
    if (!entry) {
        buffer_release(value);
    } else if (entry->state == BEING_MADE) {
        cache_fill(entry, value, nbytes);
    } else {
        entry->value = value;
    }
    return entry;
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
        add_unheld(entry);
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
    usage.held_nbytes = usage.nbytes - cache->unheld_nbytes;
    pthread_mutex_unlock(&cache->lock);
    return usage;
}
