#include <stdlib.h>
#include <time.h>

#include "tests/support/daemon.h"
#include "tests/support/scratch.h"
#include "tests/support/shell.h"
#include "tests/support/site.h"
#include "tests/support/suite.h"

static void set_up(void)
{
    scratch_create();
    scratch_write_png("art/a.png", SOLID_RED);
    scratch_write_png("a.png", SOLID_BLUE);
    scratch_write_text("art/scene.json", "{\"layers\": [{\"image\": {\"asset\": \"./a.png\"}}]}");
    scratch_write_text("wrong.json", "{\"layers\": [{\"fill\": \"red\", \"blend\": \"multipy\"}]}");
}

static void expect_picture(const char *script, uint32_t rgba)
{
    shell_expect(script, "");
    g_autofree char *bytes = NULL;
    size_t nbytes;
    ck_assert(g_file_get_contents(scratch_path("out.png"), &bytes, &nbytes, NULL));
    ck_assert_uint_eq(first_pixel_of_png(bytes, nbytes), rgba);
}

START_TEST(assets_are_relative_to_the_scene_unless_a_folder_is_named)
{
    expect_picture("blendd render art/scene.json -o out.png", SOLID_RED);
    expect_picture("blendd render --assets . art/scene.json --output=out.png", SOLID_BLUE);
    expect_picture("cd art; blendd render scene.json > ../out.png", SOLID_RED);
    expect_picture("cat art/scene.json | blendd render - -o - | cat > out.png", SOLID_BLUE);
}
END_TEST

START_TEST(a_scene_may_fetch_from_a_listed_origin)
{
    struct site *site = site_start();
    site_serve(site, "/a.png", "200 OK", solid_png(SOLID_RED), SITE_PROMPT);
    setenv("SITE", site_url(site, ""), 1);
    expect_picture("printf '{\"layers\": [{\"image\": {\"url\": \"%s/a.png\"}}]}' $SITE |"
                   "blendd render - -o out.png --allow-origins $SITE",
                   SOLID_RED);
    site_stop(site);
}
END_TEST

START_TEST(the_extension_gives_the_format_unless_the_scene_does)
{
    scratch_write_text(
        "png.json", "{\"layers\": [{\"image\": {\"asset\": \"a.png\"}}], \"output\": {\"format\": \"png\"}}");
    scratch_write_text(
        "exact.json",
        "{\"layers\": [{\"image\": {\"asset\": \"a.png\"}}], \"output\": {\"lossless\": true}}");
    shell_expect("blendd render art/scene.json -o out.JPG; od -An -tx1 -N2 out.JPG", "ff d8");
    shell_expect("blendd render exact.json -o out.webp; head -c16 out.webp | tail -c8", "WEBPVP8L");
    shell_expect("blendd render png.json -o out.jpeg; head -c4 out.jpeg", "PNG");
    shell_expect("blendd render art/scene.json -o out; head -c4 out", "PNG");
    shell_expect("blendd render art/scene.json -o out.gif; head -c6 out.gif", "GIF89a");
    shell_expect("blendd render art/scene.json -o out.pcx || test ! -e out.pcx",
                 ".pcx file cannot be written");
}
END_TEST

START_TEST(quality_goes_with_an_extension_and_an_unwritten_format_is_refused)
{
    scratch_write_text("q.json",
                       "{\"layers\": [{\"image\": {\"asset\": \"a.png\"}}], \"output\": {\"quality\": 9}}");
    shell_expect("blendd render q.json -o out.jfif; od -An -tx1 -N2 out.jfif", "ff d8");
    shell_expect("blendd render q.json -o out.webp; head -c16 out.webp | tail -c8", "WEBPVP8");
    shell_expect("blendd render art/scene.json -o out.TGA || test ! -e out.TGA",
                 ".TGA file cannot be written");
    shell_expect("blendd render art/scene.json -o out.tmp; head -c4 out.tmp", "PNG");
}
END_TEST

START_TEST(a_template_takes_values_from_a_file_and_from_flags)
{
    scratch_write_text("t.json", "{\"variables\": {\"files\": [\"a.png\"]}, \"layers\": [{\"each\": "
                                 "\"files\", \"image\": {\"asset\": \"{{item}}\"}}]}");
    scratch_write_text("v.json", "{\"files\": [\"art/a.png\"]}");
    expect_picture("blendd render t.json -o out.png", SOLID_BLUE);
    expect_picture("blendd render t.json --values - -o out.png < v.json", SOLID_RED);
    expect_picture("blendd render t.json --values v.json --var files=art/a.png --var=files=a.png -o out.png",
                   SOLID_BLUE);
    shell_expect("blendd render t.json --var files -o out.png || true", "NAME=VALUE");
    shell_expect("blendd render t.json --var file=a -o out.png || true", "did you mean \"files\"");
}
END_TEST

START_TEST(a_wrong_scene_gets_the_servers_error_and_leaves_the_output_alone)
{
    struct daemon daemon = DAEMON_START(NULL);
    g_autofree char *scene = shell_run("cat wrong.json");
    struct response problem = daemon_post(&daemon, "/v1/composite", scene);
    ck_assert_int_eq(problem.status, 422);

    scratch_write_text("out.png", "old");
    struct run run = BLENDD_RUN("render", scratch_path("wrong.json"), "-o", scratch_path("out.png"));
    ck_assert_int_eq(run.status, 1);
    ck_assert_ptr_nonnull(strstr(run.errors, response_text(&problem, "detail")));
    ck_assert_ptr_nonnull(strstr(run.errors, "/layers/0/blend"));
    shell_expect("cat out.png", "old");
    run_free(&run);
    response_free(&problem);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(every_other_failure_is_named_and_has_an_exit_status)
{
    static const char *const failures[][2] = {
        {"render absent.json -o out.png", "Cannot read absent.json"},
        {"render art -o out.png", "Cannot read art"},
        {"render art/scene.json -o absent/out.png", "Cannot write absent/out.png"},
        {"render art/scene.json -o art", "Cannot write art"},
        {"render art/scene.json > /dev/full", "No space left"},
        {"render art/scene.json -o out.png --max-body 10", "max-body"},
        {"sign /v1/assets", "signing-key"},
        {"sign --signing-key a-long-enough-key v1/assets", "must be a path"},
        {"sign --signing-key a-long-enough-key '/v1/assets?sig=0'", "signed already"},
        {"sign --signing-key a-long-enough-key '/v1/assets?expires=1' --expires-in 1h", "expires already"},
        {"sign --signing-key a-long-enough-key /v1/assets --expires-in soon", "not a time"},
    };
    for (int i = 0; i < COUNT_OF(failures); i++) {
        g_autofree char *script =
            g_strdup_printf("if blendd %s; then exit 1; fi; test ! -e out.png", failures[i][0]);
        shell_expect(script, failures[i][1]);
    }
}
END_TEST

START_TEST(a_write_that_fails_halfway_leaves_the_old_file_and_no_other)
{
    shell_expect("mkdir new; echo old > new/out.png; trap '' XFSZ; ulimit -f 1;"
                 "blendd render - -o new/out.png --assets \"$PROJECT/config/assets\" <<END ||"
                 " echo $(ls -A new) $(cat new/out.png)\n"
                 "{\"layers\": [{\"image\": {\"asset\": \"logo.png\"}}]}\nEND",
                 "File too large.\nout.png old\n");
}
END_TEST

START_TEST(permissions_follow_the_umask_or_the_file_that_is_replaced)
{
    shell_expect("umask 027; blendd render art/scene.json -o out.png; stat -c %a out.png", "640");
    shell_expect("chmod 664 out.png; umask 077; blendd render art/scene.json -o out.png; stat -c %a out.png",
                 "664");
}
END_TEST

START_TEST(links_pipes_and_descriptors_are_written_through)
{
    expect_picture("ln -s ../out.png art/link; blendd render art/scene.json -o art/link; test -L art/link",
                   SOLID_RED);
    expect_picture(
        "mkfifo pipe; cat pipe > out.png & blendd render - -o pipe < art/scene.json; wait; test -p pipe",
        SOLID_BLUE);
    shell_expect("{ printf one; blendd render art/scene.json -o /dev/stdout; } > both; head -c7 both",
                 "one\x89PNG");
    shell_expect("printf two > both; blendd render art/scene.json -o /dev/fd/5 5>> both; head -c7 both",
                 "two\x89PNG");
}
END_TEST

START_TEST(a_link_is_encoded_and_then_signed_with_the_first_key)
{
    static const char target[] = "/v1/templates/c?a=r%C3%B8d%20%23f00%27%2F";
    g_autofree char *signature =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)"the-newer-key", 13, target, -1);
    g_autofree char *wanted = g_strdup_printf("https://[::1]:8%s&sig=%s\n", target, signature);
    struct run run = BLENDD_RUN("sign", "--signing-key", "the-newer-key,the-older-key",
                                "https://[::1]:8/v1/templates/c?a=rød #f00'%2F");
    ck_assert_str_eq(run.output, wanted);
    run_free(&run);

    time_t before = time(NULL);
    run = BLENDD_RUN("sign", "--signing-key", "the-newer-key", "/a", "--expires-in", "2h");
    ck_assert(g_str_has_prefix(run.output, "/a?expires="));
    time_t signed_at = strtol(strchr(run.output, '=') + 1, NULL, 10) - 7200;
    ck_assert(signed_at >= before && signed_at <= time(NULL));
    run_free(&run);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, scratch_remove);
    tcase_add_test(tests, assets_are_relative_to_the_scene_unless_a_folder_is_named);
    tcase_add_test(tests, a_scene_may_fetch_from_a_listed_origin);
    tcase_add_test(tests, the_extension_gives_the_format_unless_the_scene_does);
    tcase_add_test(tests, quality_goes_with_an_extension_and_an_unwritten_format_is_refused);
    tcase_add_test(tests, a_template_takes_values_from_a_file_and_from_flags);
    tcase_add_test(tests, a_wrong_scene_gets_the_servers_error_and_leaves_the_output_alone);
    tcase_add_test(tests, every_other_failure_is_named_and_has_an_exit_status);
    tcase_add_test(tests, a_write_that_fails_halfway_leaves_the_old_file_and_no_other);
    tcase_add_test(tests, permissions_follow_the_umask_or_the_file_that_is_replaced);
    tcase_add_test(tests, links_pipes_and_descriptors_are_written_through);
    tcase_add_test(tests, a_link_is_encoded_and_then_signed_with_the_first_key);
}
