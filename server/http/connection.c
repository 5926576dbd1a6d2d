#include "server/http/connection.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "server/http/access.h"
#include "server/http/record.h"
#include "server/http/respond.h"
#include "server/http/route.h"
#include "server/http/steps.h"
#include "server/http/target.h"
#include "server/http/upload.h"

/* Up to this size a refused body is read and dropped, which costs less than a new connection. */
enum { DROPPED_BODY_NBYTES = 256 << 10 };
static const double SURPLUS_SECONDS = 1, LEAST_LINGER_SECONDS = 1;
/* Past max-connections, a new connection replaces one that has been idle this long. */
static const double EVICTED_AFTER_SECONDS = 2;
/* When a turn of the loop has taken this long, the workers get even the smallest requests. */
static const double TURN_SECONDS = 0.002;

static void connection_enter(struct connection *connection, enum connection_state state, double due)
{
    connection->state = state;
    connection->since = seconds_now();
    connection->due = due;
    connection->probed = connection->abandoned = false;
}

static const struct settings *settings_of(const struct connection *connection)
{
    return connection->group->service->settings;
}

static double upload_seconds(const struct connection *connection)
{
    return connection->surplus ? SURPLUS_SECONDS : settings_of(connection)->upload_timeout;
}

bool connection_has_unread_bytes(const struct connection *connection)
{
    int nbytes = 0;
    return ioctl(connection->socket, FIONREAD, &nbytes) == 0 && nbytes > 0;
}

void connection_cut(struct connection *connection)
{
    shutdown(connection->socket, SHUT_RDWR);
    connection->cut = true;
    if (connection->state == CONNECTION_PAUSED)
        connection_unpause(connection);
}

/* A surplus connection is there for a probe, which comes whole and at once. */
static bool may_be_evicted(const struct connection *connection)
{
    enum connection_state state = connection->state;
    bool receives =
        state == CONNECTION_HEADERS || state == CONNECTION_UPLOAD || state == CONNECTION_LINGERING;
    return !connection->cut && (state == CONNECTION_IDLE || (connection->surplus && receives));
}

bool connection_evict(struct connection_group *group, double least_idle_seconds)
{
    struct connection *oldest = NULL;
    double since = seconds_now() - least_idle_seconds;
    for (struct connection *each = LIST_FIRST(&group->connections); each; each = LIST_NEXT(each, link)) {
        if (each->since < since && may_be_evicted(each)) {
            oldest = each;
            since = each->since;
        }
    }
    if (!oldest || (oldest->state == CONNECTION_IDLE && connection_has_unread_bytes(oldest)))
        return false;
    connection_cut(oldest);
    return true;
}

static struct connection *open_connection(struct connection_group *group, struct MHD_Connection *library)
{
    int socket = MHD_get_connection_info(library, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    connection->group = group;
    connection->library = library;
    connection->socket = socket;
    connection->surplus = ++group->service->connections > group->service->max_connections &&
                          !connection_evict(group, EVICTED_AFTER_SECONDS);
    connection_enter(connection, CONNECTION_IDLE, seconds_now() + upload_seconds(connection));
    LIST_INSERT_HEAD(&group->connections, connection, link);
    group->load++;
    return connection;
}

static void end_request(struct connection *connection, bool delivered)
{
    if (!connection->has_request)
        return;
    record_request(&connection->request, delivered);
    request_free(&connection->request);
    connection->has_request = false;
}

void connection_changed(void *group, struct MHD_Connection *library, void **context,
                        enum MHD_ConnectionNotificationCode code)
{
    struct connection *connection = *context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        *context = open_connection(group, library);
    } else if (connection) {
        end_request(connection, false);
        LIST_REMOVE(connection, link);
        connection->group->service->connections--;
        connection->group->load--;
        free(connection);
    }
}

void *connection_got_target(void *group, const char *target, struct MHD_Connection *library)
{
    (void)group;
    struct connection *connection =
        MHD_get_connection_info(library, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!connection || connection->state != CONNECTION_IDLE)
        return NULL;
    struct request *request = &connection->request;
    request_begin(request, connection->group->service, library);
    target_parse(request, target ? target : "", &request->error);
    connection->has_request = true;
    connection_enter(connection, CONNECTION_HEADERS, request->started_at + upload_seconds(connection));
    return connection;
}

static enum MHD_Result send_reply(struct connection *connection)
{
    struct request *request = &connection->request;
    bool last = connection->surplus || request->service->stopping;
    connection_enter(connection, CONNECTION_SENDING, seconds_now() + settings_of(connection)->send_timeout);
    return respond(request, last) ? MHD_YES : MHD_NO;
}

void connection_refuse(struct connection *connection)
{
    double least_due = seconds_now() + LEAST_LINGER_SECONDS;
    bool sent = respond_and_half_close(&connection->request, connection->socket);
    end_request(connection, sent);
    connection_enter(connection, CONNECTION_LINGERING, MAX(connection->due, least_due));
}

/* A GET's body is dropped. No signature or ETag covers it, and on an open route anyone could fill memory. */
static bool keeps_body(const struct request *request)
{
    return request->method == METHOD_POST && !request_failed(request);
}

/* Finds the route, and refuses whatever can be known to be wrong before the body comes. */
static bool examine(struct connection *connection, struct error *error)
{
    struct request *request = &connection->request;
    struct error unrouted;
    bool routed = route_find(request, &unrouted);
    if (connection->surplus && !(routed && request->route->answer))
        return fail_overloaded(error, "max-connections", "The server has as many connections as it may");
    if (!access_check(request, error))
        return false;
    if (!routed && !request->reply.status)
        *error = unrouted;
    /* A large body is admitted before it comes, so that under overload none is received only to be refused.
     */
    bool queues = keeps_body(request) && request->declared_nbytes > QUICK_BODY_NBYTES;
    return routed && upload_check(request, error) && (!queues || request_admit(request, error));
}

/*
 * Most clients stop sending when they see the refusal. The watchdog discards what they have sent by then,
 * for many of them at a time, which under overload costs far less than the library's reading it as it comes.
 */
static void refuse_and_pause(struct connection *connection)
{
    connection_refuse(connection);
    connection->state = CONNECTION_PAUSED;
    MHD_suspend_connection(connection->library);
}

void connection_unpause(struct connection *connection)
{
    connection->state = CONNECTION_UNPAUSED;
    MHD_resume_connection(connection->library);
}

static enum MHD_Result take_headers(struct connection *connection, const char *method, const char *version)
{
    struct request *request = &connection->request;
    connection->takes_interim_replies = strcmp(version, MHD_HTTP_VERSION_1_0) != 0;
    connection->state = CONNECTION_UPLOAD;
    /* A reply that is queued now ends the connection, and is sent in place of "100 Continue". */
    if (!request_read_headers(request, method))
        return send_reply(connection);
    if (!request_failed(request))
        examine(connection, &request->error);
    if (request_failed(request) && request_header(request, "Expect"))
        return send_reply(connection);
    if (request_failed(request) && request->declared_nbytes > DROPPED_BODY_NBYTES)
        refuse_and_pause(connection);
    return MHD_YES;
}

static void take_bytes(struct connection *connection, const char *bytes, size_t nbytes)
{
    struct request *request = &connection->request;
    if (connection->state == CONNECTION_UPLOAD && keeps_body(request) &&
        !upload_append(request, bytes, nbytes, &request->error) &&
        request->declared_nbytes > DROPPED_BODY_NBYTES)
        connection_refuse(connection);
}

static void post_return(struct request *request)
{
    struct connection *connection =
        (struct connection *)((char *)request - offsetof(struct connection, request));
    connection->group->hand_back(connection);
}

/*
 * On resuming a connection the library reads before it asks for the reply, and so would drop a client that
 * has closed its sending side. For a connection with a timeout of its own it asks for the reply first, so
 * one is set that is too long ever to run out.
 */
static void ask_before_reading(struct connection *connection, bool first)
{
    enum { HOUR_SECONDS = 3600 };
    MHD_set_connection_option(connection->library, MHD_CONNECTION_OPTION_TIMEOUT, first ? HOUR_SECONDS : 0U);
}

static enum MHD_Result take_end_of_upload(struct connection *connection)
{
    struct request *request = &connection->request;
    steps_begin(request);
    if (request_failed(request) || request->reply.status)
        return send_reply(connection);
    if (request->route->answer) {
        request->route->answer(request, &request->error);
        return send_reply(connection);
    }
    bool loop_has_time = request->phase_since - connection->group->turn_began < TURN_SECONDS;
    if ((loop_has_time && steps_try_at_once(request)) || !request_admit(request, &request->error))
        return send_reply(connection);

    connection_enter(connection, CONNECTION_LENT, request->deadline.at);
    request->returned = post_return;
    ask_before_reading(connection, true);
    MHD_suspend_connection(connection->library);
    steps_submit(request);
    return MHD_YES;
}

void connection_take_back(struct connection *connection)
{
    struct error *error = &connection->request.error;
    if (error->status == STATUS_CANCELLED && !connection->abandoned)
        fail(error, STATUS_OVERLOADED, "The server shut down before the image was finished; try another.");
    connection_enter(connection, CONNECTION_RETURNED, seconds_now() + settings_of(connection)->send_timeout);
    MHD_resume_connection(connection->library);
}

enum MHD_Result connection_got_more(void *group, struct MHD_Connection *library, const char *path,
                                    const char *method, const char *version, const char *bytes,
                                    size_t *nbytes, void **context)
{
    (void)group, (void)library, (void)path;
    struct connection *connection = *context;
    if (!connection || connection->cut)
        return MHD_NO;
    if (*nbytes > 0) {
        take_bytes(connection, bytes, *nbytes);
        *nbytes = 0;
        return MHD_YES;
    }
    switch (connection->state) {
    case CONNECTION_HEADERS:
        return take_headers(connection, method, version);
    case CONNECTION_UPLOAD:
        return take_end_of_upload(connection);
    case CONNECTION_RETURNED:
        ask_before_reading(connection, false);
        return send_reply(connection);
    case CONNECTION_UNPAUSED:
        connection->state = CONNECTION_LINGERING;
        return MHD_YES;
    default:
        return MHD_NO;
    }
}

void connection_request_ended(void *group, struct MHD_Connection *library, void **context,
                              enum MHD_RequestTerminationCode code)
{
    (void)group, (void)library;
    struct connection *connection = *context;
    if (!connection)
        return;
    *context = NULL;
    end_request(connection, code == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    connection_enter(connection, CONNECTION_IDLE, seconds_now() + settings_of(connection)->idle_timeout);
}
