#include "server/http/record.h"

#include <string.h>

#include "server/http/metrics.h"

static void log_request(const struct request *request, int status, bool delivered, size_t sent_nbytes)
{
    const struct log_field fields[] = {
        {"id", .text = request->id},
        {"method", .text = request->method_name},
        {"path", .text = request->path},
        {"status", .number = status},
        {"ms", .number = 1000 * (request->phase_since - request->started_at)},
        {"received", .number = (double)request->body.nbytes},
        {"sent", .number = (double)sent_nbytes},
        /* An error's detail and pointer can quote the request, so they stay out. */
        {"code",
         .text = delivered || request_failed(request) ? problem_code(request->error.status) : "undelivered"},
        {"limit", .text = request_failed(request) && request->error.limit ? request->error.limit : ""},
        {"fallback", .text = request->fallback ? request->fallback : ""},
    };
    log_line(status >= 500 ? LEVEL_WARN : LEVEL_INFO, "request", fields, COUNT_OF(fields));
}

void record_request(struct request *request, bool delivered)
{
    const struct reply *reply = &request->reply;
    int status = reply->status ? reply->status : HTTP_CLIENT_GONE;
    bool sent_body = delivered && !reply->withheld_nbytes && strcmp(request->method_name, "HEAD") != 0;
    size_t sent_nbytes = sent_body ? reply->file.nbytes + reply->text.iov_len : 0;
    request_enter(request, PHASE_SEND);
    metrics_count(request, status, sent_nbytes);
    log_request(request, status, delivered && reply->status, sent_nbytes);
}
