#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "tests/http/scenes.h"

static struct daemon server;

static void start(void)
{
    server = DAEMON_START("--threads", "2", "--max-body", "2M");
}

static void stop(void)
{
    await_rest(&server);
    daemon_stop(&server);
}

START_TEST(an_image_comes_with_its_type_time_and_id)
{
    struct response first = post_tiny(&server, NULL), second = post_tiny(&server, NULL);
    ck_assert_pstr_eq(response_header(&first, "Content-Type"), "image/png");
    ck_assert(
        g_regex_match_simple("^total;dur=\\d+\\.\\d{3}$", response_header(&first, "Server-Timing"), 0, 0));
    ck_assert_str_ne(response_header(&first, "X-Request-Id"), response_header(&second, "X-Request-Id"));
    expect_tiny(first);
    expect_tiny(second);

    first = post_tiny(&server, "X-Request-Id: from-the.proxy_1\r\n");
    second = post_tiny(&server, "X-Request-Id: <b>\r\n");
    ck_assert_pstr_eq(response_header(&first, "X-Request-Id"), "from-the.proxy_1");
    ck_assert_ptr_null(strchr(response_header(&second, "X-Request-Id"), '<'));
    expect_tiny(first);
    expect_tiny(second);
}
END_TEST

START_TEST(one_connection_carries_pipelined_requests_past_errors)
{
    g_autofree char *padded = PADDED(100000);
    int client = daemon_connect(&server);
    send_request(client, "POST", COMPOSITE, NULL, TINY, strlen(TINY));
    send_request(client, "POST", "/nowhere", NULL, TINY, strlen(TINY));
    send_request(client, "POST", COMPOSITE, NULL, padded, strlen(padded));
    send_request(client, "HEAD", "/healthz", NULL, NULL, 0);
    send_request(client, "POST", COMPOSITE, NULL, "", 0);
    send_request(client, "GET", "http://localhost/readyz?a=b", NULL, NULL, 0);
    expect_tiny(read_response(client, "POST"));
    expect_problem(read_response(client, "POST"), 404, "/nowhere");
    expect_tiny(read_response(client, "POST"));
    expect_status(read_response(client, "HEAD"), 200);
    expect_problem(read_response(client, "POST"), 400, "malformed");
    expect_status(read_response(client, "GET"), 200);
    close(client);
}
END_TEST

START_TEST(a_connection_ends_after_a_request_that_came_with_its_end_of_file)
{
    struct daemon patient = DAEMON_START("--idle-timeout", "1h");
    int client = daemon_connect(&patient);
    setsockopt(client, IPPROTO_TCP, TCP_CORK, &(int){1}, sizeof(int));
    send_request(client, "GET", "/healthz", NULL, NULL, 0);
    shutdown(client, SHUT_WR);
    expect_status(read_response(client, "GET"), 200);
    expect_status(finish_post(client), 0);
    daemon_stop(&patient);
}
END_TEST

START_TEST(a_wrong_method_is_told_the_right_one)
{
    struct response response = daemon_get(&server, COMPOSITE, NULL);
    ck_assert_pstr_eq(response_header(&response, "Allow"), "POST");
    expect_problem(response, 405, "wrong-method");
    response = daemon_request(&server, "DELETE", "/healthz", NULL, NULL, 0);
    ck_assert_pstr_eq(response_header(&response, "Allow"), "GET, HEAD");
    expect_problem(response, 405, "DELETE");
}
END_TEST

static void send_chunks(int client, const char *text, size_t chunk_nbytes)
{
    send_request(client, "POST", COMPOSITE, "Transfer-Encoding: Chunked\r\n", NULL, 0);
    for (size_t left = strlen(text), nbytes; (nbytes = MIN(left, chunk_nbytes));
         left -= nbytes, text += nbytes) {
        g_autofree char *chunk = g_strdup_printf("%zx\r\n%.*s\r\n", nbytes, (int)nbytes, text);
        send_text(client, chunk);
    }
    send_text(client, "0\r\n\r\n");
}

START_TEST(a_large_body_comes_back_whole_with_a_length_or_in_chunks)
{
    enum { SIDE = 400 };
    g_autofree uint8_t *noise = noise_pixels(SIDE, 1);
    g_autofree char *image = base64_png(noise, SIDE, SIDE);
    g_autofree char *scene = g_strdup_printf("{\"layers\": [{\"image\": \"%s\"}]}", image);
    int client = begin_post(&server, scene);
    for (int round = 0; round < 2; round++) {
        if (round)
            send_chunks(client, scene, 7001);
        struct response response = read_response(client, "POST");
        int width, height;
        uint8_t *pixels = response_pixels(&response, &width, &height);
        ck_assert(width == SIDE && height == SIDE && memcmp(pixels, noise, (size_t)SIDE * SIDE * 4) == 0);
        free(pixels);
        response_free(&response);
    }
    close(client);
}
END_TEST

START_TEST(a_refusal_reaches_a_client_that_sends_everything_first)
{
    g_autofree char *huge = g_strnfill(24 << 20, ' ');
    expect_problem(daemon_post(&server, COMPOSITE, huge), 413, "\"limit\":\"max-body\"");
    expect_problem(daemon_post(&server, "/nowhere", huge), 404, "not-found");
    int client = daemon_connect(&server);
    send_chunks(client, huge, 1 << 20);
    expect_problem(finish_post(client), 413, "max-body");
}
END_TEST

START_TEST(a_refusal_does_not_wait_for_the_body)
{
    int client = daemon_connect(&server);
    send_request(client, "POST", COMPOSITE, "Content-Length: 2097153\r\n", NULL, 0);
    struct response early = finish_post(client);
    ck_assert_ptr_nonnull(response_header(&early, "Date"));
    ck_assert(g_regex_match_simple("^\\w{3}, \\d\\d \\w{3} \\d{4} [\\d:]{8} GMT$",
                                   response_header(&early, "Date"), 0, 0));
    expect_problem(early, 413, "larger than 2M");

    client = daemon_connect(&server);
    send_request(client, "POST", COMPOSITE, "Content-Length: 2097153\r\nExpect: 100-continue\r\n", NULL, 0);
    char start[13] = "";
    ck_assert_int_eq(recv(client, start, 12, MSG_PEEK | MSG_WAITALL), 12);
    ck_assert_str_eq(start, "HTTP/1.1 413");
    expect_problem(finish_post(client), 413, "max-body");
}
END_TEST

START_TEST(an_unclear_length_ends_the_connection)
{
    static const char *const framings[] = {"Content-Length: 2\r\nContent-Length: 3\r\n",
                                           "Content-Length: 2\r\nTransfer-Encoding: chunked\r\n",
                                           "Transfer-Encoding: gzip\r\n",
                                           "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n",
                                           "Content-Length: 2, 3\r\n",
                                           "Content-Length : 2\r\n",
                                           "Content-Length: -2\r\n"};
    for (int i = 0; i < COUNT_OF(framings); i++) {
        int client = daemon_connect(&server);
        send_request(client, "POST", COMPOSITE, framings[i], NULL, 0);
        struct response response = read_response(client, "POST");
        ck_assert_msg(response.status == 400, "%d for %s", response.status, framings[i]);
        response_free(&response);
        expect_status(finish_post(client), 0);
    }
}
END_TEST

START_TEST(a_compressed_body_is_named)
{
    expect_problem(post_tiny(&server, "Content-Encoding: gzip\r\n"), 415, "gzip");
}
END_TEST

START_TEST(a_clients_bytes_become_valid_text)
{
    struct response response = daemon_get(&server, "/%ff%22%5c%0a%1b%c3%a6%ed%a0%80", NULL);
    ck_assert_ptr_nonnull(
        strstr(response_text(&response, "detail"), "/\uFFFD\"\\\n\033\u00e6\uFFFD\uFFFD\uFFFD;"));
    expect_problem(response, 404, "\\u001b");
    expect_problem(daemon_get(&server, "/healthz%00", NULL), 400, "%00");
    expect_problem(daemon_get(&server, "/healthz?a=%00", NULL), 400, "%00");
    await_log(&server, "\"path\":\"/\uFFFD\\\"\\\\\\u000a\\u001b\u00e6");
}
END_TEST

START_TEST(the_automatic_format_follows_accept)
{
    static const char scene[] =
        "{\"canvas\": {\"width\": 8, \"height\": 8}, \"layers\": [{\"fill\": \"#f008\"}],"
        "\"output\": {\"format\": \"auto\"}}";
    static const char *const cases[][2] = {{"Accept: image/avif,image/webp,*/*;q=0\r\n", "image/webp"},
                                           {"Accept: image/webp; q=0.5\r\n", "image/webp"},
                                           {"Accept: image/webp;q=0, */*\r\n", "image/png"},
                                           {"Accept: image/png, image/webp;q=0.1\r\n", "image/png"},
                                           {"Accept: image/webp;q=0.5, */*\r\n", "image/png"},
                                           {"Accept: image/*\r\n", "image/png"},
                                           {"Accept: text/html\r\nAccept: IMAGE/WEBP\r\n", "image/webp"},
                                           {NULL, "image/png"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct response response =
            daemon_request(&server, "POST", COMPOSITE, cases[i][0], scene, strlen(scene));
        ck_assert_pstr_eq(response_header(&response, "Content-Type"), cases[i][1]);
        ck_assert_pstr_eq(response_header(&response, "Vary"), "Accept");
        expect_status(response, 200);
    }
}
END_TEST

START_TEST(an_abandoned_upload_gives_its_memory_back)
{
    int client = daemon_connect(&server);
    send_request(client, "POST", COMPOSITE, "Content-Length: 1000000\r\n", TINY, strlen(TINY));
    close(client);
    daemon_await_metric(&server, ANSWERED(499), 1);
}
END_TEST

START_TEST(an_opaque_picture_is_jpeg_unless_accept_puts_png_first)
{
    static const char scene[] =
        "{\"canvas\": {\"width\": 8, \"height\": 8}, \"layers\": [{\"fill\": \"red\"}],"
        "\"output\": {\"format\": \"auto\"}}";
    static const char *const cases[][2] = {{"Accept: */*\r\n", "image/jpeg"},
                                           {"Accept: image/png,image/*;q=0.8\r\n", "image/jpeg"},
                                           {"Accept: image/png\r\n", "image/png"},
                                           {"Accept: image/jpeg;q=0.2, */*\r\n", "image/png"},
                                           {"Accept: image/jpeg, image/webp;q=0.9\r\n", "image/jpeg"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct response response =
            daemon_request(&server, "POST", COMPOSITE, cases[i][0], scene, strlen(scene));
        ck_assert_pstr_eq(response_header(&response, "Content-Type"), cases[i][1]);
        expect_status(response, 200);
    }
}
END_TEST

/* An HTTP thread starts on it, and leaves it to a worker on finding that it is a template. */
START_TEST(a_small_posted_template_keeps_its_payloads)
{
    g_autofree char *image = base64_png((const uint8_t *)"\x10\x20\x30\xff", 1, 1);
    g_autofree char *template = g_strdup_printf(
        "{\"images\": {\"a\": \"%s\"}, \"layers\": [{\"image\": {\"ref\": \"a\"}, \"width\": 3, "
        "\"height\": \"{{height}}\"}], \"variables\": {\"height\": 2}}",
        image);
    expect_tiny(daemon_post(&server, COMPOSITE, template));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start, stop);
    tcase_add_test(tests, an_image_comes_with_its_type_time_and_id);
    tcase_add_test(tests, one_connection_carries_pipelined_requests_past_errors);
    tcase_add_test(tests, a_connection_ends_after_a_request_that_came_with_its_end_of_file);
    tcase_add_test(tests, a_wrong_method_is_told_the_right_one);
    tcase_add_test(tests, a_large_body_comes_back_whole_with_a_length_or_in_chunks);
    tcase_add_test(tests, a_refusal_reaches_a_client_that_sends_everything_first);
    tcase_add_test(tests, a_refusal_does_not_wait_for_the_body);
    tcase_add_test(tests, an_unclear_length_ends_the_connection);
    tcase_add_test(tests, a_compressed_body_is_named);
    tcase_add_test(tests, a_small_posted_template_keeps_its_payloads);
    tcase_add_test(tests, a_clients_bytes_become_valid_text);
    tcase_add_test(tests, the_automatic_format_follows_accept);
    tcase_add_test(tests, an_abandoned_upload_gives_its_memory_back);
    tcase_add_test(tests, an_opaque_picture_is_jpeg_unless_accept_puts_png_first);
}
