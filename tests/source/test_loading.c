/* Fetching URLs and mounted files, and what stands in for them. */
#include <netdb.h>
#include <stdlib.h>

#include "tests/source/loader.h"

START_TEST(urls_are_off_until_an_origin_is_listed)
{
    options.allow_origins = NULL;
    expect_failure(url("/red"), STATUS_FORBIDDEN, "allow-origins");
    ck_assert_int_eq(site_hits(listed), 0);
}
END_TEST

START_TEST(a_url_with_spaces_and_accents_is_sent_encoded)
{
    site_serve(listed, "/a%20b%20%c3%b8.png?c=d", "200 OK", red, SITE_PROMPT);
    site_serve(listed, "/a%20b%20%C3%B8.png?c=d", "200 OK", red, SITE_PROMPT);
    expect_bytes(url("/a b%20ø.png?c=d#e"), red);
}
END_TEST

START_TEST(redirects_are_followed_only_to_listed_origins_and_only_so_far)
{
    redirect("/a/one", "302 Found", "../two");
    redirect("/two", "308 Moved", site_url(listed, "/red"));
    redirect("/away", "302 Found", site_url(unlisted, "/red"));
    redirect("/loop", "302 Found", "/loop");
    expect_bytes(url("/a/one"), red);
    expect_failure(or_blue(url("/away")), STATUS_FORBIDDEN, "redirect");
    expect_failure(url("/loop"), STATUS_FETCH_FAILED, "more than 5");
}
END_TEST

START_TEST(a_proxy_in_the_environment_is_ignored)
{
    setenv("http_proxy", site_url(unlisted, ""), 1);
    setenv("all_proxy", site_url(unlisted, ""), 1);
    unsetenv("no_proxy");
    unsetenv("NO_PROXY");
    expect_bytes(url("/red"), red);
}
END_TEST

START_TEST(a_failure_names_its_place_and_cause_but_not_the_query)
{
    site_serve(listed, "/cut", "200 OK\r\nContent-Length: 9999", red, SITE_PROMPT);
    site_serve(listed, "/empty", "200 OK", NULL, SITE_PROMPT);
    site_serve(listed, "/unasked", "304 Not Modified", NULL, SITE_PROMPT);
    expect_failure(url("/cut"), STATUS_FETCH_FAILED, "/cut could not");
    expect_failure(url("/empty"), STATUS_FETCH_FAILED, "empty");
    expect_failure(url("/unasked"), STATUS_FETCH_FAILED, "304");
    expect_failure(both(url("/stall"), url("/gone?token=secret")), STATUS_FETCH_FAILED, "answered 404");
    ck_assert_str_eq(error.pointer, site_url(listed, "/gone?token=secret"));
    ck_assert_ptr_null(strstr(error.detail, "secret"));
    ck_assert_int_eq(error.upstream_status, 404);
}
END_TEST

START_TEST(a_fallback_stands_in_for_what_cannot_be_had_but_hides_no_refusal)
{
    site_serve(listed, "/page", "200 OK", filler(100), SITE_PROMPT);
    expect_bytes(or_blue(url("/red")), red);
    expect_bytes(
        both(or_blue(url("/gone")), both(or_blue(url("/page")), or_blue(refer(REFERENCE_URL, "", NULL)))),
        blue);
    expect_bytes(
        refer(REFERENCE_ASSET, "absent.png", refer(REFERENCE_URL, site_url(listed, "/gone"), url("/red"))),
        red);

    struct reference *carried = refer(REFERENCE_INLINE, NULL, NULL);
    *carried->source = (struct source){.bytes = (uint8_t *)red->str, .nbytes = red->len};
    expect_bytes(refer(REFERENCE_ASSET, "absent.png", carried), red);

    expect_failure(or_blue(refer(REFERENCE_URL, site_url(unlisted, "/"), NULL)), STATUS_FORBIDDEN,
                   "not listed");
    expect_failure(or_blue(refer(REFERENCE_ASSET, "../a.png", NULL)), STATUS_FORBIDDEN, "outside");
}
END_TEST

START_TEST(urls_are_fetched_side_by_side)
{
    site_serve(listed, "/left", "200 OK", red, SITE_MEETING);
    site_serve(listed, "/right", "200 OK", red, SITE_MEETING);
    expect_bytes(both(url("/left"), url("/right")), red);
}
END_TEST

START_TEST(fetches_take_turns_where_tls_connections_would_not_fit)
{
    options.allow_origins = arena_print(&arena, "%s https://127.0.0.1", options.allow_origins);
    options.max_tls_nbytes = 16 << 20;
    site_serve(listed, "/red?2", "200 OK", red, SITE_PROMPT);
    site_serve(listed, "/red?3", "200 OK", red, SITE_PROMPT);
    expect_bytes(both(url("/red"), both(url("/red?2"), url("/red?3"))), red);
    deadline.at = seconds_now() + 0.1;
    site_serve(listed, "/stall?2", "200 OK", red, SITE_STALLING);
    site_serve(listed, "/stall?3", "200 OK", red, SITE_STALLING);
    int hits = site_hits(listed);
    expect_failure(both(url("/stall"), both(url("/stall?2"), url("/stall?3"))), STATUS_TIMEOUT, "");
    ck_assert_int_le(site_hits(listed), hits + 2);
}
END_TEST

START_TEST(bytes_and_urls_are_counted_over_the_whole_request)
{
    const GString *most = filler(MAX_NBYTES);
    site_serve(listed, "/most", "200 OK", most, SITE_PROMPT);
    site_serve(listed, "/claim", "200 OK\r\nContent-Length: 99999999999", red, SITE_STALLING);
    expect_bytes(url("/most"), most);
    expect_failure(both(url("/most"), url("/red")), STATUS_OVER_LIMIT, "max-body");
    expect_failure(both(url("/most"), refer(REFERENCE_ASSET, "blue.png", NULL)), STATUS_OVER_LIMIT,
                   "max-body");
    expect_failure(or_blue(url("/claim")), STATUS_OVER_LIMIT, "max-body");

    struct reference *allowed = NULL;
    for (int i = 0; i < options.max_fetches; i++)
        allowed = both(url("/red"), allowed);
    expect_failure(both(url("/red"), allowed), STATUS_OVER_LIMIT, "max-fetches");
    expect_bytes(allowed, red);
}
END_TEST

START_TEST(memory_is_shared_between_requests_and_given_back)
{
    options.max_held_nbytes = 100000;
    const GString *large = filler(options.max_held_nbytes);
    site_serve(listed, "/large", "200 OK", large, SITE_PROMPT);
    struct loading *first = load(url("/large"));
    ck_assert_uint_ge(loading_nbytes(first), large->len);
    expect_failure(url("/large"), STATUS_OVERLOADED, "try again");
    loading_free(first);
    expect_bytes(url("/large"), large);
}
END_TEST

START_TEST(a_stalled_fetch_ends_at_the_fetch_timeout)
{
    options.fetch_timeout = 0.03;
    expect_failure(url("/stall"), STATUS_FETCH_FAILED, "fetch-timeout");
    expect_bytes(or_blue(url("/stall")), blue);
}
END_TEST

START_TEST(a_stalled_fetch_ends_with_its_request)
{
    cancels_once_heard = _i;
    deadline.at = cancels_once_heard ? 0 : seconds_now() + 0.03;
    expect_failure(or_blue(url("/stall")), cancels_once_heard ? STATUS_CANCELLED : STATUS_TIMEOUT, "");
}
END_TEST

static struct reference *asset(const char *path)
{
    return refer(REFERENCE_ASSET, path, NULL);
}

START_TEST(a_mount_is_a_folder_that_nothing_leads_out_of)
{
    options.allow_origins = NULL;
    options.mounts =
        arena_print(&arena, "cms = %s, blue.png=%s", site_url(listed, "/media"), site_url(listed, "/x/"));
    site_serve(listed, "/media/a%20b%2B%C3%B8%3F%23%25.png", "200 OK", red, SITE_PROMPT);
    expect_bytes(asset("./cms//a b+ø?#%.png"), red);
    expect_failure(asset("cms/absent.png"), STATUS_NOT_FOUND, "cms/absent.png");
    expect_bytes(refer(REFERENCE_ASSET, "cms/absent.png", asset("cms/a b+ø?#%.png")), red);
    redirect("/media/away", "302 Found", site_url(unlisted, "/red"));
    expect_failure(asset("cms/away"), STATUS_FORBIDDEN, "redirect");

    int hits = site_hits(listed);
    expect_failure(asset("cms/../red"), STATUS_FORBIDDEN, "outside");
    expect_failure(asset("cms/.env"), STATUS_NOT_FOUND, "");
    expect_failure(asset("cms/a\\..\\..\\red"), STATUS_NOT_FOUND, "");
    expect_failure(asset("blue.png"), STATUS_NOT_FOUND, "no file");
    expect_failure(url("/red"), STATUS_FORBIDDEN, "allow-origins");
    ck_assert_int_eq(site_hits(listed), hits);
}
END_TEST

START_TEST(a_wrong_mount_is_refused_without_showing_a_password)
{
    static const char *const settings[] = {"s3://bucket",
                                           "a/b=s3://bucket",
                                           ".a=s3://bucket",
                                           "a=s3://",
                                           "a=s3://key:secret@bucket",
                                           "a=/srv/photos",
                                           "a=s3://one, a=s3://two",
                                           "a=https://user:secret@example.com",
                                           "a=https://example.com/?key=secret"};
    for (int i = 0; i < COUNT_OF(settings); i++) {
        options.mounts = settings[i];
        ck_assert_msg(!sources_create(&options, &error), "%s", settings[i]);
        ck_assert_msg(g_str_has_prefix(error.detail, "mounts: ") && !strstr(error.detail, "secret"), "%s",
                      error.detail);
    }
}
END_TEST

static sem_t look_up_may_end;

/* Stands in for the C library's, for libcurl: a name server that does not answer. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): its own names are reserved
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **found)
{
    (void)name, (void)service, (void)hints, (void)found;
    sem_wait(&look_up_may_end);
    return EAI_AGAIN;
}

START_TEST(a_stuck_name_look_up_holds_up_neither_its_request_nor_other_fetches)
{
    sem_init(&look_up_may_end, 0, 0);
    options.allow_origins = arena_print(&arena, "%s http://stuck.invalid", options.allow_origins);
    deadline.at = seconds_now() + 0.05;
    expect_failure(refer(REFERENCE_URL, "http://stuck.invalid/a.png", NULL), STATUS_TIMEOUT, "");
    usleep(30000); /* Past the tick at which the fetcher gives the flight up. */
    deadline.at = 0;
    expect_bytes(url("/red"), red);
    sem_post(&look_up_may_end);
    sem_post(&look_up_may_end);
    expect_failure(refer(REFERENCE_URL, "http://stuck.invalid/a.png", NULL), STATUS_FETCH_FAILED, "resolve");
}
END_TEST

START_TEST(the_digest_follows_content_wherever_it_comes_from)
{
    site_serve(listed, "/blue", "200 OK", blue, SITE_PROMPT);
    struct reference *references[] = {refer(REFERENCE_ASSET, "blue.png", NULL), url("/blue"), url("/red")};
    uint8_t digests[3][DIGEST_NBYTES];
    for (int i = 0; i < 3; i++) {
        struct loading *loading = load(references[i]);
        loading_digest(loading, digests[i]);
        loading_free(loading);
    }
    ck_assert_mem_eq(digests[0], digests[1], DIGEST_NBYTES);
    ck_assert_mem_ne(digests[0], digests[2], DIGEST_NBYTES);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, urls_are_off_until_an_origin_is_listed);
    tcase_add_test(tests, a_url_with_spaces_and_accents_is_sent_encoded);
    tcase_add_test(tests, redirects_are_followed_only_to_listed_origins_and_only_so_far);
    tcase_add_test(tests, a_proxy_in_the_environment_is_ignored);
    tcase_add_test(tests, a_failure_names_its_place_and_cause_but_not_the_query);
    tcase_add_test(tests, a_fallback_stands_in_for_what_cannot_be_had_but_hides_no_refusal);
    tcase_add_test(tests, urls_are_fetched_side_by_side);
    tcase_add_test(tests, fetches_take_turns_where_tls_connections_would_not_fit);
    tcase_add_test(tests, bytes_and_urls_are_counted_over_the_whole_request);
    tcase_add_test(tests, memory_is_shared_between_requests_and_given_back);
    tcase_add_test(tests, a_stalled_fetch_ends_at_the_fetch_timeout);
    tcase_add_loop_test(tests, a_stalled_fetch_ends_with_its_request, 0, 2);
    tcase_add_test(tests, a_mount_is_a_folder_that_nothing_leads_out_of);
    tcase_add_test(tests, a_wrong_mount_is_refused_without_showing_a_password);
    tcase_add_test(tests, a_stuck_name_look_up_holds_up_neither_its_request_nor_other_fetches);
    tcase_add_test(tests, the_digest_follows_content_wherever_it_comes_from);
}
