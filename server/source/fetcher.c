#include "server/source/fetcher.h"

#include <stdlib.h>

enum {
    TICK_MILLISECONDS = 10, /* How often deadlines are looked at. */
    IDLE_MILLISECONDS = 60000,
    KEPT_CONNECTIONS = 64,
};

TAILQ_HEAD(batch_list, fetch_batch);

struct fetcher {
    double timeout;
    long max_connections;

    pthread_mutex_t lock;
    struct batch_list submitted;
    bool stopping;
    CURLM *transfers; /* NULL until the thread is started. */
    pthread_t thread;

    struct batch_list running; /* The thread's own. */
};

bool fallback_covers(const struct error *error)
{
    return error->status == STATUS_NOT_FOUND || error->status == STATUS_FETCH_FAILED ||
           error->status == STATUS_BAD_SCENE;
}

static void note_outcome(struct fetch *fetch)
{
    const struct error *error = &fetch->download.error;
    if (error->status != STATUS_OK && !(fetch->has_fallback && fallback_covers(error)) &&
        !fetch->batch->failed)
        fetch->batch->failed = fetch;
    fetch->batch->running--;
}

static void begin_hop(struct fetcher *fetcher, struct fetch *fetch)
{
    struct download *download = &fetch->download;
    if (download_begin_hop(download) && !curl_easy_setopt(download->transfer, CURLOPT_PRIVATE, fetch) &&
        !curl_multi_add_handle(fetcher->transfers, download->transfer))
        return;
    fail_memory(&download->error);
    download_end_hop(download, CURLE_OUT_OF_MEMORY);
    note_outcome(fetch);
}

static void end_hop(struct fetcher *fetcher, struct fetch *fetch, CURLcode result)
{
    curl_multi_remove_handle(fetcher->transfers, fetch->download.transfer);
    if (download_end_hop(&fetch->download, result))
        begin_hop(fetcher, fetch);
    else
        note_outcome(fetch);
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
        for (struct fetch *fetch = batch->fetches; fetch; fetch = fetch->next) {
            fetch->batch = batch;
            batch->running++;
            begin_hop(fetcher, fetch);
        }
    return !stopping;
}

static void end_finished_hops(struct fetcher *fetcher)
{
    int left;
    for (CURLMsg *message; (message = curl_multi_info_read(fetcher->transfers, &left));) {
        void *fetch;
        if (message->msg == CURLMSG_DONE &&
            !curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &fetch))
            end_hop(fetcher, fetch, message->data.result);
    }
}

/* libcurl's own timeout would leave out the wait for a connection, and start anew at each redirect. */
static void cut_short_if_due(struct fetcher *fetcher, struct fetch_batch *batch)
{
    struct error late;
    bool in_time = deadline_check(batch->deadline, &late);
    if (in_time && !batch->failed && seconds_now() < batch->started_at + fetcher->timeout)
        return;
    for (struct fetch *fetch = batch->fetches; fetch; fetch = fetch->next) {
        struct download *download = &fetch->download;
        if (!download->transfer)
            continue;
        if (in_time) {
            download_fail(download, "it took more than the fetch-timeout of %g s", fetcher->timeout);
            download->error.limit = "fetch-timeout";
        } else {
            download->error = late;
        }
        end_hop(fetcher, fetch, CURLE_OPERATION_TIMEDOUT);
    }
}

static void end_finished_batches(struct fetcher *fetcher)
{
    for (struct fetch_batch *batch = TAILQ_FIRST(&fetcher->running), *next; batch; batch = next) {
        next = TAILQ_NEXT(batch, link);
        cut_short_if_due(fetcher, batch);
        if (batch->running == 0) {
            TAILQ_REMOVE(&fetcher->running, batch, link);
            batch->done(batch->context);
        }
    }
}

static void *run(void *context)
{
    struct fetcher *fetcher = context;
    while (begin_submitted(fetcher)) {
        int active;
        curl_multi_perform(fetcher->transfers, &active);
        end_finished_hops(fetcher);
        end_finished_batches(fetcher);
        curl_multi_poll(fetcher->transfers, NULL, 0,
                        TAILQ_EMPTY(&fetcher->running) ? IDLE_MILLISECONDS : TICK_MILLISECONDS, NULL);
    }
    return NULL;
}

static void close_curl(struct fetcher *fetcher)
{
    curl_multi_cleanup(fetcher->transfers);
    fetcher->transfers = NULL;
    curl_global_cleanup();
}

/* Called with the lock. The thread inherits a worker's signal mask. */
static bool start(struct fetcher *fetcher)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return false;
    if ((fetcher->transfers = curl_multi_init()) &&
        !curl_multi_setopt(fetcher->transfers, CURLMOPT_MAX_TOTAL_CONNECTIONS, fetcher->max_connections) &&
        /* One stalled origin leaves room for the others. */
        !curl_multi_setopt(fetcher->transfers, CURLMOPT_MAX_HOST_CONNECTIONS, fetcher->max_connections / 2) &&
        !curl_multi_setopt(fetcher->transfers, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS) &&
        pthread_create(&fetcher->thread, NULL, run, fetcher) == 0)
        return true;
    close_curl(fetcher);
    return false;
}

struct fetcher *fetcher_create(double timeout, int max_connections)
{
    struct fetcher *fetcher = calloc(1, sizeof *fetcher);
    if (!fetcher)
        return NULL;
    fetcher->timeout = timeout;
    fetcher->max_connections = max_connections;
    pthread_mutex_init(&fetcher->lock, NULL);
    TAILQ_INIT(&fetcher->submitted);
    TAILQ_INIT(&fetcher->running);
    return fetcher;
}

void fetcher_free(struct fetcher *fetcher)
{
    if (fetcher && fetcher->transfers) {
        pthread_mutex_lock(&fetcher->lock);
        fetcher->stopping = true;
        pthread_mutex_unlock(&fetcher->lock);
        curl_multi_wakeup(fetcher->transfers);
        pthread_join(fetcher->thread, NULL);
        close_curl(fetcher);
    }
    free(fetcher);
}

void fetcher_submit(struct fetcher *fetcher, struct fetch_batch *batch)
{
    batch->started_at = seconds_now();
    pthread_mutex_lock(&fetcher->lock);
    bool started = fetcher->transfers || start(fetcher);
    if (started) {
        TAILQ_INSERT_TAIL(&fetcher->submitted, batch, link);
        curl_multi_wakeup(fetcher->transfers);
    }
    pthread_mutex_unlock(&fetcher->lock);
    if (started)
        return;
    batch->failed = batch->fetches;
    fail_memory(&batch->failed->download.error);
    batch->done(batch->context);
}
