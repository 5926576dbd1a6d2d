#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "server/wire/signature.h"
#include "tests/support/daemon.h"
#include "tests/support/scratch.h"
#include "tests/support/site.h"
#include "tests/support/suite.h"

#define SERVE(...) \
    (server = DAEMON_START("--assets", scratch_path("assets"), "--templates", scratch_path("templates"), \
                           __VA_ARGS__))
#define CARD(colour) \
    "{\"variables\": {\"name\": null, \"colour\": \"" colour "\"}, \"layers\": [" \
    "{\"image\": {\"asset\": \"ui/{{name}}.png\"}}, {\"fill\": \"{{colour}}\"}]}"

static struct daemon server;

static void set_up(void)
{
    scratch_create();
    scratch_write_png("assets/ui/rød knap.png", SOLID_RED);
    scratch_write_png("assets/ui/b.png", SOLID_BLUE);
    scratch_write_png("outside.png", SOLID_BLUE);
    scratch_write_text("templates/card.json", CARD("transparent"));
}

static void tear_down(void)
{
    daemon_stop(&server);
    scratch_remove();
}

static void expect_colour(struct response response, uint32_t rgba)
{
    ck_assert_uint_eq(first_pixel_of_png(response.body, response.nbytes), rgba);
    expect_status(response, 200);
}

/* To be freed with g_free. */
static char *header_of(const char *target, const char *headers, const char *name)
{
    struct response response = daemon_get(&server, target, headers);
    char *value = g_strdup(response_header(&response, name));
    expect_status(response, 200);
    ck_assert_msg(value, "no %s", name);
    return value;
}

static struct response get_unless(const char *target, const char *tag, const char *headers)
{
    g_autofree char *all = g_strdup_printf("If-None-Match: \"other\", W/%s\r\n%s", tag, headers);
    return daemon_get(&server, target, all);
}

static void expect_json(struct response response, const char *text)
{
    json_auto_t *wanted = json_loads(text, 0, NULL);
    ck_assert_msg(json_equal(response.json, wanted), "%s", response.body);
    expect_status(response, 200);
}

START_TEST(the_tag_follows_every_file_and_the_query)
{
    SERVE("--cache", _i ? "0" : "16M");
    const char *target = "/v1/templates/card?name=b";
    g_autofree char *tag = header_of(target, NULL, "ETag");
    scratch_write_png("assets/ui/b.png", SOLID_BLUE);
    struct response unchanged = get_unless(target, tag, "");
    ck_assert_pstr_eq(response_header(&unchanged, "ETag"), tag);
    ck_assert_pstr_eq(response_header(&unchanged, "Cache-Control"), "public, max-age=3600");
    expect_status(unchanged, 304);
    g_autofree char *two_lines = g_strdup_printf("If-None-Match: %s\r\n", tag);
    expect_status(get_unless(target, "\"another\"", two_lines), 304);

    expect_colour(get_unless("/v1/templates/card?name=b&colour=lime", tag, ""), 0x00ff00ff);
    scratch_write_png("assets/ui/b.png", SOLID_RED);
    expect_colour(get_unless(target, tag, ""), SOLID_RED);
    scratch_write_png("assets/ui/b.png", SOLID_BLUE);
    scratch_write_text("templates/card.json", CARD("white"));
    expect_colour(get_unless(target, tag, ""), 0xffffffff);
}
END_TEST

START_TEST(the_tag_follows_the_route_and_the_negotiated_format)
{
    SERVE(NULL);
    const char *target = "/v1/assets/ui/b.png?format=auto", *accept = "Accept: image/webp\r\n";
    g_autofree char *tag = header_of(target, accept, "ETag");
    struct response unchanged = get_unless(target, tag, accept);
    ck_assert_ptr_nonnull(strstr(response_header(&unchanged, "Vary"), "Accept"));
    expect_status(unchanged, 304);
    expect_status(get_unless(target, tag, "Accept: image/png\r\n"), 200);
    expect_status(get_unless("/v1/preview/ui/b.png?format=auto", tag, accept), 200);
}
END_TEST

START_TEST(a_304_needs_no_rendering)
{
    SERVE(NULL);
    g_autofree char *tag = header_of("/v1/assets/ui/b.png", NULL, "ETag");
    daemon_stop(&server);
    SERVE("--max-side", "4");
    expect_status(get_unless("/v1/assets/ui/b.png", tag, ""), 304);
    expect_problem(daemon_get(&server, "/v1/assets/ui/b.png", "If-None-Match: *\r\n"), 413, "max-side");
}
END_TEST

START_TEST(caching_is_private_for_a_bearer_and_ends_before_a_link_does)
{
    SERVE("--api-key", "the-api-key", "--signing-key", "the-signing-key", "--max-age", "5000");
    g_autofree char *bearer =
        header_of("/v1/assets/ui/b.png", "Authorization: Bearer the-api-key\r\n", "Cache-Control");
    ck_assert_str_eq(bearer, "private, max-age=5000");

    g_autofree char *target = g_strdup_printf("/v1/assets/ui/b.png?expires=%lld", time(NULL) + 1000LL);
    char signature[SIGNATURE_LENGTH + 1];
    ck_assert(signature_make("the-signing-key", target, strlen(target), signature));
    g_autofree char *link = g_strconcat(target, "&sig=", signature, NULL);
    g_autofree char *caching = header_of(link, NULL, "Cache-Control");
    ck_assert(g_str_has_prefix(caching, "public, max-age="));
    long seconds = strtol(strchr(caching, '=') + 1, NULL, 10);
    ck_assert(seconds > 500 && seconds < 1000);
}
END_TEST

START_TEST(a_missing_file_names_its_item)
{
    SERVE(NULL);
    const char *scene = "{\"variables\": {\"photos\": [\"ui/b.png\", \"absent.png\"]}, "
                        "\"layers\": [{\"each\": \"photos\", \"image\": {\"asset\": \"{{item}}\"}}]}";
    expect_problem(daemon_post(&server, "/v1/composite", scene), 404, "photos[1]");
}
END_TEST

START_TEST(a_template_takes_a_body_only_by_post_which_is_not_cached)
{
    SERVE(NULL);
    const char *values = "{\"colour\": \"white\"}", *target = "/v1/templates/card?name=r%C3%B8d+knap";
    struct response posted = daemon_post(&server, target, values);
    ck_assert_ptr_null(response_header(&posted, "ETag"));
    expect_colour(posted, 0xffffffff);
    expect_colour(daemon_request(&server, "GET", target, NULL, values, strlen(values)), SOLID_RED);
}
END_TEST

START_TEST(a_posted_template_is_drawn_with_its_defaults)
{
    SERVE(NULL);
    const char *filled = "{\"variables\": {\"names\": [\"b\"]}, \"layers\": ["
                         "{\"each\": \"names\", \"image\": {\"asset\": \"ui/{{item}}.png\"}}]}";
    expect_colour(daemon_post(&server, "/v1/composite", filled), SOLID_BLUE);
    expect_problem(daemon_post(&server, "/v1/composite", CARD("red")), 422, "/variables/name");
}
END_TEST

START_TEST(only_a_link_keeps_the_name_expires_for_itself)
{
    SERVE(NULL);
    scratch_write_text("templates/coupon.json", "{\"variables\": {\"expires\": \"red\"}, \"layers\": ["
                                                "{\"fill\": \"{{expires}}\", \"width\": 1, \"height\": 1}]}");
    expect_colour(daemon_get(&server, "/v1/templates/coupon?expires=white", NULL), 0xffffffff);
    expect_colour(daemon_get(&server, "/v1/assets/ui/b.png?expires=1&sig=0", NULL), SOLID_BLUE);
    expect_problem(daemon_get(&server, "/v1/assets/ui/b.png?expires=1", NULL), 422, "expires");
}
END_TEST

START_TEST(a_template_may_use_no_file_or_leave_an_address_empty_for_its_fallback)
{
    SERVE(NULL);
    scratch_write_text("templates/plain.json",
                       "{\"layers\": [{\"fill\": \"red\", \"width\": 1, \"height\": 1}]}");
    scratch_write_text("templates/optional.json",
                       "{\"variables\": {\"face\": \"\"}, \"layers\": [{\"image\": "
                       "{\"url\": \"{{face}}\", \"fallback\": {\"asset\": \"ui/b.png\"}}}]}");
    g_autofree char *tag = header_of("/v1/templates/plain", NULL, "ETag");
    expect_status(get_unless("/v1/templates/plain", tag, ""), 304);
    expect_colour(daemon_get(&server, "/v1/templates/optional", NULL), SOLID_BLUE);
}
END_TEST

START_TEST(no_route_reaches_outside_its_folder)
{
    SERVE(NULL);
    static const char *const routes[] = {"assets/", "preview/", "inspect/", "templates/", "assets?folder="};
    for (int i = 0; i < COUNT_OF(routes); i++) {
        g_autofree char *outside = g_strconcat("/v1/", routes[i], "%2e%2e%2Foutside.png", NULL);
        g_autofree char *absent = g_strconcat("/v1/", routes[i], "absent%ff", NULL);
        expect_problem(daemon_get(&server, outside, NULL), 403, "outside");
        expect_problem(daemon_get(&server, absent, NULL), 404, "absent");
    }
}
END_TEST

START_TEST(a_missing_asset_gets_a_hint_unless_a_link_asks_for_it)
{
    SERVE("--api-key", "the-api-key", "--signing-key", "the-signing-key");
    const char *target = "/v1/assets/ui/B.png";
    expect_problem(daemon_get(&server, target, "Authorization: Bearer the-api-key\r\n"), 404,
                   "mean \\\"ui/b.png");
    char signature[SIGNATURE_LENGTH + 1];
    ck_assert(signature_make("the-signing-key", target, strlen(target), signature));
    g_autofree char *link = g_strconcat(target, "?sig=", signature, NULL);
    expect_problem(daemon_get(&server, link, NULL), 404, "assets folder.");
}
END_TEST

START_TEST(without_folders_the_routes_name_the_setting)
{
    server = DAEMON_START(NULL);
    expect_problem(daemon_get(&server, "/v1/assets", NULL), 404, "assets setting");
    expect_problem(daemon_get(&server, "/v1/templates/card", NULL), 404, "templates setting");
}
END_TEST

START_TEST(the_listing_comes_in_pages)
{
    SERVE(NULL);
    scratch_write_text("assets/z.txt", "12345");
    expect_json(daemon_get(&server, "/v1/assets?limit=1", NULL),
                "{\"entries\": [{\"path\": \"ui\", \"type\": \"folder\"}], \"next\": \"ui\"}");
    struct response last = daemon_get(&server, "/v1/assets?limit=1&after=ui", NULL);
    ck_assert_int_eq(json_object_del(json_array_get(json_object_get(last.json, "entries"), 0), "version"), 0);
    expect_json(last,
                "{\"entries\": [{\"path\": \"z.txt\", \"type\": \"file\", \"bytes\": 5}], \"next\": null}");
    expect_json(daemon_get(&server, "/v1/assets?only=images", NULL),
                "{\"entries\": [{\"path\": \"ui\", \"type\": \"folder\"}], \"next\": null}");
    expect_json(daemon_get(&server, "/v1/assets?folder=ui&after=ui/s", NULL),
                "{\"entries\": [], \"next\": null}");
    expect_problem(daemon_get(&server, "/v1/assets?limit=0", NULL), 422, "1 to 1000");
    expect_problem(daemon_get(&server, "/v1/assets?page=2", NULL), 422, "folder, after and limit");
}
END_TEST

static char *version_found(const char *search)
{
    g_autofree char *target = g_strconcat("/v1/assets?search=", search, NULL);
    struct response response = daemon_get(&server, target, NULL);
    json_t *entries = json_object_get(response.json, "entries");
    ck_assert_msg(json_array_size(entries) == 1, "%s", response.body);
    char *version = g_strdup(json_string_value(json_object_get(json_array_get(entries, 0), "version")));
    expect_status(response, 200);
    return version;
}

START_TEST(a_found_file_has_a_version_that_follows_it)
{
    SERVE(NULL);
    g_autofree char *first = version_found("R%C3%98D+K"), *again = version_found("knap");
    scratch_await_settled("assets/ui/rød knap.png");
    scratch_write_png("assets/ui/rød knap.png", SOLID_BLUE);
    g_autofree char *changed = version_found("knap");
    ck_assert_str_eq(first, again);
    ck_assert_str_ne(first, changed);
    expect_problem(daemon_get(&server, "/v1/assets?search=%ff", NULL), 422, "UTF-8");
}
END_TEST

static const struct {
    const char *query, *scene;
} links[] = {
    {"w=4&h=4&v=7", "{}], 'output': {'width': 4, 'height': 4}"},
    {"w=50%25&flip=horizontal", "{'flip': 'horizontal'}], 'output': {'width': '50%'}"},
    {"w=90&blur=2&radius=9", "{'width': 90, 'blur': 2, 'radius': 9}]"},
    {"crop.x=9&crop.width=50&Height=20&matte=red",
     "{'crop': {'x': 9, 'width': 50}, 'height': 20}], 'output': {'matte': 'red'}"},
    {"crop=%7B%22x%22:9%7D&alpha=ignore&fit=", "{'crop': {'x': 9}}], 'output': {'alpha': 'ignore'}"},
    {"mask.image.asset=avatar.png&mask.channel=luminance",
     "{'mask': {'image': {'asset': 'avatar.png'}, 'channel': 'luminance'}}]"},
};

START_TEST(a_link_draws_what_the_same_keys_do_in_a_scene)
{
    server = DAEMON_START("--assets", "config/assets");
    const char *rest = links[_i].scene + 1;
    g_autofree char *target = g_strconcat("/v1/assets/logo.png?", links[_i].query, NULL);
    g_autofree char *scene =
        g_strdup_printf("{'layers': [{'image': {'asset': 'logo.png'}%s%s}", *rest == '}' ? "" : ",", rest);
    struct response linked = daemon_get(&server, target, NULL);
    struct response posted = daemon_post(&server, "/v1/composite", g_strdelimit(scene, "'", '"'));
    ck_assert_msg(linked.nbytes == posted.nbytes && memcmp(linked.body, posted.body, linked.nbytes) == 0,
                  "%s", linked.body);
    expect_status(linked, 200);
    expect_status(posted, 200);
}
END_TEST

START_TEST(a_link_keeps_its_sources_format_and_names_a_wrong_key)
{
    server = DAEMON_START("--assets", "config/assets");
    static const char *const types[][2] = {{"landscape.jpg?w=9", "image/jpeg"},
                                           {"landscape.jpg?w=9&q=50&format=", "image/jpeg"},
                                           {"landscape.jpg?w=9&format=png", "image/png"},
                                           {"landscape.jpg?w=9&depth=16", "image/png"},
                                           {"landscape.jpg?w=9&lossless=true", "image/png"},
                                           {"landscape.jpg?w=9&colors=16", "image/png"},
                                           {"logo.png?q=50", "image/png"}};
    for (int i = 0; i < COUNT_OF(types); i++) {
        g_autofree char *target = g_strconcat("/v1/assets/", types[i][0], NULL);
        g_autofree char *type = header_of(target, NULL, "Content-Type");
        ck_assert_str_eq(type, types[i][1]);
    }
    expect_problem(daemon_get(&server, "/v1/assets/logo.png?blurr=1", NULL), 422, "mean \\\"blur");
    expect_problem(daemon_get(&server, "/v1/assets/logo.png?qualty=1", NULL), 422, "mean \\\"quality");
    expect_problem(daemon_get(&server, "/v1/assets/logo.png?w=1&width=2", NULL), 422, "twice");
    expect_problem(daemon_get(&server, "/v1/assets/logo.png?text=a", NULL), 422, "not a key");
    expect_problem(daemon_get(&server, "/v1/assets/logo.png?image.asset=avatar.png", NULL), 422, "not a key");
}
END_TEST

START_TEST(an_asset_and_a_body_are_inspected_alike)
{
    SERVE("--max-pixels", "1000");
    static const char report[] =
        "{\"format\": \"png\", \"width\": 8, \"height\": 4, \"depth\": 8, \"frames\": 1, \"duration\": 0.0, "
        "\"loop\": 0, \"alpha\": \"straight\", "
        "\"blend\": \"alpha\", \"pixels\": {\"opaque\": 0, \"translucent\": 32, \"clear\": 0, "
        "\"brighter_than_alpha\": 32, \"coloured_clear\": 0}}";
    const GString *faint = solid_png(0xffffff40);
    scratch_write("assets/faint.png", faint->str, faint->len);
    expect_json(daemon_get(&server, "/v1/inspect/faint.png", NULL), report);
    expect_json(daemon_request(&server, "POST", "/v1/inspect", NULL, faint->str, faint->len), report);

    expect_problem(daemon_request(&server, "POST", "/v1/inspect", NULL, faint->str, faint->len - 25), 422,
                   "PNG");
    expect_problem(
        daemon_request(&server, "POST", "/v1/inspect", "Content-Type: application/json\r\n", "{\"a\": 1}", 8),
        415, "the image file itself");
    g_autofree char *logo = NULL;
    size_t nbytes;
    ck_assert(g_file_get_contents("config/assets/logo.png", &logo, &nbytes, NULL));
    expect_problem(daemon_request(&server, "POST", "/v1/inspect", NULL, logo, nbytes), 413, "max-pixels");
}
END_TEST

START_TEST(a_fetch_holds_no_worker_and_ends_when_its_client_leaves)
{
    struct site *site = site_start();
    site_serve(site, "/stall", "200 OK", NULL, SITE_STALLING);
    site_serve(site, "/red", "200 OK", solid_png(SOLID_RED), SITE_PROMPT);
    SERVE("--threads", "1", "--allow-origins", site_url(site, ""), "--timeout", "1000", "--fetch-timeout",
          "1000");
    g_autofree char *template =
        g_strdup_printf("{\"variables\": {\"page\": null}, \"layers\": [{\"image\": {\"url\": \"%s\"}}]}",
                        site_url(site, "/{{page}}"));
    scratch_write_text("templates/remote.json", template);

    int clients[3];
    for (int i = 0; i < COUNT_OF(clients); i++)
        send_request(clients[i] = daemon_connect(&server), "GET", "/v1/templates/remote?page=stall", NULL,
                     NULL, 0);
    while (site_hits(site) < 1)
        usleep(1000);
    expect_colour(daemon_get(&server, "/v1/templates/remote?page=red", NULL), SOLID_RED);
    expect_problem(daemon_get(&server, "/v1/templates/remote?page=gone", NULL), 502, "/layers/0/image");

    for (int i = 0; i < COUNT_OF(clients); i++) {
        setsockopt(clients[i], SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
        close(clients[i]);
    }
    site_stop(site); /* Returns only once the daemon has hung up. */
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, the_tag_follows_every_file_and_the_query, 0, 2);
    tcase_add_test(tests, the_tag_follows_the_route_and_the_negotiated_format);
    tcase_add_test(tests, a_304_needs_no_rendering);
    tcase_add_test(tests, a_missing_file_names_its_item);
    tcase_add_test(tests, caching_is_private_for_a_bearer_and_ends_before_a_link_does);
    tcase_add_test(tests, a_template_takes_a_body_only_by_post_which_is_not_cached);
    tcase_add_test(tests, a_posted_template_is_drawn_with_its_defaults);
    tcase_add_test(tests, only_a_link_keeps_the_name_expires_for_itself);
    tcase_add_test(tests, a_template_may_use_no_file_or_leave_an_address_empty_for_its_fallback);
    tcase_add_test(tests, no_route_reaches_outside_its_folder);
    tcase_add_test(tests, a_missing_asset_gets_a_hint_unless_a_link_asks_for_it);
    tcase_add_test(tests, without_folders_the_routes_name_the_setting);
    tcase_add_test(tests, the_listing_comes_in_pages);
    tcase_add_test(tests, a_found_file_has_a_version_that_follows_it);
    tcase_add_loop_test(tests, a_link_draws_what_the_same_keys_do_in_a_scene, 0, COUNT_OF(links));
    tcase_add_test(tests, a_link_keeps_its_sources_format_and_names_a_wrong_key);
    tcase_add_test(tests, an_asset_and_a_body_are_inspected_alike);
    tcase_add_test(tests, a_fetch_holds_no_worker_and_ends_when_its_client_leaves);
}
