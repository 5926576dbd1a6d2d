#include "server/source/fetcher.h"

#include <stdlib.h>

#include "server/source/flights.h"

enum {
    TICK_MILLISECONDS = 10, /* How often deadlines are looked at. */
    IDLE_MILLISECONDS = 60000,
};

TAILQ_HEAD(batch_list, fetch_batch);

struct fetcher {
    pthread_mutex_t lock;
    struct batch_list submitted;
    bool started, stopping;
    pthread_t thread;

    /* The thread's own. */
    struct batch_list running;
    struct flights flights;
};

bool fallback_covers(const struct error *error)
{
    return error->status == STATUS_NOT_FOUND || error->status == STATUS_FETCH_FAILED ||
           error->status == STATUS_BAD_SCENE;
}

static void begin_batch(struct fetcher *fetcher, struct fetch_batch *batch)
{
    for (struct fetch *fetch = batch->fetches; fetch; fetch = fetch->next) {
        fetch->flight = flights_join(&fetcher->flights, fetch->name, fetch->shown);
        fetch->is_waiting = fetch->flight != NULL;
        if (!fetch->flight)
            fail_memory(&fetch->error);
    }
}

/* False once the fetcher is to stop. */
static bool begin_submitted(struct fetcher *fetcher)
{
    pthread_mutex_lock(&fetcher->lock);
    struct fetch_batch *batch = TAILQ_FIRST(&fetcher->submitted);
    TAILQ_CONCAT(&fetcher->running, &fetcher->submitted, link);
    bool stopping = fetcher->stopping;
    pthread_mutex_unlock(&fetcher->lock);

    for (; batch; batch = TAILQ_NEXT(batch, link))
        begin_batch(fetcher, batch);
    return !stopping;
}

static void stop_waiting(struct fetch *fetch)
{
    if (fetch->is_waiting)
        fetch->flight->waiters--;
    fetch->is_waiting = false;
}

/* The fetch that takes the request past its deadline or its quota, with that as its error; or NULL. */
static struct fetch *find_excess(struct fetch_batch *batch)
{
    struct quota quota = *batch->quota;
    for (struct fetch *fetch = batch->fetches; fetch; fetch = fetch->next)
        if (!deadline_check(batch->deadline, &fetch->error) ||
            (fetch->flight &&
             !quota_use(&quota, fetch->flight->download.body.expected_nbytes, &fetch->error)))
            return fetch;
    return NULL;
}

/* True once every fetch has its outcome, or one has failed the request. */
static bool collect_outcomes(struct fetch_batch *batch)
{
    bool is_waiting = false;
    batch->failed = find_excess(batch);
    for (struct fetch *fetch = batch->fetches; fetch && !batch->failed; fetch = fetch->next) {
        if (fetch->is_waiting && fetch->flight->has_ended) {
            fetch->error = fetch->flight->error;
            stop_waiting(fetch);
        }
        if (fetch->error.status != STATUS_OK && !(fetch->has_fallback && fallback_covers(&fetch->error)))
            batch->failed = fetch;
        is_waiting |= fetch->is_waiting;
    }
    return batch->failed || !is_waiting;
}

static void end_finished_batches(struct fetcher *fetcher)
{
    for (struct fetch_batch *batch = TAILQ_FIRST(&fetcher->running), *next; batch; batch = next) {
        next = TAILQ_NEXT(batch, link);
        if (!collect_outcomes(batch))
            continue;
        for (struct fetch *fetch = batch->fetches; fetch; fetch = fetch->next)
            stop_waiting(fetch);
        TAILQ_REMOVE(&fetcher->running, batch, link);
        batch->done(batch->context);
    }
}

static void *run(void *context)
{
    struct fetcher *fetcher = context;
    struct flights *flights = &fetcher->flights;
    pthread_setname_np(pthread_self(), "blendd-fetch");
    while (begin_submitted(fetcher)) {
        flights_advance(flights);
        end_finished_batches(fetcher);
        curl_multi_poll(flights->transfers, NULL, 0,
                        LIST_EMPTY(&flights->running) ? IDLE_MILLISECONDS : TICK_MILLISECONDS, NULL);
    }
    return NULL;
}

/* Called with the lock. The thread inherits a worker's signal mask. */
static bool start(struct fetcher *fetcher)
{
    if (!flights_open(&fetcher->flights))
        return false;
    fetcher->started = pthread_create(&fetcher->thread, NULL, run, fetcher) == 0;
    if (!fetcher->started)
        flights_close(&fetcher->flights);
    return fetcher->started;
}

struct fetcher *fetcher_create(const struct fetch_context *context)
{
    struct fetcher *fetcher = calloc(1, sizeof *fetcher);
    if (!fetcher)
        return NULL;
    fetcher->flights.context = *context;
    pthread_mutex_init(&fetcher->lock, NULL);
    TAILQ_INIT(&fetcher->submitted);
    TAILQ_INIT(&fetcher->running);
    return fetcher;
}

void fetcher_free(struct fetcher *fetcher)
{
    if (fetcher && fetcher->started) {
        pthread_mutex_lock(&fetcher->lock);
        fetcher->stopping = true;
        pthread_mutex_unlock(&fetcher->lock);
        curl_multi_wakeup(fetcher->flights.transfers);
        pthread_join(fetcher->thread, NULL);
        flights_close(&fetcher->flights);
    }
    free(fetcher);
}

void fetcher_submit(struct fetcher *fetcher, struct fetch_batch *batch)
{
    pthread_mutex_lock(&fetcher->lock);
    bool started = fetcher->started || start(fetcher);
    if (started) {
        TAILQ_INSERT_TAIL(&fetcher->submitted, batch, link);
        curl_multi_wakeup(fetcher->flights.transfers);
    }
    pthread_mutex_unlock(&fetcher->lock);
    if (started)
        return;
    batch->failed = batch->fetches;
    fail_memory(&batch->failed->error);
    batch->done(batch->context);
}
