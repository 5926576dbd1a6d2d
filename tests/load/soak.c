/*
 * Mixed traffic on many threads under a tight budget: every picture is right, and memory neither passes the
 * budget nor drifts. Half of the requests are the uploads below, and half come from the table in features.c.
 */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "core/runtime/deadline.h"
#include "tests/load/mixture.h"
#include "tests/load/traffic.h"
#include "tests/support/processes.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

enum { BUDGET_MIB = 512, ALLOWANCE_MIB = 48, DRIFT_MIB = 12, CLIENTS = 24, ROUNDS = 5, MOST_SECONDS = 3600 };

#define CENTRED "\"anchor\": \"center\", \"width\": \"30%\", \"height\": \"30%\""
#define GLOW \
    ", {\"fill\": {\"radial\": true, \"stops\": [\"gold\", \"#0000\"]}, \"blend\": \"screen\", \"blur\": " \
    "4, " CENTRED "}"
#define TURNED \
    ", {\"image\": {\"ref\": \"photo\"}, \"rotate\": 20, \"blend\": \"multiply\", \"radius\": 9, " CENTRED "}"
#define CAPTION ", {\"text\": \"Soak\", \"size\": 18, \"anchor\": \"center\"}"

static const struct {
    int weight;
    struct recipe recipe;
} mix[] = {
    {200, {200, 200, FORMAT_PNG, false, "", ""}},
    {100, {211, 200, FORMAT_JPEG, true, CAPTION, "\"format\": \"jpeg\""}},
    {100, {320, 240, FORMAT_WEBP, false, GLOW, ""}},
    {150, {512, 512, FORMAT_PNG, true, TURNED, ""}},
    {80, {640, 479, FORMAT_PNG, false, "", "\"format\": \"webp\", \"width\": 300"}},
    {40, {800, 700, FORMAT_PNG, false, "", "\"colors\": 64"}},
    {40, {320, 240, FORMAT_GIF, true, "", "\"format\": \"gif\""}},
    {80, {1200, 630, FORMAT_JPEG, false, GLOW CAPTION, "\"format\": \"jpeg\""}},
    {60, {1023, 777, FORMAT_PNG, false, TURNED GLOW, ""}},
    {50, {1920, 1080, FORMAT_PNG, false, CAPTION, ""}},
    {20, {1920, 1080, FORMAT_WEBP, true, "", "\"width\": 640"}},
    {20, {2560, 1920, FORMAT_PNG, true, TURNED, "\"format\": \"jpeg\""}},
    {20, {4000, 3000, FORMAT_JPEG, true, "", "\"format\": \"jpeg\", \"width\": 800"}},
    {8, {4000, 3000, FORMAT_PNG, true, GLOW, ""}},
    {2, {3000, 4000, FORMAT_JPEG, false, TURNED, "\"format\": \"webp\""}},
};

static const struct {
    int status;
    const char *scene;
} mistakes[] = {
    {422, "{\"layers\": [{\"fill\": \"red\", \"blend\": \"mutliply\"}]}"},
    {422, "{\"layers\": [{\"image\": \"iVBORw0KGgoAAAANSUhEUgAAAAgAAAAI\"}]}"},
    {415, "{\"layers\": [{\"image\": \"JVBERi0xLjc=\"}]}"},
    {413, "{\"canvas\": {\"width\": 16000, \"height\": 16000}, \"layers\": [{\"fill\": \"red\"}]}"},
};

static struct {
    struct daemon daemon;
    struct sample samples[COUNT_OF(mix)];
    atomic_int next, right, refused, abandoned, shed;
    atomic_int last;
} soak;

static const struct sample *pick(uint64_t *seed)
{
    int total = 0, index = 0;
    for (int i = 0; i < COUNT_OF(mix); i++)
        total += mix[i].weight;
    for (int left = random_between(seed, 0, total - 1); (left -= mix[index].weight) >= 0;)
        index++;
    return &soak.samples[index];
}

/* `sample` is NULL for a request that must be refused with `status`. */
static void judge(int *socket, int number, const struct sample *sample, int status)
{
    struct response response = take_response(socket);
    if (response.status == 503 && response_header(&response, "Retry-After"))
        soak.shed++;
    else if (sample ? sample_matches(sample, &response) : response.status == status && response.json)
        sample ? soak.right++ : soak.refused++;
    else
        ck_abort_msg("request %d: %d %s", number, response.status,
                     response.json ? response.body : "and the wrong bytes");
    response_free(&response);
}

static void make_upload(int *socket, int number)
{
    uint64_t seed = (uint64_t)number;
    const struct sample *sample = pick(&seed);
    size_t nbytes = sample->body->len;
    /* Half of the files are new; the rest come back often enough to fill the cache and be evicted. */
    uint64_t mark = random_between(&seed, 0, 1) ? (uint64_t)number : (uint64_t)random_between(&seed, 0, 15);
    int fate = random_between(&seed, 0, 99);
    if (fate < 5) {
        int mistake = random_between(&seed, 0, COUNT_OF(mistakes) - 1);
        send_request(*socket, "POST", "/v1/composite", NULL, mistakes[mistake].scene,
                     strlen(mistakes[mistake].scene));
        judge(socket, number, NULL, mistakes[mistake].status);
    } else if (fate < 10) {
        sample_send(*socket, sample, mark, nbytes / 2, nbytes / 2);
        judge(socket, number, NULL, 400);
    } else if (fate < 13) {
        sample_send(*socket, sample, mark, fate == 10 ? nbytes / 2 : nbytes, nbytes);
        usleep(random_between(&seed, 0, 50000));
        close(*socket);
        *socket = -1;
        soak.abandoned++;
    } else {
        sample_send(*socket, sample, mark, nbytes, nbytes);
        judge(socket, number, sample, 200);
    }
}

static void *client(void *unused)
{
    int socket = -1;
    for (int number; (number = ++soak.next) <= soak.last;) {
        socket = socket < 0 ? daemon_connect(&soak.daemon) : socket;
        uint64_t seed = (uint64_t)number;
        if (number % 2)
            make_upload(&socket, number);
        else
            mixture_request(&socket, &seed) ? soak.right++ : soak.shed++;
    }
    if (socket >= 0)
        close(socket);
    return unused;
}

/* Kills the daemon's decoders, and now and then their zygote. Returns how many. */
static void *kill_helpers(void *unused)
{
    (void)unused;
    int count = 0;
    for (uint64_t seed = 1; soak.next < soak.last; usleep(20000)) {
        g_autoptr(GArray) zygotes = children_of(soak.daemon.pid, NULL);
        pid_t zygote =
            zygotes->len ? g_array_index(zygotes, pid_t, random_between(&seed, 0, (int)zygotes->len - 1)) : 0;
        pid_t victim = zygote && random_between(&seed, 0, 49) ? child_of(zygote) : zygote;
        count += victim && kill(victim, SIGKILL) == 0;
    }
    return GINT_TO_POINTER(count); // NOLINT(performance-no-int-to-ptr)
}

static void expect_nothing_left_of_jobs(void)
{
    ck_assert_int_eq(descriptor_count(soak.daemon.pid, "memfd:blendd-job"), 0);
    g_autoptr(GArray) zygotes = children_of(soak.daemon.pid, NULL);
    for (guint i = 0; i < zygotes->len; i++) {
        /* Each keeps a spare child, and a socket to that and to the daemon. */
        pid_t zygote = g_array_index(zygotes, pid_t, i);
        g_autoptr(GArray) children = children_of(zygote, NULL);
        ck_assert(children->len <= 1 && !job_of(zygote) && descriptor_count(zygote, "socket:") <= 2 &&
                  descriptor_count(zygote, "memfd:") == 0);
    }
}

/* What stays resident besides the cache, once the daemon has given back what it will. */
static double resting_mebibytes(void)
{
    daemon_await_metric(&soak.daemon, "blendd_memory_body_bytes", 0);
    daemon_await_metric(&soak.daemon, "blendd_memory_reserved_bytes", 0);
    sleep(4);
    return daemon_mebibytes(&soak.daemon, "VmRSS:") -
           daemon_metric(&soak.daemon, "blendd_cache_bytes") / (1 << 20);
}

START_TEST(mixed_traffic_gets_right_pictures_within_the_budget_and_without_drift)
{
    int requests = number_from_environment("SOAK_REQUESTS");
    mixture_prepare();
    g_autofree char *threads = g_strdup_printf("%d", number_from_environment("SOAK_THREADS"));
    soak.daemon = mixture_start_daemon((const char *const[]){"--threads", threads, "--memory", "512M", NULL});
    for (int i = 0; i < COUNT_OF(mix); i++)
        soak.samples[i] = sample_make(&soak.daemon, &mix[i].recipe, (uint64_t)i);

    double resting[ROUNDS], peak = 0;
    int replaced = 0, killed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double began = seconds_now();
        soak.next = soak.last;
        soak.last = (int)((long)requests * (round + 1) / ROUNDS);
        mixture_begin_replacing();
        GThread *killer = g_thread_new("killer", kill_helpers, NULL);
        run_clients(CLIENTS, client, NULL);
        killed += GPOINTER_TO_INT(g_thread_join(killer));
        double seconds = seconds_now() - began;
        replaced += mixture_end_replacing(&soak.daemon);
        resting[round] = resting_mebibytes();
        expect_nothing_left_of_jobs();
        peak = daemon_mebibytes(&soak.daemon, "VmHWM:");
        printf("%6d requests: %5.1f s, peak %3.0f MiB, at rest %3.0f MiB besides the cache\n", soak.last,
               seconds, peak, resting[round]);
        fflush(stdout);
    }
    printf("%d right pictures, %d mistakes refused, %d abandoned, %d shed with 503, %d files replaced, "
           "%d helpers killed\n",
           soak.right, soak.refused, soak.abandoned, soak.shed, replaced, killed);
    fflush(stdout);
    daemon_stop(&soak.daemon);
    mixture_free();
    for (int i = 0; i < COUNT_OF(mix); i++)
        sample_free(&soak.samples[i]);

    ck_assert_double_le(peak, BUDGET_MIB + ALLOWANCE_MIB);
    ck_assert_double_le(resting[ROUNDS - 1], MAX(resting[0], resting[1]) + DRIFT_MIB);
    ck_assert_int_le(soak.shed, requests / 20);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_create, scratch_remove);
    tcase_set_timeout(tests, MOST_SECONDS);
    tcase_add_test(tests, mixed_traffic_gets_right_pictures_within_the_budget_and_without_drift);
}
