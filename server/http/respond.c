#include "server/http/respond.h"

#include <microhttpd.h>
#include <time.h>

#include "server/http/access.h"
#include "server/http/route.h"
#include "server/log/line.h"

_Static_assert(sizeof(struct iovec) == sizeof(struct MHD_IoVec) &&
                   offsetof(struct iovec, iov_len) == offsetof(struct MHD_IoVec, iov_len),
               "a file's pieces are handed to the library as they are");

static void finish_reply(struct request *request, bool closes_connection)
{
    struct reply *reply = &request->reply;
    if (request_failed(request))
        reply_problem(reply, &request->error);
    if (request->error.status == STATUS_WRONG_METHOD)
        reply_header(reply, "Allow", "%s", route_methods(request));
    request_drop_work(request);
    request_enter(request, PHASE_SEND);

    double seconds = request->phase_since - request->started_at - request->phase_seconds[PHASE_UPLOAD];
    unsigned long microseconds = (unsigned long)(MAX(seconds, 0) * 1e6);
    reply_header(reply, "Server-Timing", "total;dur=%lu.%03lu", microseconds / 1000, microseconds % 1000);
    reply_header(reply, "X-Request-Id", "%s", request->id);
    reply_header(reply, "X-Content-Type-Options", "nosniff");
    if (request->varies_by_accept && !request_failed(request))
        reply_header(reply, "Vary", "Accept");
    access_add_headers(request);
    if (closes_connection)
        reply_header(reply, "Connection", "close");
}

/* A 304 may state no length, or the one that a 200 would have had. */
#if MHD_VERSION >= 0x01000000
static struct MHD_Response *create_response_without_body(size_t withheld_nbytes)
{
    (void)withheld_nbytes;
    return MHD_create_response_empty(MHD_RF_HEAD_ONLY_RESPONSE);
}
#else
/* Before 1.0, libmicrohttpd keeps the connection only if it knows a length. It never asks for a 304's body.
 */
static ssize_t read_no_body(void *context, uint64_t position, char *bytes, size_t nbytes)
{
    (void)context, (void)position, (void)bytes, (void)nbytes;
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

static struct MHD_Response *create_response_without_body(size_t withheld_nbytes)
{
    return MHD_create_response_from_callback(withheld_nbytes, 1, read_no_body, NULL, NULL);
}
#endif

static struct MHD_Response *create_response(const struct reply *reply)
{
    if (reply->status == MHD_HTTP_NOT_MODIFIED)
        return create_response_without_body(reply->withheld_nbytes);
    const struct iovec *pieces = reply->file.nbytes ? reply->file.pieces : &reply->text;
    unsigned count = reply->file.nbytes ? (unsigned)reply->file.piece_count : reply->text.iov_len > 0;
    return MHD_create_response_from_iovec((const struct MHD_IoVec *)pieces, count, NULL, NULL);
}

static bool queue(struct MHD_Connection *connection, const struct reply *reply)
{
    struct MHD_Response *response = create_response(reply);
    if (!response)
        return false;
    bool whole = true;
    for (int i = 0; i < reply->header_count; i++)
        whole &=
            MHD_add_response_header(response, reply->headers[i].name, reply->headers[i].value) == MHD_YES;
    whole = whole && MHD_queue_response(connection, (unsigned)reply->status, response) == MHD_YES;
    MHD_destroy_response(response);
    return whole;
}

bool respond(struct request *request, bool closes_connection)
{
    finish_reply(request, closes_connection);
    return queue(request->connection, &request->reply);
}

/* The program never sets a locale, so the names are the English ones that HTTP wants. */
static void add_date(struct reply *reply)
{
    time_t now = time(NULL);
    struct tm utc;
    char date[40];
    strftime(date, sizeof date, "%a, %d %b %Y %T GMT", gmtime_r(&now, &utc));
    reply_header(reply, "Date", "%s", date);
}

bool respond_and_half_close(struct request *request, int socket)
{
    const struct reply *reply = &request->reply;
    finish_reply(request, true);
    add_date(&request->reply);
    reply_header(&request->reply, "Content-Length", "%zu", reply->text.iov_len);

    char head[2 * REPLY_HEADER_NBYTES];
    struct line line = {head, sizeof head, 0};
    line.length = (size_t)snprintf(head, sizeof head, "HTTP/1.1 %d %s\r\n", reply->status,
                                   MHD_get_reason_phrase_for((unsigned)reply->status));
    for (const struct reply_header *header = reply->headers; header < reply->headers + reply->header_count;
         header++) {
        line_add(&line, header->name);
        line_add(&line, ": ");
        line_add(&line, header->value);
        line_add(&line, "\r\n");
    }
    line_add(&line, "\r\n");

    struct iovec pieces[] = {{head, line.length}, reply->text};
    ssize_t sent = writev(socket, pieces, COUNT_OF(pieces));
    shutdown(socket, SHUT_WR);
    return sent == (ssize_t)(line.length + reply->text.iov_len);
}
