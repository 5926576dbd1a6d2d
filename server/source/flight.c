#include "server/source/flight.h"

#include <stdlib.h>
#include <string.h>

enum { HTTP_NOT_FOUND = 404, HTTP_REQUEST_TIMEOUT = 408, HTTP_GONE = 410, HTTP_TOO_MANY_REQUESTS = 429 };
enum { HTTP_SERVER_ERROR = 500 };

struct flight *flight_create(const struct fetch_context *context, struct remote_name name, const char *shown)
{
    size_t url_nbytes = strlen(name.url) + 1, shown_nbytes = strlen(shown) + 1;
    struct flight *flight = calloc(1, sizeof *flight + url_nbytes + shown_nbytes);
    if (!flight)
        return NULL;
    flight->name = (struct remote_name){memcpy(flight->texts, name.url, url_nbytes), name.mount};
    flight->copy = copy_find(context->cache, name);
    flight->has_ended = copy_is_fresh(&flight->copy);
    flight->started_at = seconds_now();
    flight->holders = 1;
    flight->download =
        (struct download){.address = flight->name.url,
                          .shown = memcpy(flight->texts + url_nbytes, shown, shown_nbytes),
                          .origins = name.mount ? &name.mount->origins : context->origins,
                          .condition = flight->copy.file.blob ? flight->copy.freshness.condition : NULL,
                          .aws = name.mount && name.mount->bucket_url ? context->aws : NULL,
                          .body.quota = {.shared = context->held, .max_nbytes = context->max_nbytes}};
    return flight;
}

static void take_file(const struct fetch_context *context, struct flight *flight)
{
    struct download *download = &flight->download;
    struct response_body *body = &download->body;
    if (download->is_confirmed) {
        flight->copy.freshness = freshness_renewed(&flight->copy.freshness, &download->freshness);
    } else {
        blob_let_go(&flight->copy.file);
        flight->copy = (struct copy){{body->blob, NULL}, download->freshness};
        body->blob = NULL;
    }
    copy_keep(context->cache, flight->name, &flight->copy, body->capacity);
    if (flight->copy.file.entry)
        quota_release(&body->quota, body->quota.held_nbytes);
}

/* An origin that refuses a file has taken it back. S3 even answers 403 for one that was deleted. */
static bool is_withdrawal(int status)
{
    return status / 100 == 4 && status != HTTP_REQUEST_TIMEOUT && status != HTTP_TOO_MANY_REQUESTS;
}

static void take_failure(const struct fetch_context *context, struct flight *flight)
{
    const struct error *error = &flight->download.error;
    const struct freshness *freshness = &flight->copy.freshness;
    int status = error->upstream_status;
    bool is_down = error->status == STATUS_FETCH_FAILED && (!status || status >= HTTP_SERVER_ERROR);
    bool is_absent = status == HTTP_NOT_FOUND || status == HTTP_GONE;
    flight->is_stale = is_down && flight->copy.file.blob &&
                       seconds_now() < freshness->received_at + freshness->error_lifetime;
    if (flight->is_stale)
        return;
    flight->error = *error;
    if (is_absent && flight->name.mount)
        fail(&flight->error, STATUS_NOT_FOUND, "There is no \"%.160s\" at the origin of the mount \"%.60s\".",
             flight->download.shown, flight->name.mount->name);
    if (is_withdrawal(status))
        copy_forget(context->cache, flight->name);
}

void flight_end(const struct fetch_context *context, struct flight *flight)
{
    (flight->download.error.status == STATUS_OK ? take_file : take_failure)(context, flight);
    flight->has_ended = true;
}

size_t flight_nbytes(const struct flight *flight)
{
    return flight->download.body.quota.held_nbytes;
}

void flight_let_go(struct flight *flight)
{
    if (!flight || --flight->holders > 0)
        return;
    blob_let_go(&flight->copy.file);
    download_clear(&flight->download);
    free(flight);
}
