#include "server/http/watchdog.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <string.h>

#include "server/http/steps.h"
#include "server/settings/quantity.h"

/* In a drain, a connection that was in use this lately may have its next request on the way. */
static const double RECENT_SECONDS = 0.5;
/* An upload that stalls after this long must be admitted again at its end, so slow ones cannot fill the
 * queue. */
static const double ADMISSION_KEPT_SECONDS = 1;
/* After a drain's end, a client whose work has stopped has this long to take its 503. */
static const double FAREWELL_SECONDS = 0.25;
/* A refused client that is still sending after this long means to send everything, and is read at full speed.
 */
static const double PAUSE_SECONDS = 0.075;

enum { DISCARDS_AT_ONCE = 64 };

static short events_of(const struct connection *connection)
{
    struct pollfd watched = {connection->socket, POLLRDHUP, 0};
    poll(&watched, 1, 0);
    return watched.revents;
}

/*
 * The library misses an end of file that arrives together with the last bytes. It must be seen twice, since
 * those bytes may complete a request that the library has yet to pass on.
 */
static bool has_stopped_sending(struct connection *connection)
{
    bool seen_before = connection->abandoned;
    connection->abandoned = events_of(connection) && !connection_has_unread_bytes(connection);
    return seen_before && connection->abandoned;
}

/* Only an end of file that came with the last request can have been missed, so one look is enough. */
static bool has_sent_last_request(struct connection *connection)
{
    bool known_open = connection->probed && !connection->abandoned;
    connection->probed = true;
    return !known_open && has_stopped_sending(connection);
}

/*
 * A client that has only closed its sending side looks like one that has gone. An interim reply tells them
 * apart: the first ignores it, and the second's system answers with a reset.
 */
static bool has_gone(struct connection *connection)
{
    static const char interim[] = "HTTP/1.1 100 Continue\r\n\r\n";
    short events = events_of(connection);
    if (events == POLLRDHUP && connection->takes_interim_replies && !connection->probed) {
        connection->probed = send(connection->socket, interim, strlen(interim), MSG_NOSIGNAL) > 0;
        events = events_of(connection);
    }
    return events && (events != POLLRDHUP || !connection->takes_interim_replies);
}

static void check_work(struct connection *connection, double now, bool drained)
{
    connection->abandoned = has_gone(connection);
    bool unwanted = connection->abandoned || drained;
    if (unwanted)
        connection->request.deadline.cancelled = true;
    if ((unwanted || now > connection->due) && steps_withdraw(&connection->request))
        connection_take_back(connection);
}

static void check_upload(struct connection *connection, double now, bool drained)
{
    struct error *error = &connection->request.error;
    if (connection->request.admitted && now > connection->since + ADMISSION_KEPT_SECONDS &&
        !connection_has_unread_bytes(connection))
        request_end_admission(&connection->request);
    if (has_stopped_sending(connection)) {
        connection_cut(connection);
    } else if (drained) {
        fail(error, STATUS_OVERLOADED, "The server shut down before the upload ended; try another.");
        connection_refuse(connection);
    } else if (now > connection->due) {
        fail(error, STATUS_UPLOAD_TIMEOUT,
             "The request did not arrive within %s; send it faster or make it smaller.",
             quantity_format(connection->group->service->settings->upload_timeout, DIMENSION_SECONDS).text);
        error->limit = "upload-timeout";
        connection_refuse(connection);
    }
}

/* Drops what has arrived. TCP does that without copying; a Unix socket needs the buffer. True at the stream's
 * end. */
static bool discard_input(const struct connection *connection)
{
    char unwanted[256 << 10];
    ssize_t nbytes = 1;
    for (int i = 0; i < DISCARDS_AT_ONCE && nbytes > 0; i++)
        nbytes = recv(connection->socket, unwanted, sizeof unwanted, MSG_TRUNC | MSG_DONTWAIT);
    return nbytes == 0 || (nbytes < 0 && errno != EAGAIN);
}

static void check_pause(struct connection *connection, double now)
{
    if (discard_input(connection))
        connection_cut(connection);
    else if (now > connection->since + PAUSE_SECONDS)
        connection_unpause(connection);
}

void watchdog_check(struct connection *connection, double now)
{
    double drain_end = connection->group->drain_end;
    double farewell_end = MAX(drain_end, connection->since) + FAREWELL_SECONDS;
    bool drained = now > drain_end, overdue = now > MIN(connection->due, farewell_end);
    bool draining = drain_end < INFINITY;
    switch (connection->state) {
    case CONNECTION_IDLE:
        if (overdue || has_sent_last_request(connection) ||
            (draining && now > connection->since + RECENT_SECONDS &&
             !connection_has_unread_bytes(connection)))
            connection_cut(connection);
        break;
    case CONNECTION_HEADERS:
    case CONNECTION_UPLOAD:
        check_upload(connection, now, drained);
        break;
    case CONNECTION_LENT:
        check_work(connection, now, drained);
        break;
    case CONNECTION_RETURNED:
        break;
    case CONNECTION_SENDING:
        /* Without a reset, the system would go on offering what it has buffered. */
        if (overdue) {
            setsockopt(connection->socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                       sizeof(struct linger));
            connection_cut(connection);
        }
        break;
    case CONNECTION_PAUSED:
        check_pause(connection, now);
        break;
    case CONNECTION_UNPAUSED:
    case CONNECTION_LINGERING:
        if (overdue || has_stopped_sending(connection))
            connection_cut(connection);
        break;
    }
}
