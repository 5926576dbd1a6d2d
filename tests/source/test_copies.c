/* When a fetched file is kept, and when it is asked for again. */
#include "tests/source/loader.h"

static const struct {
    const char *head, *redirect;
    bool kept;
} cachings[] = {
    {"200 OK\r\nCache-Control: public\r\nCache-Control: max-age=9999", NULL, true},
    {"200 OK\r\nCache-Control: max-age=9999\r\nCache-Control: no-store", NULL, false},
    {"200 OK", NULL, false},
    {"200 OK\r\nCache-Control: max-age=9999", "301 Moved", true},
    {"200 OK\r\nCache-Control: max-age=9999", "302 Found", false},
    {"200 OK\r\nCache-Control: max-age=9999", "302 Found\r\nCache-Control: max-age=9999", true},
};

START_TEST(a_url_is_kept_only_as_every_hop_allows)
{
    const char *path = cachings[_i].redirect ? "/moved" : "/file";
    if (cachings[_i].redirect)
        redirect(path, cachings[_i].redirect, "/file");
    site_serve(listed, "/file", cachings[_i].head, red, SITE_PROMPT);
    expect_bytes(url(path), red);
    site_serve(listed, "/file", cachings[_i].head, blue, SITE_PROMPT);
    expect_bytes(url(path), cachings[_i].kept ? red : blue);
}
END_TEST

START_TEST(a_stale_copy_is_confirmed_or_replaced)
{
    site_serve(listed, "/file", "200 OK\r\nETag: \"1\"", red, SITE_PROMPT);
    expect_bytes(url("/file"), red);
    site_serve(listed, "/file", "304 Not Modified", NULL, SITE_PROMPT);
    expect_bytes(url("/file"), red);
    ck_assert(site_heard(listed, "If-None-Match: \"1\""));
    site_serve(listed, "/file", "200 OK\r\nETag: \"2\"", blue, SITE_PROMPT);
    expect_bytes(url("/file"), blue);
    site_serve(listed, "/file", "304 Not Modified\r\nCache-Control: max-age=9999", NULL, SITE_PROMPT);
    expect_bytes(url("/file"), blue);
    ck_assert(site_heard(listed, "If-None-Match: \"2\""));
    expect_bytes(url("/file"), blue);
    ck_assert_int_eq(site_hits(listed), 4);
}
END_TEST

START_TEST(a_bare_304_renews_the_whole_lifetime)
{
    site_serve(listed, "/file", "200 OK\r\nETag: \"1\"\r\nCache-Control: max-age=9999\r\nAge: 9999", red,
               SITE_PROMPT);
    expect_bytes(url("/file"), red);
    site_serve(listed, "/file", "304 Not Modified", NULL, SITE_PROMPT);
    expect_bytes(url("/file"), red);
    expect_bytes(url("/file"), red);
    ck_assert_int_eq(site_hits(listed), 2);
}
END_TEST

START_TEST(a_body_that_may_have_been_cut_off_is_not_kept)
{
    site_serve(listed, "/file", "200 OK\r\nCache-Control: max-age=9999\r\nETag: \"1\"", red, SITE_UNFRAMED);
    expect_bytes(url("/file"), red);
    site_serve(listed, "/file", "200 OK", blue, SITE_PROMPT);
    expect_bytes(url("/file"), blue);
    ck_assert(!site_heard(listed, "If-None-Match"));
}
END_TEST

static const struct {
    const char *cache_control, *failure;
    bool stands_in;
} outages[] = {
    {"max-age=0, stale-if-error=9999", "503 Down", true},
    {"max-age=0, stale-if-error=9999", "404 Not Found", false},
    {"max-age=0, stale-if-error=9999", "403 Forbidden", false},
    {"max-age=0, stale-if-error=9999, must-revalidate", "503 Down", false},
    {"max-age=0, stale-if-error=5\r\nAge: 6", "503 Down", false},
    {"max-age=0", "503 Down", false},
};

START_TEST(an_old_copy_covers_an_outage_only_where_stale_if_error_allows)
{
    const char *head =
        arena_print(&arena, "200 OK\r\nETag: \"1\"\r\nCache-Control: %s", outages[_i].cache_control);
    site_serve(listed, "/file", head, red, SITE_PROMPT);
    expect_bytes(url("/file"), red);
    site_serve(listed, "/file", outages[_i].failure, NULL, SITE_PROMPT);
    struct loading *loading = load(url("/file"));
    ck_assert_int_eq(loading != NULL, outages[_i].stands_in);
    if (loading)
        ck_assert_pstr_eq(loading_reuse(loading).fallback_reason, "stale");
    loading_free(loading);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_url_is_kept_only_as_every_hop_allows, 0, COUNT_OF(cachings));
    tcase_add_test(tests, a_stale_copy_is_confirmed_or_replaced);
    tcase_add_test(tests, a_bare_304_renews_the_whole_lifetime);
    tcase_add_test(tests, a_body_that_may_have_been_cut_off_is_not_kept);
    tcase_add_loop_test(tests, an_old_copy_covers_an_outage_only_where_stale_if_error_allows, 0,
                        COUNT_OF(outages));
}
