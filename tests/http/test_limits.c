#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "tests/http/scenes.h"

/* Too long for the spare thread, and soon done. */
#define LENGTHY \
    "{\"canvas\": {\"width\": 4000, \"height\": 4000}, \"layers\": [" \
    "{\"fill\": {\"linear\": 9, \"stops\": [\"#f008\", \"#00f8\"]}}," \
    "{\"fill\": {\"linear\": 70, \"stops\": [\"#f008\", \"#00f8\"]}, \"blend\": \"hue\"}]}"

static void finish(struct daemon *daemon)
{
    await_rest(daemon);
    daemon_stop(daemon);
}

START_TEST(the_deadline_stops_the_work)
{
    struct daemon daemon = DAEMON_START("--threads", "1", "--max-work", "24h", "--timeout", "300ms");
    struct response response;
    /* On a loaded machine the time can pass before the work starts, which is a 503. */
    while ((response = finish_post(begin_endless(&daemon))).status == 503)
        response_free(&response);
    expect_problem(response, 504, "\"limit\":\"timeout\"");
    finish(&daemon);
}
END_TEST

START_TEST(work_stops_when_its_client_has_gone_whether_running_or_waiting)
{
    struct daemon daemon = DAEMON_START("--threads", "1", PATIENT);
    int running = begin_endless(&daemon);
    await_rendering(&daemon);
    int waiting = begin_endless(&daemon);
    daemon_await_metric(&daemon, "blendd_queue_length", 1);
    close(waiting);
    daemon_await_metric(&daemon, ANSWERED(499), 1);
    close(running);
    daemon_await_metric(&daemon, ANSWERED(499), 2);
    finish(&daemon);
}
END_TEST

START_TEST(a_client_that_only_closed_its_sending_side_is_answered)
{
    struct daemon daemon = DAEMON_START("--threads", "1", PATIENT);
    /* The library treats its oldest connection apart, so the client must not be that one. */
    int bystander = daemon_connect(&daemon), hog = begin_endless(&daemon);
    await_rendering(&daemon);
    int client = begin_post(&daemon, LENGTHY);
    shutdown(client, SHUT_WR);
    ck_assert_int_eq(poll(&(struct pollfd){client, POLLIN, 0}, 1, -1), 1);
    close(hog);
    expect_status(finish_post(client), 200);
    close(bystander);
    finish(&daemon);
}
END_TEST

START_TEST(small_requests_and_probes_pass_huge_ones)
{
    struct daemon daemon = DAEMON_START("--threads", "1", PATIENT);
    g_autofree char *padded = PADDED(100000);
    int running = begin_endless(&daemon);
    await_rendering(&daemon);
    int waiting = begin_endless(&daemon);
    expect_tiny(post_tiny(&daemon, NULL));
    expect_tiny(daemon_post(&daemon, COMPOSITE, padded));
    expect_status(daemon_get(&daemon, "/healthz", NULL), 200);
    expect_status(daemon_get(&daemon, "/readyz", NULL), 200);
    close(running);
    close(waiting);
    finish(&daemon);
}
END_TEST

START_TEST(a_full_queue_says_when_to_come_back)
{
    struct daemon daemon = DAEMON_START("--threads", "1", "--max-queue", "1", PATIENT);
    g_autofree char *large = PADDED(900000);
    int running = begin_endless(&daemon);
    await_rendering(&daemon);
    int waiting = begin_post(&daemon, LENGTHY);
    daemon_await_metric(&daemon, "blendd_queue_length", 1);
    for (int i = 0; i < 2; i++) {
        struct response response = daemon_post(&daemon, COMPOSITE, i ? large : LENGTHY);
        ck_assert_pstr_eq(response_header(&response, "Retry-After"), "1");
        expect_problem(response, 503, "max-queue");
    }
    int unsent = daemon_connect(&daemon);
    send_request(unsent, "POST", COMPOSITE, "Content-Length: 900000\r\n", NULL, 0);
    expect_problem(finish_post(unsent), 503, "max-queue");
    close(waiting);
    close(running);
    await_rest(&daemon);
    expect_tiny(daemon_post(&daemon, COMPOSITE, large));
    finish(&daemon);
}
END_TEST

static double endless_nbytes(void)
{
    struct daemon daemon = DAEMON_START("--threads", "2", PATIENT);
    int client = begin_endless(&daemon);
    await_rendering(&daemon);
    double nbytes = daemon_metric(&daemon, "blendd_memory_reserved_bytes");
    close(client);
    finish(&daemon);
    return nbytes;
}

START_TEST(a_request_waits_for_memory_while_small_ones_go_by)
{
    g_autofree char *memory = g_strdup_printf("%.0f", 2 * endless_nbytes());
    struct daemon daemon = DAEMON_START("--threads", "2", "--memory", memory, PATIENT);
    int first = begin_endless(&daemon);
    await_rendering(&daemon);
    int second = begin_endless(&daemon), third = begin_endless(&daemon);
    daemon_await_metric(&daemon, "blendd_memory_waiting", 2);
    expect_tiny(post_tiny(&daemon, NULL));
    close(third);
    daemon_await_metric(&daemon, "blendd_memory_waiting", 1);
    close(first);
    daemon_await_metric(&daemon, "blendd_memory_waiting", 0);
    daemon_await_metric(&daemon, "blendd_requests_running", 1);
    close(second);
    finish(&daemon);
}
END_TEST

START_TEST(what_could_never_fit_is_refused_for_good)
{
    struct daemon daemon = DAEMON_START("--memory", "12M", PATIENT);
    g_autofree char *large = PADDED(5 << 20);
    expect_problem(finish_post(begin_endless(&daemon)), 413, "\"limit\":\"memory\"");
    expect_problem(daemon_post(&daemon, COMPOSITE, large), 413, "\"limit\":\"memory\"");
    finish(&daemon);
}
END_TEST

START_TEST(promises_of_large_bodies_do_not_keep_others_out)
{
    struct daemon daemon =
        DAEMON_START("--memory", "48M", "--threads", "1", "--max-queue", "20", "--upload-timeout", "1h");
    g_autofree char *large = PADDED(900000);
    int idlers[20];
    for (int i = 0; i < COUNT_OF(idlers); i++) {
        idlers[i] = daemon_connect(&daemon);
        send_request(idlers[i], "POST", COMPOSITE, "Content-Length: 2000000\r\n", "{", 1);
    }
    while (daemon_metric(&daemon, "blendd_memory_body_bytes") < 7e6)
        usleep(2000);
    daemon_await_metric(&daemon, "blendd_queue_length", 0);
    expect_tiny(daemon_post(&daemon, COMPOSITE, large));
    for (int i = 0; i < COUNT_OF(idlers); i++)
        close(idlers[i]);
    finish(&daemon);
}
END_TEST

/* Sends a byte every few milliseconds, until the daemon has something to say. */
static struct response dribble(const struct daemon *daemon, const char *opening)
{
    /* The daemon is stopped meanwhile, so that its clock cannot start before the opening has come. */
    kill(daemon->pid, SIGSTOP);
    ck_assert_int_eq(waitpid(daemon->pid, NULL, WUNTRACED), daemon->pid);
    int client = daemon_connect(daemon);
    send_text(client, opening);
    kill(daemon->pid, SIGCONT);
    while (poll(&(struct pollfd){client, POLLIN, 0}, 1, 20) == 0)
        send(client, "x", 1, MSG_NOSIGNAL);
    return finish_post(client);
}

START_TEST(a_slow_sender_is_cut_off_however_steady)
{
    struct daemon daemon = DAEMON_START("--upload-timeout", "400ms");
    expect_problem(
        dribble(&daemon, "POST /v1/composite HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999\r\n\r\n"),
        408, "upload-timeout");
    expect_problem(dribble(&daemon, "POST /v1/composite HTTP/1.1\r\nX-Slow: "), 408, "upload-timeout");
    expect_status(dribble(&daemon, "POST /"), 0);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(a_reader_that_stalls_is_cut_off_and_an_idle_one_closed)
{
    struct daemon daemon = DAEMON_START("--send-timeout", "200ms", "--idle-timeout", "100ms", PATIENT);
    g_autofree uint8_t *noise = noise_pixels(200, 1);
    g_autofree char *image = base64_png(noise, 200, 200);
    g_autofree char *scene = g_strdup_printf("{\"layers\": [{\"image\": \"%s\", \"width\": 1500, \"filter\": "
                                             "\"linear\"}], \"output\": {\"depth\": 16}}",
                                             image);
    int client = begin_post(&daemon, scene);
    await_log(&daemon, "undelivered");
    close(client);

    client = begin_post(&daemon, TINY);
    expect_tiny(read_response(client, "POST"));
    expect_status(finish_post(client), 0);
    finish(&daemon);
}
END_TEST

START_TEST(past_the_connection_limit_only_probes_are_served)
{
    struct daemon daemon = DAEMON_START("--threads", "1", "--max-connections", "2");
    daemon_await_metric(&daemon, "blendd_connections", 1);
    int clients[] = {daemon_connect(&daemon), daemon_connect(&daemon)};
    /* An idle connection would soon be closed to make room. */
    for (int i = 0; i < COUNT_OF(clients); i++)
        send_text(clients[i], "GET /healthz HTTP/1.1\r\n");
    expect_problem(post_tiny(&daemon, NULL), 503, "max-connections");
    expect_status(daemon_get(&daemon, "/healthz", NULL), 200);
    close(clients[0]);
    close(clients[1]);
    daemon_await_metric(&daemon, "blendd_connections", 1);
    expect_tiny(post_tiny(&daemon, NULL));
    finish(&daemon);
}
END_TEST

START_TEST(idle_buffers_go_back_to_the_system)
{
    struct daemon daemon = DAEMON_START(NULL);
    g_autofree char *large = PADDED(900000);
    expect_tiny(daemon_post(&daemon, COMPOSITE, large));
    await_rest(&daemon);
    while (daemon_metric(&daemon, "blendd_memory_idle_bytes") > 0)
        usleep(100000);
    finish(&daemon);
}
END_TEST

enum { GREATEST_DEPTH = 128 };

/* To be freed with g_free. */
static char *nested_scene(const char *keys, const char *innermost)
{
    GString *scene = g_string_new("{\"canvas\": {\"width\": 8000, \"height\": 6000}, \"layers\": [");
    for (int i = 0; i < GREATEST_DEPTH; i++)
        g_string_append_printf(scene, "{%s, \"layers\": [{\"fill\": \"red\", \"width\": 1, \"height\": 2}, ",
                               keys);
    g_string_append(scene, innermost);
    for (int i = 0; i <= GREATEST_DEPTH; i++)
        g_string_append(scene, "]}");
    return g_string_free(scene, false);
}

/* Work that doubled with each level would never end. */
START_TEST(wrapping_columns_are_laid_out_at_the_greatest_depth)
{
    static const char *const keys[] = {
        "\"layout\": \"column\", \"wrap\": true, \"height\": \"90%\", \"grow\": 1",
        "\"layout\": \"column\", \"wrap\": true, \"max_height\": 200, \"margin\": 1"};
    struct daemon daemon = DAEMON_START("--max-depth", "128", "--timeout", "1h");
    g_autofree char *scene = nested_scene(keys[_i], "{\"fill\": \"red\", \"width\": 9, \"height\": 9}");
    expect_status(daemon_post(&daemon, "/v1/layout", scene), 200);
    finish(&daemon);
}
END_TEST

START_TEST(a_pointer_is_whole_at_the_greatest_depth)
{
    struct daemon daemon = DAEMON_START("--max-depth", "128", "--timeout", "1h");
    g_autoptr(GString) pointer = g_string_new("/layers/0");
    g_autoptr(GString) layer = g_string_new("{\"fill\": \"red\", \"width\": \"wide\"}");
    for (int i = 0; i < GREATEST_DEPTH; i++)
        g_string_append(pointer, "/layers/1");
    /* A key that has no room once it is quoted leaves the pointer at its object. */
    if (_i)
        g_string_assign(layer, "{\"fill\": \"red\", \"\": 1}");
    for (int i = 0; _i && i < 500; i++)
        g_string_insert(layer, (gssize)(layer->len - strlen("\": 1}")), "\\u0001");
    g_string_append(pointer, _i ? "" : "/width");
    g_autofree char *scene = nested_scene("\"layout\": \"row\"", layer->str);
    struct response response = daemon_post(&daemon, "/v1/composite", scene);
    ck_assert_str_eq(response_text(&response, "pointer"), pointer->str);
    expect_status(response, 422);
    finish(&daemon);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_deadline_stops_the_work);
    tcase_add_loop_test(tests, wrapping_columns_are_laid_out_at_the_greatest_depth, 0, 2);
    tcase_add_loop_test(tests, a_pointer_is_whole_at_the_greatest_depth, 0, 2);
    tcase_add_test(tests, work_stops_when_its_client_has_gone_whether_running_or_waiting);
    tcase_add_test(tests, a_client_that_only_closed_its_sending_side_is_answered);
    tcase_add_test(tests, small_requests_and_probes_pass_huge_ones);
    tcase_add_test(tests, a_full_queue_says_when_to_come_back);
    tcase_add_test(tests, a_request_waits_for_memory_while_small_ones_go_by);
    tcase_add_test(tests, what_could_never_fit_is_refused_for_good);
    tcase_add_test(tests, promises_of_large_bodies_do_not_keep_others_out);
    tcase_add_test(tests, a_slow_sender_is_cut_off_however_steady);
    tcase_add_test(tests, a_reader_that_stalls_is_cut_off_and_an_idle_one_closed);
    tcase_add_test(tests, past_the_connection_limit_only_probes_are_served);
    tcase_add_test(tests, idle_buffers_go_back_to_the_system);
}
