#include "core/runtime/memo.h"

#include "core/runtime/buffer.h"

static struct cache *cache_of(struct memo *memo)
{
    struct cache *existing = memo->cache;
    if (existing)
        return existing;
    struct cache *fresh = cache_create(memo->capacity_nbytes);
    if (atomic_compare_exchange_strong(&memo->cache, &existing, fresh))
        return fresh;
    cache_free(fresh);
    return existing;
}

struct memo_hold memo_get(struct memo *memo, const struct cache_key *key, memo_maker *make,
                          const void *context)
{
    struct cache *cache = cache_of(memo);
    struct cache_entry *entry = NULL;
    enum cache_answer answer = cache ? cache_look_up(cache, key, &entry) : CACHE_UNABLE;
    if (answer == CACHE_HIT)
        return (struct memo_hold){cache_value(entry), entry};

    size_t nbytes = 0;
    void *value = make(context, &nbytes);
    if (value && answer == CACHE_CLAIMED) {
        cache_fill(entry, value, nbytes);
        return (struct memo_hold){value, entry};
    }
    cache_let_go(entry, answer == CACHE_CLAIMED);
    return (struct memo_hold){value, NULL};
}

struct memo_hold memo_find(struct memo *memo, const struct cache_key *key)
{
    struct cache *cache = memo->cache;
    struct cache_entry *entry = cache ? cache_find(cache, key) : NULL;
    return (struct memo_hold){entry ? cache_value(entry) : NULL, entry};
}

void memo_let_go(struct memo_hold hold)
{
    if (hold.entry)
        cache_let_go(hold.entry, false);
    else
        buffer_release((void *)hold.value);
}
