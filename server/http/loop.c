#include "server/http/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "server/http/watchdog.h"

enum { WATCH_MILLISECONDS = 25, MESSAGES_AT_ONCE = 64, EVICTIONS_AT_ONCE = 16 };
/* When no more clients can be accepted, each still gets this long to send its request. */
static const double LEAST_IDLE_SECONDS = 0.1;
/* The largest that the library takes from malloc instead of mapping it. */
static const size_t LEAN_BUFFER_NBYTES = 32 << 10;

/* Small enough for a pipe to carry whole. */
struct message {
    enum { ADOPT, RETURN, MAKE_ROOM, DRAIN } kind;
    int socket;
    union {
        struct connection *connection;
        double drain_end;
    };
};

static void post(struct loop *loop, struct message message)
{
    TEMP_FAILURE_RETRY(write(loop->mailbox[1], &message, sizeof message));
}

void loop_adopt(struct loop *loop, int socket)
{
    loop->group.load++;
    post(loop, (struct message){.kind = ADOPT, .socket = socket});
}

static void hand_back(struct connection *connection)
{
    struct loop *loop = (struct loop *)((char *)connection->group - offsetof(struct loop, group));
    post(loop, (struct message){.kind = RETURN, .connection = connection});
}

void loop_make_room(struct loop *loop)
{
    if (!atomic_exchange(&loop->room_wanted, true))
        post(loop, (struct message){.kind = MAKE_ROOM});
}

void loop_drain(struct loop *loop, double end)
{
    post(loop, (struct message){.kind = DRAIN, .drain_end = end});
}

static void adopt(struct loop *loop, int socket)
{
    /* The library insists on the client's address, which nothing here uses. It closes what it cannot take. */
    struct sockaddr_in nobody = {.sin_family = AF_INET};
    int library = service_has_full_queue(loop->group.service) ? LIBRARY_LEAN : LIBRARY_USUAL;
    MHD_add_connection(loop->libraries[library], socket, (struct sockaddr *)&nobody, sizeof nobody);
    loop->group.load--;
}

static void make_room(struct loop *loop)
{
    loop->room_wanted = false;
    for (int i = 0; i < EVICTIONS_AT_ONCE && connection_evict(&loop->group, LEAST_IDLE_SECONDS); i++)
        continue;
}

static void read_mail(struct loop *loop)
{
    struct message messages[MESSAGES_AT_ONCE];
    ssize_t count = read(loop->mailbox[0], messages, sizeof messages) / (ssize_t)sizeof *messages;
    for (int i = 0; i < count; i++) {
        if (messages[i].kind == ADOPT)
            adopt(loop, messages[i].socket);
        else if (messages[i].kind == RETURN)
            connection_take_back(messages[i].connection);
        else if (messages[i].kind == MAKE_ROOM)
            make_room(loop);
        else
            loop->group.drain_end = messages[i].drain_end;
    }
}

static void watch(struct loop *loop, double now)
{
    struct connection *connection;
    LIST_FOREACH(connection, &loop->group.connections, link)
    if (!connection->cut)
        watchdog_check(connection, now);
}

/* The library has no timeouts of its own here, so it gives one only when it has work in hand. */
static bool has_work_in_hand(struct MHD_Daemon *library)
{
    MHD_UNSIGNED_LONG_LONG unused;
    return MHD_get_timeout(library, &unused) == MHD_YES;
}

static void take_turn(struct loop *loop, struct pollfd watched[LIBRARY_COUNT + 1])
{
    bool busy =
        has_work_in_hand(loop->libraries[LIBRARY_USUAL]) || has_work_in_hand(loop->libraries[LIBRARY_LEAN]);
    poll(watched, LIBRARY_COUNT + 1, busy ? 0 : loop->group.load > 0 ? WATCH_MILLISECONDS : -1);
    double now = loop->group.turn_began = seconds_now();
    if (watched[LIBRARY_COUNT].revents)
        read_mail(loop);
    for (int i = 0; i < LIBRARY_COUNT; i++)
        MHD_run(loop->libraries[i]);
    /* The watch comes last and uses the earlier time, so no client is blamed for a stall of this thread. */
    if (now >= loop->next_watch) {
        watch(loop, now);
        loop->next_watch = now + WATCH_MILLISECONDS / 1000.0;
    }
}

static void *run(void *context)
{
    struct loop *loop = context;
    pthread_setname_np(pthread_self(), "blendd-http");
    struct pollfd watched[LIBRARY_COUNT + 1] = {[LIBRARY_COUNT] = {loop->mailbox[0], POLLIN, 0}};
    for (int i = 0; i < LIBRARY_COUNT; i++)
        watched[i] = (struct pollfd){
            MHD_get_daemon_info(loop->libraries[i], MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0};
    while (loop->group.drain_end == INFINITY || loop->group.load > 0)
        take_turn(loop, watched);
    loop->finished = true;
    return NULL;
}

/*
 * The size of the library's buffer for each connection. It holds the headers, and one read takes at most half
 * of it. It lies outside the budget and is zeroed after every request, so it is large only where memory is
 * plentiful.
 */
static size_t connection_nbytes(const struct settings *settings)
{
    return CLAMP(settings->memory / 8 / (size_t)settings->max_connections, LEAN_BUFFER_NBYTES,
                 (size_t)128 << 10);
}

static struct MHD_Daemon *start_library(struct loop *loop, size_t buffer_nbytes)
{
    const struct MHD_OptionItem options[] = {
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)connection_changed, &loop->group},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)connection_got_target, &loop->group},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)connection_request_ended, &loop->group},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, (intptr_t)buffer_nbytes, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, INT_MAX, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    return MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL,
                            NULL, connection_got_more, &loop->group, MHD_OPTION_ARRAY, options,
                            MHD_OPTION_END);
}

bool loop_start(struct loop *loop, struct service *service, struct error *error)
{
    *loop = (struct loop){.group = {.service = service, .drain_end = INFINITY, .hand_back = hand_back}};
    if (pipe2(loop->mailbox, O_CLOEXEC) != 0)
        return fail(error, STATUS_NO_MEMORY, "An HTTP thread cannot be started: %s.", strerror(errno));
    loop->libraries[LIBRARY_USUAL] = start_library(loop, connection_nbytes(service->settings));
    loop->libraries[LIBRARY_LEAN] = start_library(loop, LEAN_BUFFER_NBYTES);
    if (loop->libraries[LIBRARY_USUAL] && loop->libraries[LIBRARY_LEAN] &&
        pthread_create(&loop->thread, NULL, run, loop) == 0)
        return true;
    loop_free(loop);
    return fail(error, STATUS_NO_MEMORY, "An HTTP thread cannot be started.");
}

void loop_join(struct loop *loop)
{
    pthread_join(loop->thread, NULL);
}

void loop_free(struct loop *loop)
{
    for (int i = 0; i < LIBRARY_COUNT; i++)
        if (loop->libraries[i])
            MHD_stop_daemon(loop->libraries[i]);
    close(loop->mailbox[0]);
    close(loop->mailbox[1]);
}
