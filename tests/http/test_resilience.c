/* The daemon goes on serving whatever becomes of its log, its terminal and its descriptors. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "server/log/log.h"
#include "tests/http/scenes.h"
#include "tests/support/scratch.h"

/* Asks for paths so long that their log lines overflow any buffer. */
static void flood_log(const struct daemon *daemon)
{
    g_autofree char *name = g_strnfill(400, '"'), *path = g_strconcat("/", name, NULL);
    int client = daemon_connect(daemon);
    for (int i = 0; i < 3000; i++) {
        send_request(client, "GET", path, NULL, NULL, 0);
        expect_status(read_response(client, "GET"), 404);
    }
    close(client);
}

START_TEST(a_log_that_nobody_reads_stalls_neither_requests_nor_the_exit)
{
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    struct daemon daemon = daemon_start_logging_to(ends[1], (const char *const[]){NULL});
    flood_log(&daemon);
    expect_tiny(post_tiny(&daemon, NULL));
    ck_assert_double_gt(daemon_metric(&daemon, "blendd_log_dropped_lines_total"), 0);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(a_log_that_is_read_again_has_whole_lines_and_says_that_some_were_dropped)
{
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    /* Some supervisors leave the pipe non-blocking. */
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    struct daemon daemon = daemon_start_logging_to(ends[1], (const char *const[]){NULL});
    flood_log(&daemon);
    FILE *log = fdopen(ends[0], "r");
    char line[PIPE_BUF];
    for (int number = 0, dropped = 0; !dropped; number++) {
        if (number % 100 == 0)
            expect_status(daemon_get(&daemon, "/healthz", NULL), 200);
        json_auto_t *parsed = json_loads(fgets(line, sizeof line, log), 0, NULL);
        ck_assert_msg(parsed, "%s", line);
        dropped = (int)json_integer_value(json_object_get(parsed, "lines"));
    }
    fclose(log);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(what_libraries_print_is_logged_and_cannot_block_either)
{
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    dup2(ends[1], STDERR_FILENO);
    log_start(LOG_AS_JSON, LEVEL_INFO);
    ck_assert(log_detach());
    fprintf(stderr, "Fontconfig warning: \"%s\"\n", "odd");
    char line[PIPE_BUF] = "";
    ck_assert_int_gt(read(ends[0], line, sizeof line - 1), 0);
    while (log_dropped_lines() == 0)
        fprintf(stderr, "%0300d\n", 0);
    log_finish();
    ck_assert_ptr_nonnull(strstr(line, "\"text\":\"Fontconfig warning: \\\"odd\\\"\"}\n"));
}
END_TEST

START_TEST(hangups_and_log_rotation_signals_are_survived)
{
    struct daemon daemon = DAEMON_START(NULL);
    kill(daemon.pid, SIGHUP);
    kill(daemon.pid, SIGUSR1);
    kill(daemon.pid, SIGUSR2);
    expect_tiny(post_tiny(&daemon, NULL));
    expect_status(daemon_get(&daemon, "/readyz", NULL), 200);
    daemon_stop(&daemon);
}
END_TEST

/* The test's own limit cannot be raised again, so a shell lowers the daemon's. */
static struct daemon start_short_of_descriptors(void)
{
    g_autofree char *program = g_strdup(getenv("BLENDD") ? getenv("BLENDD") : "build/blendd");
    g_autofree char *script = g_strdup_printf("#!/bin/sh\nulimit -n 128 && exec '%s' \"$@\"\n", program);
    scratch_write_text("blendd", script);
    ck_assert_int_eq(chmod(scratch_path("blendd"), 0700), 0);
    setenv("BLENDD", scratch_path("blendd"), 1);
    return DAEMON_START("--threads", "2", "--upload-timeout", "1h", "--idle-timeout", "1h");
}

static const char *const openings[] = {"", "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n",
                                       "POST /v1/composite HTTP/1.1\r\nHost: localhost\r\n"};

/* Nothing times out, so the probe is answered only if room is made for it. */
START_TEST(silent_connections_that_use_up_the_descriptors_do_not_keep_probes_out)
{
    struct daemon daemon = start_short_of_descriptors();
    int idlers[200];
    for (int i = 0; i < COUNT_OF(idlers); i++)
        send_text(idlers[i] = daemon_connect(&daemon), openings[_i]);
    expect_status(daemon_get(&daemon, "/healthz", NULL), 200);
    for (int i = 0; i < COUNT_OF(idlers); i++)
        close(idlers[i]);
    daemon_stop(&daemon);
}
END_TEST

static int await_served_connection(const struct daemon *daemon)
{
    for (;; usleep(100000)) {
        int client = begin_post(daemon, TINY);
        struct response response = read_response(client, "POST");
        if (response.status != 503) {
            expect_tiny(response);
            return client;
        }
        response_free(&response);
        close(client);
    }
}

START_TEST(at_the_connection_limit_a_new_client_replaces_one_that_has_long_been_idle)
{
    struct daemon daemon = DAEMON_START("--threads", "1", "--max-connections", "1", "--idle-timeout", "1h");
    int idler = await_served_connection(&daemon);
    close(await_served_connection(&daemon));
    expect_status(finish_post(idler), 0);
    daemon_stop(&daemon);
}
END_TEST

/* A cache that believed a length of 0 would store it over the picture's own. */
START_TEST(a_304_keeps_its_connection_and_claims_no_wrong_length)
{
    scratch_write_png("assets/a.png", SOLID_RED);
    struct daemon daemon = DAEMON_START("--assets", scratch_path("assets"), "--cache", _i ? "0" : "16M");
    struct response whole = daemon_get(&daemon, "/v1/assets/a.png", NULL);
    g_autofree char *tagged = g_strdup_printf("If-None-Match: \"other\"\r\nIf-None-Match: %s \r\n",
                                              response_header(&whole, "ETag"));
    int client = daemon_connect(&daemon);
    for (int i = 0; i < 4; i++) {
        const char *method = i < 2 ? "GET" : "HEAD";
        send_request(client, method, "/v1/assets/a.png", i % 2 ? "If-None-Match: *\r\n" : tagged, NULL, 0);
        struct response response = read_response(client, method);
        const char *length = response_header(&response, "Content-Length");
        ck_assert(!length || strtoul(length, NULL, 10) == whole.nbytes);
        ck_assert_pstr_eq(response_header(&response, "ETag"), response_header(&whole, "ETag"));
        expect_status(response, 304);
    }
    shutdown(client, SHUT_WR);
    ck_assert_int_eq(recv(client, &(char){0}, 1, 0), 0);
    close(client);
    expect_status(whole, 200);
    daemon_stop(&daemon);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_create, scratch_remove);
    tcase_add_test(tests, a_log_that_nobody_reads_stalls_neither_requests_nor_the_exit);
    tcase_add_test(tests, a_log_that_is_read_again_has_whole_lines_and_says_that_some_were_dropped);
    tcase_add_test(tests, what_libraries_print_is_logged_and_cannot_block_either);
    tcase_add_test(tests, hangups_and_log_rotation_signals_are_survived);
    tcase_add_loop_test(tests, silent_connections_that_use_up_the_descriptors_do_not_keep_probes_out, 0,
                        COUNT_OF(openings));
    tcase_add_test(tests, at_the_connection_limit_a_new_client_replaces_one_that_has_long_been_idle);
    tcase_add_loop_test(tests, a_304_keeps_its_connection_and_claims_no_wrong_length, 0, 2);
}
