#include <signal.h>

#include "tests/http/scenes.h"

START_TEST(a_drain_finishes_uploads_and_waiting_requests)
{
    struct daemon daemon = DAEMON_START("--threads", "1", "--drain", "1h", PATIENT);
    g_autofree char *padded = PADDED(100000);
    int hog = begin_endless(&daemon), uploading = daemon_connect(&daemon);
    send_request(uploading, "POST", COMPOSITE, "Content-Length: 100000\r\n", padded, 500);
    kill(daemon.pid, SIGTERM);
    await_log(&daemon, "stopping");

    send_text(uploading, padded + 500);
    struct response response = finish_post(uploading);
    ck_assert_pstr_eq(response_header(&response, "Connection"), "close");
    expect_tiny(response);
    close(hog);
    daemon_wait(&daemon);
}
END_TEST

START_TEST(clients_still_in_the_backlog_are_served)
{
    struct daemon daemon = DAEMON_START("--drain", "1h");
    expect_status(daemon_get(&daemon, "/healthz", NULL), 200);
    kill(daemon.pid, SIGSTOP);
    int clients[10];
    for (int i = 0; i < COUNT_OF(clients); i++)
        clients[i] = begin_post(&daemon, TINY);
    kill(daemon.pid, SIGTERM);
    kill(daemon.pid, SIGCONT);
    for (int i = 0; i < COUNT_OF(clients); i++)
        expect_tiny(finish_post(clients[i]));
    daemon_wait(&daemon);
}
END_TEST

START_TEST(during_the_delay_only_readiness_fails)
{
    struct daemon daemon = DAEMON_START("--shutdown-delay", "1h");
    kill(daemon.pid, SIGTERM);
    await_log(&daemon, "stopping");
    expect_problem(daemon_get(&daemon, "/readyz", NULL), 503, "shutting down");
    expect_status(daemon_get(&daemon, "/healthz", NULL), 200);
    expect_tiny(post_tiny(&daemon, NULL));
    daemon_stop(&daemon);
}
END_TEST

START_TEST(what_outlasts_the_drain_is_told_to_try_elsewhere)
{
    struct daemon daemon = DAEMON_START("--threads", "1", "--drain", "50ms", PATIENT);
    int idle = begin_post(&daemon, TINY);
    expect_tiny(read_response(idle, "POST"));
    await_rest(&daemon);
    int running = begin_endless(&daemon);
    await_rendering(&daemon);
    int waiting = begin_endless(&daemon);
    daemon_await_metric(&daemon, "blendd_queue_length", 1);
    kill(daemon.pid, SIGTERM);
    expect_problem(finish_post(running), 503, "shut down");
    expect_problem(finish_post(waiting), 503, "shut down");
    expect_status(finish_post(idle), 0);
    daemon_wait(&daemon);
}
END_TEST

START_TEST(metrics_count_requests_and_satisfy_promtool)
{
    struct daemon daemon = DAEMON_START("--threads", "1");
    expect_tiny(post_tiny(&daemon, NULL));
    expect_tiny(post_tiny(&daemon, NULL));
    expect_status(daemon_post(&daemon, COMPOSITE, "{"), 400);
    expect_status(daemon_get(&daemon, "/a\"b", NULL), 404);
    ck_assert_double_eq(daemon_metric(&daemon, ANSWERED(200)), 2);
    ck_assert_double_eq(daemon_metric(&daemon, ANSWERED(400)), 1);
    ck_assert_double_eq(
        daemon_metric(&daemon, "blendd_requests_total{route=\"other\",method=\"other\",status=\"404\"}"), 1);
    ck_assert_double_eq(daemon_metric(&daemon, "blendd_stage_duration_seconds_count{stage=\"parse\"}"), 3);
    ck_assert_double_eq(
        daemon_metric(&daemon, "blendd_stage_duration_seconds_bucket{stage=\"render\",le=\"+Inf\"}"), 2);
    ck_assert_double_eq(daemon_metric(&daemon, "blendd_received_bytes_total"), 2 * strlen(TINY) + 1);

    struct response response = daemon_get(&daemon, "/metrics", NULL);
    FILE *checker = popen("promtool check metrics", "w");
    ck_assert_ptr_nonnull(checker);
    fputs(response.body, checker);
    ck_assert_int_eq(pclose(checker), 0);
    response_free(&response);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(each_request_is_one_line_without_its_query_or_key)
{
    struct daemon daemon = DAEMON_START("--threads", "1", "--api-key", "hush-key");
    expect_tiny(post_tiny(&daemon, "Authorization: Bearer hush-key\r\nX-Request-Id: first\r\n"));
    expect_status(daemon_get(&daemon, "/v1/capabilities?hush=1&sig=hush", "X-Request-Id: second\r\n"), 403);
    await_log(&daemon, "second");

    char *log = daemon_log(&daemon);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(log), "\n", 0);
    ck_assert_ptr_null(strstr(log, "hush"));
    ck_assert_int_eq(g_strv_length(lines), 3);
    json_auto_t *first = json_loads(lines[1], 0, NULL), *second = json_loads(lines[2], 0, NULL);
    ck_assert_pstr_eq(json_string_value(json_object_get(first, "id")), "first");
    ck_assert_int_eq(json_integer_value(json_object_get(first, "status")), 200);
    ck_assert_int_eq(json_integer_value(json_object_get(first, "received")), strlen(TINY));
    ck_assert_pstr_eq(json_string_value(json_object_get(second, "path")), "/v1/capabilities");
    ck_assert_pstr_eq(json_string_value(json_object_get(second, "code")), "forbidden");
    free(log);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(the_body_that_head_leaves_out_is_not_counted_as_sent)
{
    struct daemon daemon = DAEMON_START("--threads", "1");
    expect_status(daemon_request(&daemon, "HEAD", "/", NULL, NULL, 0), 200);
    await_log(&daemon, "\"sent\":0}");
    ck_assert_double_eq(daemon_metric(&daemon, "blendd_sent_bytes_total"), 0);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(the_log_can_be_text_and_quiet)
{
    struct daemon daemon =
        DAEMON_START("--log-format", "text", "--log-level", "warn", "--shutdown-delay", "1h");
    expect_tiny(post_tiny(&daemon, NULL));
    kill(daemon.pid, SIGTERM);
    for (int status = 200; status == 200;) {
        struct response response = daemon_get(&daemon, "/readyz", NULL);
        status = response.status;
        response_free(&response);
    }
    await_log(&daemon, "Z warn request id=\"");
    char *log = daemon_log(&daemon);
    ck_assert_msg(strstr(log, " path=\"/readyz\" status=503 ") && !strstr(log, "info"), "%s", log);
    free(log);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(capabilities_show_what_is_in_force)
{
    struct daemon daemon =
        DAEMON_START("--threads", "3", "--isa", "portable", "--max-layers", "7", "--timeout", "90500ms");
    struct response response = daemon_get(&daemon, "/v1/capabilities", NULL);
    json_t *limits = json_object_get(response.json, "limits");
    ck_assert_str_eq(response_text(&response, "version"), BLENDD_VERSION);
    ck_assert_str_eq(response_text(&response, "isa"), "portable");
    ck_assert_int_eq(json_integer_value(json_object_get(response.json, "threads")), 3);
    ck_assert_int_eq(json_integer_value(json_object_get(limits, "max-layers")), 7);
    ck_assert_int_eq(json_integer_value(json_object_get(limits, "max-queue")), 192);
    ck_assert_double_eq(json_real_value(json_object_get(limits, "timeout")), 90.5);
    ck_assert(strstr(response.body, "\"soft-additive\"") && strstr(response.body, "\"Noto Sans\""));
    ck_assert_ptr_nonnull(strstr(response.body, "\"output\":[\"png\",\"jpeg\",\"webp\",\"gif\","));
    response_free(&response);

    response = daemon_get(&daemon, "/openapi.json", NULL);
    ck_assert_ptr_nonnull(json_object_get(json_object_get(response.json, "paths"), COMPOSITE));
    response_free(&response);
    daemon_stop(&daemon);
}
END_TEST

static void expect_run(struct run run, int status, const char *words)
{
    ck_assert_msg(run.status == status && strstr(status ? run.errors : run.output, words), "%d: %s%s",
                  run.status, run.output, run.errors);
    run_free(&run);
}

START_TEST(the_health_command_follows_the_daemon)
{
    struct daemon daemon = DAEMON_START("--api-key", "some-key");
    g_autofree char *address = g_strdup_printf("127.0.0.1:%d", daemon.port);
    expect_run(BLENDD_RUN("health", "--listen", address), 0, "ok");
    expect_run(BLENDD_RUN("--listen", address, "health"), 0, "ok");
    expect_run(BLENDD_RUN("--listen", address), 1, "already in use");
    daemon_stop(&daemon);
    expect_run(BLENDD_RUN("health", "--listen", address), 1, address);
}
END_TEST

START_TEST(the_command_line_explains_itself)
{
    expect_run(BLENDD_RUN("--version"), 0, "blendd " BLENDD_VERSION "\n");
    expect_run(BLENDD_RUN("--help"), 0, "--max-total-pixels N");
    expect_run(BLENDD_RUN("--print-config", "--max-body=1536K"), 0, "\nmax-body = 1536K\n");
    expect_run(BLENDD_RUN("--threads", "many"), 1, "blendd: threads must be a whole number from 1 to 1024");
    expect_run(BLENDD_RUN("serv"), 1, "\"serv\" was not expected");
    expect_run(BLENDD_RUN("--listen", "0.0.0.0:0"), 1, "api-key");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_drain_finishes_uploads_and_waiting_requests);
    tcase_add_test(tests, clients_still_in_the_backlog_are_served);
    tcase_add_test(tests, during_the_delay_only_readiness_fails);
    tcase_add_test(tests, what_outlasts_the_drain_is_told_to_try_elsewhere);
    tcase_add_test(tests, metrics_count_requests_and_satisfy_promtool);
    tcase_add_test(tests, each_request_is_one_line_without_its_query_or_key);
    tcase_add_test(tests, the_body_that_head_leaves_out_is_not_counted_as_sent);
    tcase_add_test(tests, the_log_can_be_text_and_quiet);
    tcase_add_test(tests, capabilities_show_what_is_in_force);
    tcase_add_test(tests, the_health_command_follows_the_daemon);
    tcase_add_test(tests, the_command_line_explains_itself);
}
