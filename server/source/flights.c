#include "server/source/flights.h"

#include <string.h>

#include <glib.h>

enum { KEPT_CONNECTIONS = 64 };

bool flights_open(struct flights *flights)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return false;
    long most = flights->context.max_connections;
    CURLM *transfers = flights->transfers = curl_multi_init();
    if (transfers && !curl_multi_setopt(transfers, CURLMOPT_MAX_TOTAL_CONNECTIONS, most) &&
        /* One stalled origin leaves room for the others. */
        !curl_multi_setopt(transfers, CURLMOPT_MAX_HOST_CONNECTIONS, most / 2) &&
        !curl_multi_setopt(transfers, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS))
        return true;
    flights_close(flights);
    return false;
}

static void remove_transfer(struct flights *flights, struct flight *flight)
{
    if (flight->download.transfer)
        curl_multi_remove_handle(flights->transfers, flight->download.transfer);
}

static void retire(struct flights *flights, struct flight *flight)
{
    remove_transfer(flights, flight);
    if (flight->download.transfer)
        download_end_hop(&flight->download, CURLE_ABORTED_BY_CALLBACK);
    g_free((char *)flight->download.form);
    LIST_REMOVE(flight, link);
    flight_let_go(flight);
}

void flights_close(struct flights *flights)
{
    for (struct flight *flight = LIST_FIRST(&flights->running), *next; flight; flight = next) {
        next = LIST_NEXT(flight, link);
        /* The program is about to exit, so it need not wait for a look-up that is stuck. */
        if (flight->download.transfer)
            curl_easy_setopt(flight->download.transfer, CURLOPT_QUICK_EXIT, 1L);
        download_fail(&flight->download, "the server is stopping");
        retire(flights, flight);
    }
    curl_multi_cleanup(flights->transfers);
    flights->transfers = NULL;
    curl_global_cleanup();
}

/* False, with the download's error set, if there is no transfer to wait for. */
static bool begin_hop(struct flights *flights, struct flight *flight)
{
    struct download *download = &flight->download;
    return download_begin_hop(download) &&
           ((!curl_easy_setopt(download->transfer, CURLOPT_PRIVATE, flight) &&
             !curl_multi_add_handle(flights->transfers, download->transfer)) ||
            fail_memory(&download->error));
}

/* S3's keys */

/* Lets the flights that waited for keys go on, or gives them the failure. */
static void release_waiting(struct flights *flights, const struct error *failure)
{
    struct flight *flight;
    LIST_FOREACH(flight, &flights->running, link)
    {
        if (!flight->awaits_keys || flight->has_ended)
            continue;
        flight->awaits_keys = false;
        if (failure)
            flight->download.error = *failure;
        if (failure || !begin_hop(flights, flight))
            flight_end(&flights->context, flight);
    }
}

static void end_renewal(struct flights *flights)
{
    struct flight *renewal = g_steal_pointer(&flights->renewal);
    struct error error = renewal->download.error;
    renewal->has_ended = true;
    bool renewed = error.status == STATUS_OK &&
                   aws_finish_renewal(flights->context.aws, renewal->download.body.blob, &error);
    error.upstream_status = 0; /* It is not the bucket's answer, so a 404 says nothing of the file. */
    release_waiting(flights, renewed ? NULL : &error);
}

static void end(struct flights *flights, struct flight *flight)
{
    if (flight == flights->renewal)
        end_renewal(flights);
    else if (!flight->has_ended)
        flight_end(&flights->context, flight);
}

static void begin_renewal(struct flights *flights)
{
    struct aws *aws = flights->context.aws;
    struct fetch_context uncached = flights->context;
    uncached.cache = NULL;
    uncached.origins = &aws->sts_origins;
    struct flight *renewal = flights->renewal = flight_create(
        &uncached, (struct remote_name){aws->sts_endpoint, NULL}, "The web identity's keys for S3");
    if (!renewal)
        return; /* The next flight tries again. */
    LIST_INSERT_HEAD(&flights->running, renewal, link);
    renewal->waiters = 1;
    renewal->download.form = aws_begin_renewal(aws, &renewal->download.error);
    if (!renewal->download.form || !begin_hop(flights, renewal))
        end_renewal(flights);
}

/* Flights */

static void begin(struct flights *flights, struct flight *flight)
{
    const struct aws *aws = flight->download.aws;
    flight->awaits_keys = aws && !aws_is_ready(aws);
    if (!flight->awaits_keys && !begin_hop(flights, flight))
        end(flights, flight);
    if (aws && aws_needs_renewal(aws) && !flights->renewal)
        begin_renewal(flights);
}

static struct flight *find_running(struct flights *flights, struct remote_name name)
{
    struct flight *flight = LIST_FIRST(&flights->running);
    while (flight && (flight->has_ended || flight == flights->renewal || flight->name.mount != name.mount ||
                      strcmp(flight->name.url, name.url) != 0))
        flight = LIST_NEXT(flight, link);
    return flight;
}

struct flight *flights_join(struct flights *flights, struct remote_name name, const char *shown)
{
    struct flight *flight = find_running(flights, name);
    if (!flight) {
        if (!(flight = flight_create(&flights->context, name, shown)))
            return NULL;
        LIST_INSERT_HEAD(&flights->running, flight, link);
        if (!flight->has_ended)
            begin(flights, flight);
    }
    flight->holders++;
    flight->waiters++;
    return flight;
}

static void end_finished_hops(struct flights *flights)
{
    int left;
    for (CURLMsg *message; (message = curl_multi_info_read(flights->transfers, &left));) {
        void *private;
        if (message->msg != CURLMSG_DONE ||
            curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &private))
            continue;
        struct flight *flight = private;
        CURLcode result = message->data.result;
        remove_transfer(flights, flight);
        if (!download_end_hop(&flight->download, result) || !begin_hop(flights, flight))
            end(flights, flight);
    }
}

/* libcurl's own timeout would leave out the wait for a connection, and start anew at each redirect. */
static void end_if_due(struct flights *flights, struct flight *flight)
{
    double timeout = flights->context.timeout;
    if (flight->has_ended || (flight->waiters > 0 && seconds_now() < flight->started_at + timeout))
        return;
    download_fail(&flight->download, "it took more than the fetch-timeout of %g s", timeout);
    flight->download.error.limit = "fetch-timeout";
    end(flights, flight);
}

void flights_advance(struct flights *flights)
{
    int active;
    curl_multi_perform(flights->transfers, &active);
    end_finished_hops(flights);
    for (struct flight *flight = LIST_FIRST(&flights->running), *next; flight; flight = next) {
        next = LIST_NEXT(flight, link);
        end_if_due(flights, flight);
        /* Removing a transfer waits for its name's look-up, which would stall every other transfer. */
        if (flight->has_ended && !flight->download.is_resolving)
            retire(flights, flight);
    }
}
