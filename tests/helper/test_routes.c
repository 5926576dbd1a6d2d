/* The confined formats through the real daemon and the real helper. */
#include <signal.h>

#include "tests/support/daemon.h"
#include "tests/support/processes.h"
#include "tests/support/scratch.h"
#include "tests/support/shell.h"
#include "tests/support/suite.h"

#define QUARTERS "\"$PROJECT\"/tests/helper/files/quarters/"

static void expect_type(struct response response, const char *media_type)
{
    ck_assert_pstr_eq(response_header(&response, "Content-Type"), media_type);
    expect_status(response, 200);
}

START_TEST(an_asset_needs_the_helper_only_once)
{
    g_free(shell_run("cp " QUARTERS "phone.heic ."));
    scratch_await_settled("phone.heic");
    struct daemon server = DAEMON_START("--assets", scratch_path(""));
    expect_status(daemon_get(&server, "/v1/assets/phone.heic", NULL), 200);
    pid_t zygote = child_of(server.pid);
    kill(zygote, SIGKILL);
    await_death(zygote);
    expect_status(daemon_get(&server, "/v1/assets/phone.heic?width=90", NULL), 200);
    ck_assert_int_eq(child_of(server.pid), zygote);
    daemon_stop(&server);
}
END_TEST

START_TEST(links_and_inspection_take_the_confined_formats)
{
    struct daemon server =
        DAEMON_START("--assets", "tests/helper/files/quarters", "--auto-formats", "avif,webp");
    expect_type(daemon_get(&server, "/v1/assets/opaque.heic", NULL), "image/jpeg");
    expect_type(daemon_get(&server, "/v1/assets/units.svg?w=500", NULL), "image/png");
    expect_type(daemon_get(&server, "/v1/assets/runs.tga?format=auto", "Accept: image/avif,image/webp\r\n"),
                "image/avif");
    expect_problem(daemon_post(&server, "/v1/composite", "{\"layers\": [{\"image\": {\"svg\": \"<p/>\"}}]}"),
                   422, "root is an");
    static const char *const verdicts[][2] = {{"rows.exr", "premultiplied"},
                                              {"float.tif", "straight"},
                                              {"opaque.hdr", "opaque"},
                                              {"no-size.svg", "straight"}};
    for (int i = 0; i < COUNT_OF(verdicts); i++) {
        g_autofree char *target = g_strconcat("/v1/inspect/", verdicts[i][0], NULL);
        struct response response = daemon_get(&server, target, NULL);
        ck_assert_str_eq(response_text(&response, "alpha"), verdicts[i][1]);
        response_free(&response);
    }
    daemon_stop(&server);
}
END_TEST

START_TEST(one_small_file_reserves_one_helper_however_many_threads_there_are)
{
    struct daemon server =
        DAEMON_START("--assets", "tests/helper/files/quarters", "--threads", "16", "--memory", "256M");
    expect_type(daemon_get(&server, "/v1/assets/turned.avif", NULL), "image/avif");
    expect_type(daemon_get(&server, "/v1/assets/lossy.jxl", NULL), "image/png");
    daemon_stop(&server);
}
END_TEST

START_TEST(without_its_helper_blendd_says_what_is_missing)
{
    shell_expect("mkdir alone; cp \"$(command -v blendd)\" alone\n"
                 "echo '{\"layers\": [{\"image\": {\"svg\": \"<svg/>\"}}]}' >scene.json\n"
                 "blendd render scene.json -o out.avif; grep -q ftypavif out.avif\n"
                 "! alone/blendd render scene.json -o out.png",
                 "SVG needs blendd-helper");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_create, scratch_remove);
    tcase_add_test(tests, an_asset_needs_the_helper_only_once);
    tcase_add_test(tests, links_and_inspection_take_the_confined_formats);
    tcase_add_test(tests, one_small_file_reserves_one_helper_however_many_threads_there_are);
    tcase_add_test(tests, without_its_helper_blendd_says_what_is_missing);
}
