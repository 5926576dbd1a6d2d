#include "server/http/daemon.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "core/paint/fonts.h"
#include "core/runtime/buffer.h"
#include "core/simd/isa.h"
#include "server/http/listener.h"
#include "server/http/loop.h"

enum {
    MAX_LOOPS = 16,
    SURPLUS_CONNECTIONS = 64, /* Taken past max-connections, for probes and to say 503. */
    OTHER_FILES = 256,        /* Descriptors kept for assets, fonts and fetches. */
    PAUSE_MILLISECONDS = 5,
};
static const double TIDY_SECONDS = 1, IDLE_BUFFER_SECONDS = 2;

struct daemon {
    struct service service;
    struct listener listener;
    int signals;
    int most_connections;
    struct loop loops[MAX_LOOPS];
    int loop_count;
    double next_tidying;
    bool heap_is_stale;
};

/* Raises the limit on open files, and lowers the limits on connections to what it leaves room for. */
static void limit_connections(struct daemon *daemon)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    int descriptors = (int)MIN(files.rlim_max, (rlim_t)INT_MAX),
        wanted = daemon->service.settings->max_connections;
    int possible = MAX(descriptors - OTHER_FILES, descriptors / 2),
        surplus = MIN(SURPLUS_CONNECTIONS, possible / 4);
    daemon->service.max_connections = MIN(wanted, possible - surplus);
    daemon->most_connections = daemon->service.max_connections + surplus;
    if (daemon->service.max_connections < wanted)
        log_line(LEVEL_WARN, "the limit on open files is too low for max-connections",
                 &(struct log_field){"connections", .number = daemon->service.max_connections}, 1);
}

/* Must come before any thread is started, since threads inherit the mask. */
static bool catch_signals(struct daemon *daemon, struct error *error)
{
    /* Log rotators and closing terminals send these. There is no log to reopen and nothing to reload. */
    signal(SIGHUP, SIG_IGN);
    signal(SIGUSR1, SIG_IGN);
    signal(SIGUSR2, SIG_IGN);

    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, SIGTERM);
    sigaddset(&caught, SIGINT);
    pthread_sigmask(SIG_BLOCK, &caught, NULL);
    daemon->signals = signalfd(-1, &caught, SFD_CLOEXEC);
    return daemon->signals >= 0 ||
           fail(error, STATUS_NO_MEMORY, "Signals cannot be caught: %s.", strerror(errno));
}

/* Waits for a signal, which it returns, or for a client at `listening`, unless that is -1. */
static int await(struct daemon *daemon, int listening, int milliseconds)
{
    struct pollfd watched[] = {{daemon->signals, POLLIN, 0}, {listening, POLLIN, 0}};
    struct signalfd_siginfo caught;
    poll(watched, COUNT_OF(watched), milliseconds);
    return watched[0].revents && read(daemon->signals, &caught, sizeof caught) > 0 ? (int)caught.ssi_signo
                                                                                   : 0;
}

/* True if it took every client that waits; false if some must wait for room. */
static bool accept_connections(struct daemon *daemon)
{
    for (;;) {
        struct loop *lightest = daemon->loops;
        int total = 0;
        for (struct loop *loop = daemon->loops; loop < daemon->loops + daemon->loop_count; loop++) {
            total += loop->group.load;
            lightest = loop->group.load < lightest->group.load ? loop : lightest;
        }
        if (total >= daemon->most_connections)
            return false;
        int client = accept4(daemon->listener.socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (client < 0)
            return errno == EAGAIN;
        loop_adopt(lightest, client);
    }
}

/* Without this, connections that say nothing would keep even the health probes waiting in the backlog. */
static void make_room_for_waiting_clients(struct daemon *daemon)
{
    if (poll(&(struct pollfd){daemon->listener.socket, POLLIN, 0}, 1, 0) > 0)
        for (int i = 0; i < daemon->loop_count; i++)
            loop_make_room(&daemon->loops[i]);
}

static void give_back_idle_memory(struct daemon *daemon, double now)
{
    if (now < daemon->next_tidying)
        return;
    daemon->next_tidying = now + TIDY_SECONDS;
    buffers_trim(IDLE_BUFFER_SECONDS);
    bool has_worked = atomic_exchange(&daemon->service.has_worked, false);
    if (daemon->heap_is_stale && !has_worked)
        malloc_trim(0);
    daemon->heap_is_stale = has_worked;
}

/* Returns the signal that ended it early, or 0. */
static int serve_until(struct daemon *daemon, double end)
{
    int caught = 0;
    for (double now; !caught && (now = seconds_now()) < end;) {
        give_back_idle_memory(daemon, now);
        if (accept_connections(daemon)) {
            caught = await(daemon, daemon->listener.socket, (int)ceil(1000 * fmin(end - now, TIDY_SECONDS)));
        } else {
            make_room_for_waiting_clients(daemon);
            caught = await(daemon, -1, PAUSE_MILLISECONDS);
        }
    }
    return caught;
}

static void serve_until_stopped(struct daemon *daemon)
{
    const struct settings *settings = daemon->service.settings;
    const struct log_field fields[] = {{"address", .text = daemon->listener.address},
                                       {"version", .text = BLENDD_VERSION},
                                       {"threads", .number = settings->threads},
                                       {"isa", .text = isa_names[isa_chosen()]},
                                       {"memory", .number = (double)settings->memory}};
    log_line(LEVEL_INFO, "listening", fields, COUNT_OF(fields));
    limit_connections(daemon);
    int caught = serve_until(daemon, INFINITY);

    daemon->service.stopping = true;
    log_line(LEVEL_INFO, "stopping", NULL, 0);
    if (caught == SIGTERM)
        serve_until(daemon, seconds_now() + settings->shutdown_delay);
    /* Clients in the backlog believe themselves connected, and have sent their requests. */
    accept_connections(daemon);
}

static void drain_loops(struct daemon *daemon, double end)
{
    for (int i = 0; i < daemon->loop_count; i++)
        loop_drain(&daemon->loops[i], end);
}

static void stop(struct daemon *daemon, double drain_seconds)
{
    drain_loops(daemon, seconds_now() + drain_seconds);
    for (int i = 0; i < daemon->loop_count; i++) {
        while (!daemon->loops[i].finished)
            if (await(daemon, -1, 1) == SIGINT)
                drain_loops(daemon, seconds_now());
        loop_join(&daemon->loops[i]);
    }
    service_free(&daemon->service);
    for (int i = 0; i < daemon->loop_count; i++)
        loop_free(&daemon->loops[i]);
}

static bool start_loops(struct daemon *daemon, int count, struct error *error)
{
    for (; daemon->loop_count < count; daemon->loop_count++)
        if (!loop_start(&daemon->loops[daemon->loop_count], &daemon->service, error))
            return false;
    return true;
}

bool daemon_serve(const struct settings *settings, const struct route *routes, struct error *error)
{
    struct daemon daemon = {0};
    if (!catch_signals(&daemon, error) || !listener_open(&daemon.listener, settings, error))
        return false;
    fonts_start_watching();
    bool started = (log_detach() || fail(error, STATUS_NO_MEMORY, "The log's thread cannot be started.")) &&
                   service_start(&daemon.service, settings, routes, error) &&
                   start_loops(&daemon, MIN(settings->threads, MAX_LOOPS), error);
    if (started)
        serve_until_stopped(&daemon);
    close(daemon.listener.socket);
    stop(&daemon, settings->drain);
    fonts_stop_watching();
    close(daemon.signals);
    log_finish();
    return started;
}
