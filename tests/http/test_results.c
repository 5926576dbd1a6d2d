/* The result cache, shared work, and what a reply lets others cache. */
#include <png.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/daemon.h"
#include "tests/support/scratch.h"
#include "tests/support/shell.h"
#include "tests/support/site.h"
#include "tests/support/suite.h"

#define SERVE(...) \
    (server = DAEMON_START("--assets", scratch_path("assets"), "--templates", scratch_path("templates"), \
                           "--mounts", mount, __VA_ARGS__))
#define PICTURE_OVER(colour) \
    "{\"layers\": [{\"image\": {\"asset\": \"cms/a.png\", \"fallback\": {\"asset\": \"ui/b.png\"}}}, " \
    "{\"fill\": \"" colour "\"}]}"
#define FRESH "200 OK\r\nCache-Control: max-age=9999"

enum { CLIENTS = 8 };

static struct daemon server;
static struct site *site;
static char mount[64];

static void set_up(void)
{
    scratch_create();
    scratch_write_png("assets/ui/b.png", SOLID_BLUE);
    scratch_write_text("templates/card.json", PICTURE_OVER("transparent"));
    site = site_start();
    snprintf(mount, sizeof mount, "cms=%s", site_url(site, ""));
}

static void tear_down(void)
{
    site_release(site);
    daemon_stop(&server);
    site_stop(site);
    scratch_remove();
}

/* `status` may be NULL. */
static void expect_picture(const char *target, uint32_t rgba, const char *status)
{
    struct response response = daemon_get(&server, target, NULL);
    ck_assert_msg(response.status == 200, "%s", response.body);
    ck_assert_uint_eq(first_pixel_of_png(response.body, response.nbytes), rgba);
    if (status)
        ck_assert_pstr_eq(response_header(&response, "Cache-Status"), status);
    response_free(&response);
}

static void expect_kept(const char *target, uint32_t rgba)
{
    expect_picture(target, rgba, "blendd; fwd=miss; stored");
    expect_picture(target, rgba, "blendd; hit");
}

START_TEST(a_kept_result_never_outlives_its_asset)
{
    SERVE(NULL);
    const char *target = "/v1/assets/ui/b.png?w=4";
    scratch_await_settled("assets/ui/b.png");
    expect_kept(target, SOLID_BLUE);
    expect_picture("/v1/assets/ui/b.png?v=2&w=4", SOLID_BLUE, "blendd; hit");
    for (int i = 0; i < 6; i++) {
        scratch_write_png("assets/ui/b.png", i % 2 ? SOLID_BLUE : SOLID_RED);
        expect_picture(target, i % 2 ? SOLID_BLUE : SOLID_RED, NULL);
    }
    scratch_await_settled("assets/ui/b.png");
    expect_picture(target, SOLID_BLUE, "blendd; hit");
    ck_assert_int_eq(rename(scratch_path("assets/ui"), scratch_path("assets/.ui")), 0);
    scratch_link("assets/ui", ".ui");
    expect_problem(daemon_get(&server, target, NULL), 404, "b.png");
}
END_TEST

START_TEST(a_kept_result_never_outlives_its_template_or_the_absence_of_a_file)
{
    SERVE(NULL);
    scratch_await_settled("templates/card.json");
    expect_kept("/v1/templates/card", SOLID_BLUE);
    site_serve(site, "/a.png", FRESH, solid_png(SOLID_RED), SITE_PROMPT);
    expect_kept("/v1/templates/card", SOLID_RED);
    scratch_write_text("templates/card.json", PICTURE_OVER("white"));
    expect_kept("/v1/templates/card", 0xffffffff);
}
END_TEST

START_TEST(a_kept_result_and_its_tag_follow_the_fonts)
{
    scratch_write_text("fonts/notes.txt", "");
    scratch_write_text("templates/word.json", "{\"layers\": [{\"text\": \"Word\"}]}");
    SERVE("--fonts", scratch_path("fonts"));
    scratch_await_settled("templates/word.json");
    struct response response = daemon_get(&server, "/v1/templates/word", NULL);
    g_autofree char *held = g_strdup_printf("If-None-Match: %s\r\n", response_header(&response, "ETag"));
    expect_status(response, 200);
    expect_status(daemon_get(&server, "/v1/templates/word", held), 304);

    g_free(shell_run("cp \"$(fc-match -f '%{file}' 'Noto Serif')\" fonts/added.ttf"));
    for (; (response = daemon_get(&server, "/v1/templates/word", held)).status == 304; usleep(20000))
        response_free(&response);
    ck_assert(g_str_has_prefix(response_header(&response, "Cache-Status"), "blendd; fwd=miss"));
    expect_status(response, 200);
}
END_TEST

START_TEST(a_kept_result_is_checked_with_its_origin_unless_that_is_fresh)
{
    SERVE(NULL);
    site_serve(site, "/a.png", "200 OK\r\nETag: \"1\"", solid_png(SOLID_RED), SITE_PROMPT);
    expect_picture("/v1/assets/cms/a.png", SOLID_RED, NULL);
    site_serve(site, "/a.png", "304 Not Modified", NULL, SITE_PROMPT);
    expect_picture("/v1/assets/cms/a.png", SOLID_RED, "blendd; hit");
    site_serve(site, "/a.png", FRESH, solid_png(SOLID_BLUE), SITE_PROMPT);
    expect_kept("/v1/assets/cms/a.png", SOLID_BLUE);
    expect_status(daemon_get(&server, "/v1/inspect/cms/a.png", NULL), 200);
    ck_assert_int_eq(site_hits(site), 3);
}
END_TEST

START_TEST(a_kept_result_follows_accept_and_needs_the_credential)
{
    SERVE("--api-key", "the-api-key");
    static const char *const types[] = {"image/webp", "image/jpeg", "image/png"};
    const char *target = "/v1/assets/ui/b.png?format=auto";
    scratch_await_settled("assets/ui/b.png");
    for (int i = 0; i < 6; i++) {
        g_autofree char *headers =
            g_strdup_printf("Authorization: Bearer the-api-key\r\nAccept: %s\r\n", types[i % 3]);
        struct response response = daemon_get(&server, target, headers);
        ck_assert_pstr_eq(response_header(&response, "Content-Type"), types[i % 3]);
        ck_assert_pstr_eq(response_header(&response, "Vary"), "Accept");
        ck_assert_pstr_eq(response_header(&response, "Cache-Control"), "private, max-age=3600");
        ck_assert_int_eq(g_str_has_suffix(response_header(&response, "Cache-Status"), "hit"), i >= 3);
        expect_status(response, 200);
    }
    expect_status(daemon_get(&server, target, "Accept: image/png\r\n"), 401);
}
END_TEST

static const struct {
    const char *head, *cache_control;
    int least_age, most_age;
    const char *fallback;
    bool is_kept;
} origins[] = {
    {"200 OK", "public, max-age=", 3600, 3600, NULL, true},
    {"200 OK\r\nCache-Control: max-age=500\r\nAge: 100", "public, max-age=", 300, 400, NULL, true},
    {"200 OK\r\nCache-Control: no-cache", "public, max-age=", 0, 0, NULL, true},
    {"200 OK\r\nCache-Control: private, max-age=9999", "private, max-age=", 3600, 3600, NULL, false},
    {"200 OK\r\nCache-Control: private, no-store", "private, no-store", 0, 0, NULL, false},
    {"200 OK\r\nCache-Control: max-age=9999; private;", "private, max-age=", 3600, 3600, NULL, false},
    {"200 OK\r\nCache-Control: max-age=0, s-maxage=9999", "public, max-age=0, s-maxage=", 3600, 3600, NULL,
     true},
    {"200 OK\r\nCache-Control: max-age=9999, s-maxage=500", "public, max-age=", 400, 500, NULL, true},
    {"200 OK\r\nCache-Control: no-store", "no-store", 0, 0, NULL, false},
    {"302 Found\r\nLocation: /b.png\r\nCache-Control: no-store", "no-store", 0, 0, NULL, false},
    {"503 Down", "public, max-age=", 1, 60, "fetch-failed", true},
    {"404 Not Found", "public, max-age=", 1, 60, "not-found", true},
};

START_TEST(a_reply_is_no_more_public_or_longer_lived_than_its_origin_allows)
{
    SERVE(NULL);
    site_serve(site, "/a.png", origins[_i].head, solid_png(SOLID_RED), SITE_PROMPT);
    site_serve(site, "/b.png", FRESH, solid_png(SOLID_RED), SITE_PROMPT);
    for (int i = 0; i < 2; i++) {
        struct response response = daemon_get(&server, "/v1/templates/card", NULL);
        const char *caching = response_header(&response, "Cache-Control");
        ck_assert_msg(g_str_has_prefix(caching, origins[_i].cache_control), "%s", caching);
        long age = strtol(caching + strlen(origins[_i].cache_control), NULL, 10);
        ck_assert_msg(age >= origins[_i].least_age && age <= origins[_i].most_age, "%s", caching);
        ck_assert_pstr_eq(response_header(&response, "X-Fallback"), origins[_i].fallback);
        ck_assert_int_eq(g_str_has_suffix(response_header(&response, "Cache-Status"), "hit"),
                         i && origins[_i].is_kept);
        expect_status(response, 200);
    }
    ck_assert_double_eq(daemon_metric(&server, "blendd_fallbacks_total"), origins[_i].fallback ? 2 : 0);
}
END_TEST

START_TEST(a_failure_at_the_origin_is_told_to_the_client_or_the_log)
{
    SERVE(NULL);
    site_serve(site, "/a.png", "503 Down", NULL, SITE_PROMPT);
    expect_problem(daemon_get(&server, "/v1/assets/cms/a.png", NULL), 502, "\"upstream_status\":503");
    expect_picture("/v1/templates/card", SOLID_BLUE, NULL);
    for (bool is_logged = false; !is_logged; usleep(1000)) {
        g_autofree char *log = daemon_log(&server);
        is_logged = strstr(log, "fallback");
    }
}
END_TEST

static void send_together(int clients[CLIENTS], const char *target)
{
    for (int i = 0; i < CLIENTS; i++) {
        send_request(clients[i] = daemon_connect(&server), "GET", target, NULL, NULL, 0);
        while (site_hits(site) == 0)
            usleep(1000);
    }
    daemon_await_metric(&server, "blendd_queue_length", CLIENTS);
}

static void hang_up(int client)
{
    setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    close(client);
}

START_TEST(equal_requests_share_one_fetch_and_one_render_though_the_first_leaves)
{
    SERVE("--threads", "4", "--fetch-timeout", "1000", "--timeout", "1000");
    site_serve(site, "/a.png", FRESH, solid_png(SOLID_RED), SITE_HELD);
    int clients[CLIENTS], renders = 0;
    send_together(clients, "/v1/assets/cms/a.png?w=1500");
    hang_up(clients[0]);
    daemon_await_metric(&server, "blendd_queue_length", CLIENTS - 1);
    site_release(site);
    for (int i = 1; i < CLIENTS; i++) {
        struct response response = read_response(clients[i], "GET");
        ck_assert_uint_eq(first_pixel_of_png(response.body, response.nbytes), SOLID_RED);
        renders += g_str_has_suffix(response_header(&response, "Cache-Status"), "stored");
        expect_status(response, 200);
        close(clients[i]);
    }
    ck_assert_int_eq(site_hits(site), 1);
    ck_assert_int_eq(renders, 1);
}
END_TEST

static GString *noisy_png(void)
{
    enum { SIDE = 256 };
    static uint8_t samples[4 * SIDE * SIDE];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < sizeof samples; i++)
        samples[i] = (uint8_t)g_rand_int(random);
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE, .format = PNG_FORMAT_RGBA};
    png_alloc_size_t nbytes = 2 * sizeof samples;
    GString *file = g_string_set_size(solid_png(0), nbytes);
    ck_assert(png_image_write_to_memory(&image, file->str, &nbytes, false, samples, 0, NULL));
    return g_string_truncate(file, nbytes);
}

START_TEST(a_shared_result_is_in_the_budget_until_its_last_client_has_it)
{
    enum { MORE_THAN_SOCKETS_HOLD = 6 << 20 };
    SERVE("--threads", "4", "--fetch-timeout", "1000", "--timeout", "1000", "--send-timeout", "1000");
    site_serve(site, "/a.png", "200 OK\r\nCache-Control: no-store", noisy_png(), SITE_HELD);
    int clients[CLIENTS];
    send_together(clients, "/v1/assets/cms/a.png?depth=16&w=1300");
    site_release(site);
    /* The one that is left unread is any but the one that rendered. */
    int last = -1;
    for (int i = 0; i < CLIENTS; i++) {
        char head[1024] = "";
        recv(clients[i], head, sizeof head - 1, MSG_PEEK | MSG_WAITALL);
        if (last < 0 && strstr(head, "collapsed"))
            last = i;
        else
            hang_up(clients[i]);
    }
    ck_assert_int_ge(last, 0);
    daemon_await_metric(&server, "blendd_connections", 2);
    ck_assert_double_gt(daemon_metric(&server, "blendd_memory_reserved_bytes"), MORE_THAN_SOCKETS_HOLD);
    expect_status(read_response(clients[last], "GET"), 200);
    daemon_await_metric(&server, "blendd_memory_reserved_bytes", 0);
    close(clients[last]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_shared_result_is_in_the_budget_until_its_last_client_has_it);
    tcase_add_test(tests, a_kept_result_never_outlives_its_asset);
    tcase_add_test(tests, a_kept_result_never_outlives_its_template_or_the_absence_of_a_file);
    tcase_add_test(tests, a_kept_result_and_its_tag_follow_the_fonts);
    tcase_add_test(tests, a_kept_result_is_checked_with_its_origin_unless_that_is_fresh);
    tcase_add_test(tests, a_kept_result_follows_accept_and_needs_the_credential);
    tcase_add_loop_test(tests, a_reply_is_no_more_public_or_longer_lived_than_its_origin_allows, 0,
                        COUNT_OF(origins));
    tcase_add_test(tests, a_failure_at_the_origin_is_told_to_the_client_or_the_log);
    tcase_add_test(tests, equal_requests_share_one_fetch_and_one_render_though_the_first_leaves);
}
