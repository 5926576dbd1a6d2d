#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/runtime/arena.h"
#include "server/source/sources.h"
#include "tests/support/scratch.h"
#include "tests/support/site.h"
#include "tests/support/suite.h"

enum { MAX_NBYTES = 300000 };

static struct site *listed, *unlisted;
static struct source_options options;
static struct sources *sources;
static struct deadline deadline;
static struct arena arena;
static struct error error;
static const GString *red, *blue;
static bool cancels_once_heard;

static void set_up(void)
{
    scratch_create();
    scratch_write_png("blue.png", SOLID_BLUE);
    red = solid_png(SOLID_RED);
    blue = solid_png(SOLID_BLUE);
    listed = site_start();
    unlisted = site_start();
    site_serve(listed, "/red", "200 OK", red, SITE_PROMPT);
    site_serve(listed, "/stall", "200 OK", red, SITE_STALLING);
    options = (struct source_options){.assets = scratch_path(""),
                                      .allow_origins = site_url(listed, ""),
                                      .max_nbytes = MAX_NBYTES,
                                      .max_fetches = 4,
                                      .fetch_timeout = 1000,
                                      .cache = cache_create(8 << 20)};
}

static void tear_down(void)
{
    sources_free(sources);
    cache_free(options.cache);
    arena_free(&arena);
    ck_assert_int_eq(site_hits(unlisted), 0);
    site_stop(listed);
    site_stop(unlisted);
    scratch_remove();
}

static struct reference *refer(enum reference_kind kind, const char *address, struct reference *fallback)
{
    struct reference *reference = ARENA_NEW(&arena, struct reference, 1);
    *reference = (struct reference){kind, address, ARENA_NEW(&arena, struct source, 1), fallback, NULL};
    reference->source->pointer = address;
    return reference;
}

static struct reference *url(const char *path)
{
    return refer(REFERENCE_URL, site_url(listed, path), NULL);
}

static struct reference *or_blue(struct reference *reference)
{
    reference->fallback = refer(REFERENCE_ASSET, "blue.png", NULL);
    return reference;
}

static struct reference *both(struct reference *first, struct reference *rest)
{
    first->next = rest;
    return first;
}

static void wake(void *semaphore)
{
    sem_post(semaphore);
}

/* NULL on failure. */
static struct loading *load(const struct reference *references)
{
    if (!sources)
        sources = sources_create(&options, &error);
    struct loading *loading = loading_create(sources, references, &deadline, &error);
    sem_t fetched;
    sem_init(&fetched, 0, 0);
    enum loading_state state;
    while ((state = loading_advance(loading, &error)) == LOADING_NEEDS_FETCH) {
        loading_fetch(loading, wake, &fetched);
        while (cancels_once_heard && !site_heard(listed, "GET"))
            usleep(1000);
        deadline.cancelled = cancels_once_heard;
        sem_wait(&fetched);
    }
    if (state == LOADING_FAILED)
        g_clear_pointer(&loading, loading_free);
    return loading;
}

static void expect_bytes(const struct reference *references, const GString *wanted)
{
    struct loading *loading = load(references);
    ck_assert_msg(loading, "%s", error.detail);
    for (; references; references = references->next) {
        ck_assert_uint_eq(references->source->nbytes, wanted->len);
        ck_assert(memcmp(references->source->bytes, wanted->str, wanted->len) == 0);
    }
    loading_free(loading);
}

static void expect_failure(const struct reference *references, enum status status, const char *words)
{
    ck_assert_ptr_null(load(references));
    ck_assert_msg(error.status == status && strstr(error.detail, words), "%d: %s", error.status,
                  error.detail);
}

static void redirect(const char *path, const char *status, const char *location)
{
    site_serve(listed, path, arena_print(&arena, "%s\r\nLocation: %s", status, location), blue, SITE_PROMPT);
}

static GString *filler(size_t nbytes)
{
    GString *text = g_string_set_size(solid_png(0), nbytes);
    for (size_t i = 0; i < nbytes; i++)
        text->str[i] = (char)(i % 251);
    return text;
}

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
    expect_bytes(both(url("/red"), both(url("/red"), both(url("/red"), url("/red")))), red);
    deadline.at = seconds_now() + 0.1;
    expect_failure(both(url("/stall"), both(url("/stall"), url("/stall"))), STATUS_TIMEOUT, "");
    ck_assert_int_le(site_hits(listed), 4 + 2);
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
    tcase_add_loop_test(tests, a_url_is_kept_only_as_every_hop_allows, 0, COUNT_OF(cachings));
    tcase_add_test(tests, a_stale_copy_is_confirmed_or_replaced);
    tcase_add_test(tests, the_digest_follows_content_wherever_it_comes_from);
}
