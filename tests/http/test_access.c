#include <time.h>

#include "tests/http/scenes.h"

#define GUARDED "/metrics"

START_TEST(without_keys_only_this_machine_is_served)
{
    static const char *const own[] = {
        "Host: LocalHost:9\r\n",          "Host: 127.0.0.2\r\n",
        "Host: localhost \t \r\n",        "Origin: https://app.example \r\n",
        "Host: [::1]:8080\r\n",           "Host: localhost:9\r\nOrigin: http://localhost:9\r\n",
        "Origin: https://app.example\r\n"};
    static const char *const foreign[][2] = {
        {"Host: elsewhere.example\r\n", "elsewhere.example"},
        {"Host: localhost.elsewhere.example\r\n", "Host"},
        {"Host: 127.0.0.1.elsewhere.example\r\n", "Host"},
        {"Host: localhost:9\r\nOrigin: http://localhost:10\r\n", "cors-origins"},
        {"Origin: null\r\n", "cors-origins"},
        {"X-Forwarded-For: 192.0.2.1\r\n", "X-Forwarded-For"},
        {"forwarded: for=192.0.2.1\r\n", "Forwarded"}};
    struct daemon daemon = DAEMON_START("--cors-origins", "https://app.example"),
                  open = DAEMON_START("--allow-anonymous");
    for (int i = 0; i < COUNT_OF(own); i++)
        expect_tiny(post_tiny(&daemon, own[i]));
    for (int i = 0; i < COUNT_OF(foreign); i++) {
        expect_problem(post_tiny(&daemon, foreign[i][0]), 403, foreign[i][1]);
        expect_tiny(post_tiny(&open, foreign[i][0]));
    }
    daemon_stop(&daemon);
    daemon_stop(&open);
}
END_TEST

START_TEST(any_listed_key_opens_and_nothing_else_does)
{
    struct daemon daemon =
        DAEMON_START("--api-key", "new-key, old-key", "--signing-key", "signer", "--allow-anonymous");
    struct response response = post_tiny(&daemon, NULL);
    ck_assert_pstr_eq(response_header(&response, "WWW-Authenticate"), "Bearer");
    expect_problem(response, 401, "Authorization");
    expect_problem(daemon_get(&daemon, GUARDED, NULL), 401, "unauthorized");
    expect_problem(daemon_get(&daemon, "/v1/nowhere", NULL), 401, "unauthorized");
    expect_problem(daemon_get(&daemon, "/%76%31/capabilities", NULL), 401, "unauthorized");
    expect_problem(post_tiny(&daemon, "Authorization: Basic new-key\r\n"), 401, "Bearer");
    expect_problem(post_tiny(&daemon, "Authorization: Bearer new-ke\r\n"), 403, "key");
    expect_problem(post_tiny(&daemon, "Authorization: Bearer new-keys\r\n"), 403, "key");
    expect_problem(post_tiny(&daemon, "Authorization: Bearer signer\r\n"), 403, "key");
    expect_tiny(
        post_tiny(&daemon, "Authorization: Bearer  new-key \r\nHost: images.example\r\nVia: 1.1 proxy\r\n"));
    expect_tiny(post_tiny(&daemon, "authorization: bearer  old-key\r\n"));
    expect_status(daemon_get(&daemon, "/healthz", NULL), 200);
    expect_status(daemon_get(&daemon, "/readyz", NULL), 200);
    expect_status(daemon_get(&daemon, "/openapi.json", NULL), 200);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(a_client_without_a_key_can_hold_no_memory_and_no_place_in_the_queue)
{
    static const char *const starts[][3] = {
        {"GET", "/healthz", ""},
        {"OPTIONS", COMPOSITE, "Origin: https://app.example\r\nAccess-Control-Request-Method: POST\r\n"}};
    static const char bearer[] = "Authorization: Bearer k\r\n";
    struct daemon daemon = DAEMON_START("--api-key", "k", "--cors-origins", "*", "--threads", "1");
    g_autofree char *headers = g_strconcat(starts[_i][2], "Content-Length: 100000\r\n", NULL);
    g_autofree char *half = g_strnfill(50000, ' ');
    int client = daemon_connect(&daemon);
    send_request(client, starts[_i][0], starts[_i][1], headers, half, strlen(half));
    expect_tiny(post_tiny(&daemon, bearer));

    struct response metrics = daemon_get(&daemon, GUARDED, bearer);
    ck_assert_ptr_nonnull(strstr(metrics.body, "\nblendd_memory_body_bytes 0\n"));
    ck_assert_ptr_nonnull(strstr(metrics.body, "\nblendd_queue_length 0\n"));
    response_free(&metrics);
    send_text(client, half);
    expect_status(finish_post(client), _i ? 204 : 200);
    daemon_stop(&daemon);
}
END_TEST

/* Signs one target and sends the signature with another. */
static struct response follow(const struct daemon *daemon, const char *method, const char *key,
                              const char *signed_target, const char *sent_target, const char *tail)
{
    g_autofree char *signature =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), signed_target, -1);
    g_autofree char *link =
        g_strconcat(sent_target, strchr(sent_target, '?') ? "&" : "?", "sig=", signature, tail, NULL);
    return daemon_request(daemon, method, link, NULL, NULL, 0);
}

static struct response follow_expiring(const struct daemon *daemon, long seconds_left)
{
    g_autofree char *target = g_strdup_printf(GUARDED "?expires=%ld", (long)time(NULL) + seconds_left);
    return follow(daemon, "GET", "new", target, target, "");
}

START_TEST(a_signed_link_opens_exactly_what_was_signed)
{
    struct daemon daemon = DAEMON_START("--signing-key", "new,old");
    const char *target = GUARDED "?title=r%C3%B8d+knap&sig=inner";
    expect_status(follow(&daemon, "GET", "new", GUARDED, GUARDED, ""), 200);
    expect_status(follow(&daemon, "HEAD", "old", target, target, ""), 200);
    expect_problem(follow(&daemon, "GET", "other", target, target, ""), 403, "signature");
    expect_problem(follow(&daemon, "GET", "new", GUARDED, "/v1/capabilities", ""), 403, "signature");
    expect_problem(follow(&daemon, "GET", "new", GUARDED "?a=%41", GUARDED "?a=A", ""), 403, "signature");
    expect_problem(follow(&daemon, "GET", "new", GUARDED, GUARDED, "0"), 403, "signature");
    expect_problem(follow(&daemon, "GET", "new", GUARDED, GUARDED, "&a=1"), 403, "signature");
    expect_status(follow(&daemon, "GET", "new", GUARDED "?a=1", GUARDED, "&a=1"), 200);
    expect_status(follow(&daemon, "GET", "new", GUARDED "?h=4&w=4", GUARDED "?h=4", "&w=4"), 200);
    expect_problem(follow(&daemon, "GET", "new", GUARDED "?h=4&expires=1", GUARDED "?h=4", "&expires=1"), 403,
                   "expired");
    expect_problem(follow(&daemon, "POST", "new", COMPOSITE, COMPOSITE, ""), 403, "GET");

    expect_status(follow_expiring(&daemon, 3600), 200);
    expect_problem(follow_expiring(&daemon, -2), 403, "expired");
    expect_problem(follow_expiring(&daemon, 999 * time(NULL)), 403, "milliseconds");
    expect_problem(follow(&daemon, "GET", "new", GUARDED "?expires=0", GUARDED "?expires=0", ""), 403,
                   "expired");
    expect_problem(follow(&daemon, "GET", "new", GUARDED "?expires=soon", GUARDED "?expires=soon", ""), 403,
                   "Unix time");
    daemon_stop(&daemon);
}
END_TEST

static struct response preflight(const struct daemon *daemon, const char *origin)
{
    g_autofree char *headers = g_strdup_printf("Origin: %s\r\nAccess-Control-Request-Method: "
                                               "POST\r\nAccess-Control-Request-Headers: authorization\r\n",
                                               origin);
    return daemon_request(daemon, "OPTIONS", COMPOSITE, headers, NULL, 0);
}

static void expect_cors(struct response response, int status, const char *origin)
{
    ck_assert_pstr_eq(response_header(&response, "Access-Control-Allow-Origin"), origin);
    expect_status(response, status);
}

START_TEST(only_listed_pages_may_read_replies)
{
    struct daemon listed =
        DAEMON_START("--api-key", "k", "--cors-origins", "https://App.example/ http://localhost:3000");
    struct response response = preflight(&listed, "https://app.example");
    ck_assert_pstr_eq(response_header(&response, "Access-Control-Allow-Headers"), "authorization");
    ck_assert_pstr_eq(response_header(&response, "Vary"), "Origin");
    expect_cors(response, 204, "https://app.example");
    expect_cors(preflight(&listed, "https://app.example.org"), 403, NULL);
    expect_cors(post_tiny(&listed, "Origin: http://localhost:3000\r\n"), 401, "http://localhost:3000");
    expect_cors(post_tiny(&listed, "Origin: http://localhost:3000\r\nAuthorization: Bearer k\r\n"), 200,
                "http://localhost:3000");
    expect_cors(post_tiny(&listed, "Origin: http://localhost:3001\r\nAuthorization: Bearer k\r\n"), 200,
                NULL);
    daemon_stop(&listed);

    struct daemon any = DAEMON_START("--cors-origins", "*"), none = DAEMON_START("--allow-anonymous");
    expect_cors(post_tiny(&any, "Origin: https://app.example\r\n"), 200, "*");
    expect_cors(post_tiny(&none, "Origin: https://app.example\r\n"), 200, NULL);
    expect_cors(preflight(&none, "https://app.example"), 403, NULL);
    daemon_stop(&any);
    daemon_stop(&none);
}
END_TEST

#define FETCH(site, mode, destination) \
    "Sec-Fetch-Site: " site "\r\nSec-Fetch-Mode: " mode "\r\nSec-Fetch-Dest: " destination "\r\n"
#define EMBEDDED FETCH("cross-site", "no-cors", "image")

START_TEST(without_keys_other_sites_may_link_but_not_embed)
{
    static const char *const allowed[] = {
        FETCH("same-origin", "no-cors", "image"),
        FETCH("same-site", "no-cors", "image"),
        FETCH("none", "navigate", "document"),
        FETCH("cross-site", "navigate", "document") "Referer: https://site.example/\r\n",
        FETCH("cross-site", "cors", "empty") "Origin: https://app.example\r\n",
        EMBEDDED "Referer: http://localhost:3000/\r\n",
        EMBEDDED "Referer: https://[::1]:3000/a?b=%\r\n",
        EMBEDDED "Referer: http://127.0.0.1/\r\n",
        EMBEDDED "Referer: http://shop.localhost/\r\n",
        EMBEDDED "Referer: https://app.example/page\r\n"};
    static const char *const refused[] = {EMBEDDED,
                                          EMBEDDED "Referer: https://site.example/localhost\r\n",
                                          EMBEDDED "Referer: http://localhost.site.example/\r\n",
                                          EMBEDDED "Referer: http://localhost:1@site.example/\r\n",
                                          EMBEDDED "Referer: http://127.0.0.1.site.example/\r\n",
                                          EMBEDDED "Referer: https://app.example:444/\r\n",
                                          EMBEDDED "Referer: about:blank\r\n",
                                          FETCH("cross-site", "navigate", "iframe"),
                                          FETCH("cross-site", "navigate", "object"),
                                          FETCH("cross-site", "no-cors", "empty")};
    struct daemon daemon = DAEMON_START("--cors-origins", "https://app.example"),
                  open = DAEMON_START("--allow-anonymous");
    for (int i = 0; i < COUNT_OF(allowed); i++)
        expect_status(daemon_get(&daemon, GUARDED, allowed[i]), 200);
    for (int i = 0; i < COUNT_OF(refused); i++) {
        expect_problem(daemon_get(&daemon, GUARDED, refused[i]), 403, "embed");
        expect_problem(daemon_get(&daemon, "/v1/assets/absent.png", refused[i]), 403, "embed");
        expect_status(daemon_get(&open, GUARDED, refused[i]), 200);
    }
    daemon_stop(&daemon);
    daemon_stop(&open);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, without_keys_only_this_machine_is_served);
    tcase_add_test(tests, any_listed_key_opens_and_nothing_else_does);
    tcase_add_loop_test(tests, a_client_without_a_key_can_hold_no_memory_and_no_place_in_the_queue, 0, 2);
    tcase_add_test(tests, a_signed_link_opens_exactly_what_was_signed);
    tcase_add_test(tests, only_listed_pages_may_read_replies);
    tcase_add_test(tests, without_keys_other_sites_may_link_but_not_embed);
}
