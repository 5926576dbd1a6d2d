#include "server/http/results.h"

#include <stdlib.h>
#include <string.h>

#include "core/runtime/buffer.h"

struct results {
    struct cache *cache;
    pthread_mutex_t lock;
    LIST_HEAD(, result_ticket) rendering[UINT8_MAX + 1]; /* By the first byte of their keys. */
};

struct result_label {
    char kind[8];
    uint8_t key[DIGEST_NBYTES];
};

static struct cache_key cache_key_of(const uint8_t key[DIGEST_NBYTES], struct result_label *label)
{
    *label = (struct result_label){.kind = "result"};
    memcpy(label->key, key, DIGEST_NBYTES);
    return (struct cache_key){.label = label, .label_nbytes = sizeof *label};
}

struct results *results_create(struct cache *cache)
{
    struct results *results = calloc(1, sizeof *results);
    if (!results)
        return NULL;
    results->cache = cache;
    pthread_mutex_init(&results->lock, NULL);
    return results;
}

void results_free(struct results *results)
{
    free(results);
}

struct cache_entry *results_find(struct results *results, const uint8_t key[DIGEST_NBYTES])
{
    struct result_label label;
    struct cache_key cache_key = cache_key_of(key, &label);
    return cache_find(results->cache, &cache_key);
}

enum result_answer results_ask(struct results *results, struct result_ticket *ticket,
                               struct cache_entry **entry)
{
    /* A result is in the cache before its ticket leaves the list, so under the lock it is found in one. */
    pthread_mutex_lock(&results->lock);
    struct result_ticket *renderer = LIST_FIRST(&results->rendering[ticket->key[0]]);
    while (renderer && memcmp(renderer->key, ticket->key, DIGEST_NBYTES) != 0)
        renderer = LIST_NEXT(renderer, link);
    *entry = renderer ? NULL : results_find(results, ticket->key);
    enum result_answer answer = renderer ? RESULT_AWAITED : *entry ? RESULT_KEPT : RESULT_TO_RENDER;
    ticket->is_waiting = answer == RESULT_AWAITED;
    ticket->is_rendering = answer == RESULT_TO_RENDER;
    if (renderer)
        LIST_INSERT_HEAD(&renderer->waiters, ticket, link);
    else if (ticket->is_rendering)
        LIST_INSERT_HEAD(&results->rendering[ticket->key[0]], ticket, link);
    pthread_mutex_unlock(&results->lock);
    return answer;
}

/* Either of the last two may be NULL. */
static void wake_waiters(struct results *results, struct result_ticket *ticket, struct shared_file *file,
                         const struct error *failure)
{
    pthread_mutex_lock(&results->lock);
    LIST_REMOVE(ticket, link);
    ticket->is_rendering = false;
    for (struct result_ticket *waiter; (waiter = LIST_FIRST(&ticket->waiters));) {
        LIST_REMOVE(waiter, link);
        waiter->is_waiting = false;
        waiter->shared = shared_file_hold(file);
        if (failure)
            waiter->failure = *failure;
        waiter->wake(waiter->context);
    }
    pthread_mutex_unlock(&results->lock);
}

bool results_are_awaited(struct results *results, const struct result_ticket *ticket)
{
    pthread_mutex_lock(&results->lock);
    bool has_any = !LIST_EMPTY(&ticket->waiters);
    pthread_mutex_unlock(&results->lock);
    return has_any;
}

bool results_keep(struct results *results, const uint8_t key[DIGEST_NBYTES], const struct encoded *file)
{
    struct result_label label;
    struct cache_key cache_key = cache_key_of(key, &label);
    size_t nbytes = sizeof(struct result) + file->nbytes;
    struct result *result =
        cache_would_keep(results->cache, sizeof label + nbytes) ? buffer_acquire(nbytes) : NULL;
    if (!result)
        return false;
    *result = (struct result){file->format, file->nbytes};
    uint8_t *end = result->bytes;
    for (int i = 0; i < file->piece_count; i++)
        end = mempcpy(end, file->pieces[i].iov_base, file->pieces[i].iov_len);
    struct cache_entry *entry = cache_put(results->cache, &cache_key, result, nbytes);
    cache_let_go(entry, false);
    return entry != NULL;
}

void results_share(struct results *results, struct result_ticket *ticket, struct shared_file *file)
{
    wake_waiters(results, ticket, file, NULL);
}

bool results_withdraw(struct results *results, struct result_ticket *ticket)
{
    pthread_mutex_lock(&results->lock);
    bool was_waiting = ticket->is_waiting;
    if (was_waiting) {
        LIST_REMOVE(ticket, link);
        ticket->is_waiting = false;
    }
    pthread_mutex_unlock(&results->lock);
    return was_waiting;
}

static bool would_recur(const struct error *failure)
{
    return failure->status == STATUS_BAD_SCENE || failure->status == STATUS_BAD_IMAGE ||
           failure->status == STATUS_UNSUPPORTED_FORMAT || failure->status == STATUS_OVER_LIMIT;
}

void results_close(struct results *results, struct result_ticket *ticket, const struct error *failure)
{
    if (ticket->is_rendering)
        wake_waiters(results, ticket, NULL, would_recur(failure) ? failure : NULL);
    shared_file_let_go(ticket->shared);
    ticket->shared = NULL;
}
