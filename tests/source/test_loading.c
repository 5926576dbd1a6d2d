#include <netdb.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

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
    *reference = (struct reference){kind, address, ARENA_NEW(&arena, struct source, 1), .fallback = fallback};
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

enum { GZIP_WINDOW = MAX_WBITS + 16 };

static GString *deflated(const GString *plain, int window)
{
    GString *packed = g_string_set_size(solid_png(0), plain->len + 100);
    z_stream stream = {.next_in = (Bytef *)plain->str,
                       .avail_in = (uInt)plain->len,
                       .next_out = (Bytef *)packed->str,
                       .avail_out = (uInt)packed->len};
    ck_assert_int_eq(deflateInit2(&stream, 1, Z_DEFLATED, window, 8, Z_DEFAULT_STRATEGY), Z_OK);
    ck_assert_int_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return g_string_truncate(packed, stream.total_out);
}

static GString *zstd_frames(const GString *plain)
{
    GString *packed = g_string_set_size(solid_png(0), 2 * plain->len);
    size_t half = plain->len / 2, first = ZSTD_compress(packed->str, packed->len, plain->str, half, 1);
    return g_string_truncate(packed, first + ZSTD_compress(packed->str + first, packed->len - first,
                                                           plain->str + half, plain->len - half, 1));
}

/* Uncompressed meta-blocks of up to 64 KiB, and an empty last one (RFC 7932). The first follows one more bit.
 */
static GString *brotli_stored(const GString *plain)
{
    GString *packed = g_string_truncate(solid_png(0), 0);
    for (size_t at = 0, length; (length = MIN(plain->len - at, 1U << 16)); at += length) {
        uint32_t header = GUINT32_TO_LE((uint32_t)((length - 1) << 3 | 1 << 19) << (at == 0));
        g_string_append_len(g_string_append_len(packed, (const char *)&header, 3), plain->str + at,
                            (gssize)length);
    }
    return g_string_append_c(packed, 3);
}

static GString *encoded_as(int index, const GString *plain, const char **name)
{
    static const char *const names[] = {"GZIP, aws-chunked", "deflate", "deflate", "br", "zstd", "br,gzip"};
    static const int windows[] = {GZIP_WINDOW, MAX_WBITS, -MAX_WBITS};
    *name = names[index];
    if (index < COUNT_OF(windows))
        return deflated(plain, windows[index]);
    return strcmp(*name, "zstd") == 0 ? zstd_frames(plain)
           : strcmp(*name, "br") == 0 ? brotli_stored(plain)
                                      : deflated(brotli_stored(plain), GZIP_WINDOW);
}

static void serve_encoded(const char *encoding, const GString *body)
{
    site_serve(listed, "/file", arena_print(&arena, "200 OK\r\nContent-Encoding: %s", encoding), body,
               SITE_PROMPT);
}

START_TEST(a_content_encoding_that_is_no_compression_is_ignored)
{
    const GString *plain = filler(200000);
    static const char *const encodings[] = {"UTF-8", "aws-chunked", "identity", ""};
    for (int i = 0; i < COUNT_OF(encodings); i++) {
        serve_encoded(encodings[i], plain);
        expect_bytes(url("/file"), plain);
    }
    serve_encoded("gzip", plain);
    expect_failure(url("/file"), STATUS_FETCH_FAILED, "not compressed");
}
END_TEST

START_TEST(a_compressed_file_is_read_if_it_is_whole_and_within_the_limit)
{
    const char *name;
    const GString *plain = filler(4 << 16);
    GString *packed = encoded_as(_i, plain, &name);
    serve_encoded(name, packed);
    expect_bytes(url("/file"), plain);
    serve_encoded(name, g_string_truncate(packed, packed->len - 2));
    expect_failure(url("/file"), STATUS_FETCH_FAILED, "cut off");
    serve_encoded(name, encoded_as(_i, filler(MAX_NBYTES + 1), &name));
    expect_failure(url("/file"), STATUS_OVER_LIMIT, "max-body");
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
    tcase_add_loop_test(tests, a_url_is_kept_only_as_every_hop_allows, 0, COUNT_OF(cachings));
    tcase_add_test(tests, a_stale_copy_is_confirmed_or_replaced);
    tcase_add_test(tests, a_bare_304_renews_the_whole_lifetime);
    tcase_add_test(tests, a_body_that_may_have_been_cut_off_is_not_kept);
    tcase_add_test(tests, a_content_encoding_that_is_no_compression_is_ignored);
    tcase_add_loop_test(tests, a_compressed_file_is_read_if_it_is_whole_and_within_the_limit, 0, 6);
    tcase_add_loop_test(tests, an_old_copy_covers_an_outage_only_where_stale_if_error_allows, 0,
                        COUNT_OF(outages));
    tcase_add_test(tests, a_mount_is_a_folder_that_nothing_leads_out_of);
    tcase_add_test(tests, a_wrong_mount_is_refused_without_showing_a_password);
    tcase_add_test(tests, a_stuck_name_look_up_holds_up_neither_its_request_nor_other_fetches);
    tcase_add_test(tests, the_digest_follows_content_wherever_it_comes_from);
}
