/* When a fetched file is kept, and when it is asked for again. */
#include "server/source/ending.h"
#include "tests/source/loader.h"
#include "tests/support/image_files.h"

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

static const enum image_format web_formats[] = {FORMAT_PNG, FORMAT_JPEG, FORMAT_GIF, FORMAT_WEBP};

START_TEST(a_fallback_covers_a_file_that_is_cut_off_by_an_origin_which_sends_no_length)
{
    struct picture picture = image_shaded(40, 30, 0);
    g_autoptr(GString) file =
        image_encode(&picture, (struct file_options){web_formats[_i], .quality = 80, .depth = 8});
    image_free(&picture);
    size_t whole = file->len;
    /* The last bytes of a PNG are a checksum that says nothing. */
    for (size_t nbytes = 12; nbytes < whole - 4; nbytes++) {
        g_autofree uint8_t *part = g_memdup2(file->str, nbytes);
        ck_assert_msg(file_is_cut_off(part, nbytes), "%zu of %zu bytes", nbytes, whole);
    }

    site_serve(listed, "/whole", "200 OK", file, SITE_UNFRAMED);
    expect_bytes(or_blue(url("/whole")), file);
    site_serve(listed, "/padded", "200 OK", g_string_append(file, "and more"), SITE_UNFRAMED);
    expect_bytes(or_blue(url("/padded")), file);
    site_serve(listed, "/cut", "200 OK", g_string_truncate(file, whole - 20), SITE_UNFRAMED);
    expect_bytes(or_blue(url("/cut")), blue);
}
END_TEST

START_TEST(an_avif_is_cut_off_where_a_box_runs_past_its_end)
{
    static const uint8_t file[] = "\0\0\0\14ftypavif\0\0\0\1mdat\0\0\0\0\0\0\0\26pixels";
    for (size_t nbytes = 20; nbytes <= sizeof file; nbytes++)
        ck_assert_int_eq(file_is_cut_off(file, nbytes), nbytes < sizeof file - 1);
    static const uint8_t with_alpha[] = "\0\0\0\14ftypavif\0\0\0\11mdat1\0\0\0\12mdat12a phone's trailer";
    ck_assert(file_is_cut_off(with_alpha, 30));
    ck_assert(!file_is_cut_off(with_alpha, sizeof with_alpha));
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

static const struct {
    const char *redirect, *answer;
    bool stands_in;
} histories[] = {
    {NULL, "403 Forbidden", false},   {NULL, "404 Not Found", false},
    {NULL, "451 Unavailable", false}, {NULL, "429 Too Many Requests", true},
    {"302 Found", "503 Down", true},  {"302 Found\r\nCache-Control: no-cache", "503 Down", false},
};

START_TEST(an_outage_brings_back_no_file_that_was_refused_or_whose_redirect_forbids_it)
{
    const char *path = histories[_i].redirect ? "/moved" : "/file";
    if (histories[_i].redirect)
        redirect(path, histories[_i].redirect, "/file");
    site_serve(listed, "/file", "200 OK\r\nCache-Control: max-age=0, stale-if-error=9999", red, SITE_PROMPT);
    expect_bytes(url(path), red);
    site_serve(listed, path, histories[_i].answer, NULL, SITE_PROMPT);
    loading_free(load(url(path)));
    site_serve(listed, path, "503 Down", NULL, SITE_PROMPT);
    expect_bytes(or_blue(url(path)), histories[_i].stands_in ? red : blue);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_url_is_kept_only_as_every_hop_allows, 0, COUNT_OF(cachings));
    tcase_add_test(tests, a_stale_copy_is_confirmed_or_replaced);
    tcase_add_test(tests, a_bare_304_renews_the_whole_lifetime);
    tcase_add_test(tests, a_body_that_may_have_been_cut_off_is_not_kept);
    tcase_add_loop_test(tests, a_fallback_covers_a_file_that_is_cut_off_by_an_origin_which_sends_no_length, 0,
                        COUNT_OF(web_formats));
    tcase_add_test(tests, an_avif_is_cut_off_where_a_box_runs_past_its_end);
    tcase_add_loop_test(tests, an_old_copy_covers_an_outage_only_where_stale_if_error_allows, 0,
                        COUNT_OF(outages));
    tcase_add_loop_test(tests, an_outage_brings_back_no_file_that_was_refused_or_whose_redirect_forbids_it, 0,
                        COUNT_OF(histories));
}
