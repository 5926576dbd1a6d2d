/* Makes each allocation along a request fail in turn. Under AddressSanitizer the daemon's exit shows any
 * leak. */
#include <limits.h>

#include "tests/http/failing_allocator.h"
#include "tests/http/scenes.h"
#include "tests/support/scratch.h"
#include "tests/support/site.h"

/* In a body, PHOTO stands for a PNG in base64 and SITE for the test's web server. */
static const struct trial {
    const char *method, *target, *headers, *body;
} trials[] = {
    {"POST", COMPOSITE, .body = TINY},
    {"POST", COMPOSITE,
     .body = "{'images': {'a': 'PHOTO'}, 'layers': [{'image': {'ref': 'a'}, 'width': 500},"
             "{'image': {'ref': 'a'}, 'width': 40, 'rotate': 20, 'blend': 'multiply', 'shadow': {'blur': 2}},"
             "{'layers': [{'fill': {'radial': true, 'stops': ['red', 'blue']}, 'mask': {'image': 'PHOTO'}}], "
             "'blur': 3,"
             "'width': 50, 'height': 50, 'radius': 9}]}"},
    {"POST", COMPOSITE,
     .body = "{'canvas': {'width': 90, 'height': 60, 'blending': 'linear'}, 'layers': ["
             "{'text': 'Hello there', 'width': 80, 'size': 14, 'stroke': {'width': 1, 'color': 'red'}},"
             "{'image': {'asset': 'a.jpeg'}, 'width': 9, 'tile': true, 'opacity': 0.5}, {'image': {'asset': "
             "'a.webp'}}],"
             "'output': {'format': 'jpeg', 'width': 40, 'bloom': {'threshold': 0.5, 'blur': 2}}}"},
    {"POST", COMPOSITE,
     .body = "{'layers': [{'image': {'url': 'SITE/a.png'}}, {'image': {'asset': 'gone.png', 'fallback': "
             "'PHOTO'}}],"
             "'output': {'format': 'webp'}}"},
    {"POST", "/v1/templates/card", "Content-Type: multipart/form-data; boundary=b\r\n",
     "--b\r\nContent-Disposition: form-data; name=colour\r\n\r\nteal\r\n--b--\r\n"},
    {"GET", .target = "/v1/assets/a.png?width=5&effort=small"},
    {"GET", .target = "/v1/assets"},
    {"GET", .target = "/v1/inspect/a.png"},
    {"GET", .target = "/v1/capabilities"},
    {"GET", .target = "/openapi.json"},
};

static struct allocator_controls *controls;
static struct site *site;

static void write_asset(const struct daemon *daemon, const char *format)
{
    g_autofree char *target = g_strdup_printf("/v1/assets/a.png?format=%s", format);
    g_autofree char *name = g_strdup_printf("assets/a.%s", format);
    struct response response = daemon_get(daemon, target, NULL);
    scratch_write(name, response.body, response.nbytes);
    expect_status(response, 200);
}

static struct daemon start(const char *cache)
{
    scratch_write("controls", &(struct allocator_controls){0}, sizeof(struct allocator_controls));
    scratch_write_png("assets/a.png", SOLID_RED);
    scratch_write_text("templates/card.json",
                       "{\"variables\": {\"colour\": null}, \"layers\": [{\"image\": {\"asset\": \"a.png\"}},"
                       "{\"fill\": \"{{colour}}\", \"width\": 2}]}");
    g_autofree char *program =
        g_strconcat(getenv("BLENDD") ? getenv("BLENDD") : "build/blendd", "-failing", NULL);
    setenv("BLENDD", program, 1);
    setenv(ALLOCATOR_VARIABLE, scratch_path("controls"), 1);
    controls = map_allocator_controls();
    site = site_start();
    site_serve(site, "/a.png", "200 OK", solid_png(SOLID_BLUE), SITE_PROMPT);

    struct daemon daemon =
        DAEMON_START("--threads", "2", "--cache", cache, "--assets", scratch_path("assets"), "--templates",
                     scratch_path("templates"), "--allow-origins", site_url(site, ""), PATIENT);
    write_asset(&daemon, "jpeg");
    write_asset(&daemon, "webp");
    return daemon;
}

static char *body_of(const struct trial *trial)
{
    g_autofree uint8_t *noise = noise_pixels(24, 1);
    g_autofree char *photo = base64_png(noise, 24, 24);
    GString *body = g_string_new(trial->body);
    g_string_replace(body, "SITE", site_url(site, ""), 0);
    g_string_replace(body, "PHOTO", photo, 0);
    return g_strdelimit(g_string_free(body, false), "'", '"');
}

/* Sets *failed if the request got as far as allocation number `first`. */
static struct response attempt(int client, const struct trial *trial, const char *body, long first, long last,
                               bool *failed)
{
    controls->count = 0;
    controls->first_failing = first;
    controls->last_failing = last;
    send_request(client, trial->method, trial->target, trial->headers, body, strlen(body));
    struct response response = read_response(client, trial->method);
    controls->last_failing = 0;
    *failed = controls->count >= first;
    return response;
}

static void expect_same_or_no_memory(struct response response, const struct response *right, long number)
{
    bool same = response.status == 200 && response.nbytes == right->nbytes &&
                memcmp(response.body, right->body, right->nbytes) == 0;
    ck_assert_msg(same || strcmp(response_text(&response, "code"), "out-of-memory") == 0,
                  "allocation %ld: %d %.300s", number, response.status, response.json ? response.body : "");
    response_free(&response);
}

/* Each trial runs twice. With a cache one allocation fails; without, so do all after it. */
START_TEST(a_failed_allocation_gives_the_right_reply_or_a_clean_error_and_leaks_nothing)
{
    const struct trial *trial = &trials[_i / 2];
    bool caching = _i % 2, failed;
    struct daemon daemon = start(caching ? "16M" : "0");
    g_autofree char *body = body_of(trial);
    int client = daemon_connect(&daemon);
    struct response right = attempt(client, trial, body, LONG_MAX, 0, &failed);
    ck_assert_msg(right.status == 200, "%s", right.body);
    await_rest(&daemon);
    long buffers = controls->buffers, number = 0;

    /* A long list of fonts is the same few allocations over and over, so the steps widen. */
    do {
        number += 1 + number / 128;
        expect_same_or_no_memory(attempt(client, trial, body, number, caching ? number : LONG_MAX, &failed),
                                 &right, number);
    } while (failed);
    ck_assert_int_gt(number, 2);

    close(client);
    await_rest(&daemon);
    /* The last probe's own buffer is released just after its reply. */
    for (int wait = 0; !caching && controls->buffers > buffers && wait < 5000; wait++)
        usleep(2000);
    ck_assert(caching || controls->buffers <= buffers);
    daemon_stop(&daemon);
    site_stop(site);
    response_free(&right);
}
END_TEST

START_TEST(a_connection_that_cannot_be_kept_is_closed)
{
    struct daemon daemon = start("0");
    controls->last_failing = LONG_MAX;
    expect_status(finish_post(daemon_connect(&daemon)), 0);
    controls->last_failing = 0;
    expect_tiny(post_tiny(&daemon, NULL));
    daemon_stop(&daemon);
    site_stop(site);
}
END_TEST

START_TEST(requests_that_outrun_their_estimates_are_preempted_and_still_come_out_right)
{
    static const char target[] = "/v1/assets/a.png?width=50";
    struct daemon daemon = start("0");
    int clients[10];
    controls->buffer_microseconds = 200000;
    for (int i = 0; i < COUNT_OF(clients); i++) {
        g_autofree char *own = g_strdup_printf("%s&height=%d", target, i + 1);
        send_request(clients[i] = daemon_connect(&daemon), "GET", own, NULL, NULL, 0);
    }
    while (daemon_metric(&daemon, "blendd_preemptions_total") == 0)
        usleep(2000);
    controls->buffer_microseconds = 0;
    for (int i = 0; i < COUNT_OF(clients); i++) {
        struct response response = finish_post(clients[i]);
        ck_assert_uint_eq(first_pixel_of_png(response.body, response.nbytes), SOLID_RED);
        expect_status(response, 200);
    }
    await_rest(&daemon);
    daemon_stop(&daemon);
    site_stop(site);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_create, scratch_remove);
    tcase_add_loop_test(tests, a_failed_allocation_gives_the_right_reply_or_a_clean_error_and_leaks_nothing,
                        0, 2 * COUNT_OF(trials));
    tcase_add_test(tests, a_connection_that_cannot_be_kept_is_closed);
    tcase_add_test(tests, requests_that_outrun_their_estimates_are_preempted_and_still_come_out_right);
}
