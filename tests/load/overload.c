/* At ten times its capacity, the daemon sheds the excess and goes on finishing nearly as much as ever. */
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/runtime/deadline.h"
#include "tests/load/traffic.h"
#include "tests/support/suite.h"

enum { OVERLOAD = 10, SEND_BUFFER_NBYTES = 128 << 10, MOST_SECONDS = 900 };
static const double LEAST_SHARE_OF_PEAK = 0.8, WARM_UP_SHARE = 0.2;

static const struct {
    const char *name;
    struct recipe recipe;
} workloads[] = {
    {"a small JPEG enlarged to 1080p", {480, 270, FORMAT_JPEG, false, "", "\"width\": 1920"}},
    {"a 1080p JPEG to PNG", {1920, 1080, FORMAT_JPEG, true, "", ""}},
    {"a 1080p PNG in JSON", {1920, 1080, FORMAT_PNG, false, "", ""}},
};

struct phase {
    const struct daemon *daemon;
    const struct sample *sample;
    double
        rate; /* At which requests are offered, whatever becomes of them; INFINITY for one after another. */
    double began, counted_from, ends;
    atomic_long next, served, shed;
};

/* Else the system takes megabytes from every client at once, and the shared cores are spent on that. */
static int connect_modestly(const struct daemon *daemon)
{
    int socket = daemon_connect(daemon);
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_NBYTES}, sizeof(int));
    return socket;
}

static void *client(void *context)
{
    struct phase *phase = context;
    size_t nbytes = phase->sample->body->len;
    int socket = -1;
    for (;;) {
        long number = phase->next++;
        double now = seconds_now(), due = fmax(now, phase->began + (double)number / phase->rate);
        if (due > phase->ends)
            break;
        g_usleep((gulong)((due - now) * 1e6));
        socket = socket < 0 ? connect_modestly(phase->daemon) : socket;
        sample_send(socket, phase->sample, (uint64_t)(phase->began * 1e6) + (uint64_t)number, nbytes, nbytes);
        struct response response = take_response(&socket);
        if (response.status != 503 && !sample_matches(phase->sample, &response))
            ck_abort_msg("%d %s", response.status, response.json ? response.body : "and the wrong bytes");
        if ((now = seconds_now()) > phase->counted_from && now < phase->ends)
            response.status == 503 ? phase->shed++ : phase->served++;
        response_free(&response);
    }
    if (socket >= 0)
        close(socket);
    return NULL;
}

/* Per second. */
struct rates {
    double served, offered;
};

static struct rates measure(struct phase phase, int clients, double seconds)
{
    phase.began = seconds_now();
    phase.counted_from = phase.began + WARM_UP_SHARE * seconds;
    phase.ends = phase.counted_from + seconds;
    run_clients(clients, client, &phase);
    return (struct rates){(double)phase.served / seconds, (double)(phase.served + phase.shed) / seconds};
}

START_TEST(successful_throughput_stays_near_its_peak)
{
    double seconds = number_from_environment("OVERLOAD_SECONDS");
    struct daemon daemon = DAEMON_START("--log-level", "error");
    struct sample sample = sample_make(&daemon, &workloads[_i].recipe, 1);
    int threads = (int)daemon_metric(&daemon, "blendd_threads"),
        queue = (int)daemon_metric(&daemon, "blendd_queue_limit");

    struct phase phase = {.daemon = &daemon, .sample = &sample, .rate = INFINITY};
    double peak = fmax(measure(phase, 2 * threads, seconds / 2).served,
                       measure(phase, 8 * threads, seconds / 2).served);
    phase.rate = OVERLOAD * peak;
    struct rates rates = measure(phase, 2 * queue, seconds);
    printf("%s (%zu kB): peak %.0f/s; offered %.0f/s, served %.0f/s, which is %.0f%% of the peak\n",
           workloads[_i].name, sample.body->len / 1000, peak, rates.offered, rates.served,
           100 * rates.served / peak);
    fflush(stdout);
    daemon_stop(&daemon);
    sample_free(&sample);

    ck_assert_msg(rates.offered > 0.9 * phase.rate, "the clients could not offer enough");
    ck_assert_double_ge(rates.served, LEAST_SHARE_OF_PEAK * peak);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, MOST_SECONDS);
    tcase_add_loop_test(tests, successful_throughput_stays_near_its_peak, 0, COUNT_OF(workloads));
}
