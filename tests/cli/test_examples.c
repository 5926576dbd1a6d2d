/* The shipped templates, the manual's commands and its clients, against the real daemon. */
#include <stdlib.h>

#include "core/codec/decode.h"
#include "tests/support/daemon.h"
#include "tests/support/scratch.h"
#include "tests/support/shell.h"
#include "tests/support/suite.h"

#define EXAMPLE_FOLDERS "--assets", "config/assets", "--templates", "config/templates"
#define SIGNING_KEY "an-example-signing-key"

static void expect_image(const char *name, enum image_format format, int width, int height)
{
    g_autofree char *bytes = NULL;
    size_t nbytes;
    struct image_header header;
    struct error error;
    ck_assert_msg(g_file_get_contents(scratch_path(name), &bytes, &nbytes, NULL) &&
                      image_read_header((uint8_t *)bytes, nbytes, &header, &error),
                  "%s is no image", name);
    ck_assert_msg(header.format == format && header.width == width && header.height == height,
                  "%s is a %s of %d by %d", name, format_name(header.format), header.width, header.height);
}

/* Runs a page's `sh` blocks but for `make`, aimed at this daemon, and returns what they printed. */
static char *run_page(const char *page, const struct daemon *daemon)
{
    g_autofree char *script =
        g_strdup_printf("cp -R \"$PROJECT/config\" config\n"
                        "sed -n '/^```sh/,/^```/{/^```/d; /^make /d; s/127.0.0.1:8080/127.0.0.1:%d/g; p}' "
                        "\"$PROJECT/docs/%s\" > page.sh\n"
                        ". ./page.sh",
                        daemon->port, page);
    return shell_run(script);
}

START_TEST(the_examples_about_assets_work)
{
    struct daemon daemon = DAEMON_START(EXAMPLE_FOLDERS);
    g_autofree char *printed = run_page("assets.md", &daemon);
    expect_image("thumbnail.webp", FORMAT_WEBP, 320, 320);

    ck_assert(strstr(printed, "\"particles\"") && strstr(printed, "\"premultiplied\""));
    expect_status(daemon_get(&daemon, "/v1/templates/watermark", NULL), 200);
    expect_status(daemon_get(&daemon, "/v1/templates/watermark.json", NULL), 200);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(the_examples_about_templates_work)
{
    struct daemon daemon = DAEMON_START(EXAMPLE_FOLDERS);
    g_free(run_page("templates.md", &daemon));
    expect_image("card.jpg", FORMAT_JPEG, 1200, 630);
    expect_image("posted.jpg", FORMAT_JPEG, 1200, 630);
    expect_image("marked.jpg", FORMAT_JPEG, 1200, 630);
    expect_image("chart.png", FORMAT_PNG, 320, 120);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(the_examples_of_the_readme_work)
{
    struct daemon daemon = DAEMON_START(EXAMPLE_FOLDERS);
    g_free(run_page("../README.md", &daemon));
    expect_image("hello.png", FORMAT_PNG, 640, 360);
    expect_image("marked.webp", FORMAT_WEBP, 800, 500);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(the_examples_of_the_command_line_work)
{
    struct daemon daemon = DAEMON_START(EXAMPLE_FOLDERS, "--signing-key", SIGNING_KEY);
    g_free(run_page("cli.md", &daemon));
    expect_image("poster.jpg", FORMAT_JPEG, 800, 500);
    expect_image("poster.png", FORMAT_PNG, 800, 500);
    expect_image("signed.jpg", FORMAT_JPEG, 1200, 630);
    daemon_stop(&daemon);
}
END_TEST

START_TEST(the_examples_of_the_api_work)
{
    struct daemon daemon = DAEMON_START(NULL), signing = DAEMON_START("--signing-key", SIGNING_KEY);
    setenv("SIGNING_KEY", SIGNING_KEY, 1);
    g_autofree char *script = g_strdup_printf("sed -n '/^```sh/,/^```/{/^```/d; s/8080$target/%d$target/; "
                                              "s/:8080/:%d/; p}' \"$PROJECT/docs/api.md\" > page.sh\n"
                                              ". ./page.sh",
                                              signing.port, daemon.port);
    shell_expect(script, "\"threads\"");
    expect_image("square.png", FORMAT_PNG, 64, 64);
    expect_image("small.webp", FORMAT_WEBP, 32, 32);
    daemon_stop(&daemon);
    daemon_stop(&signing);
}
END_TEST

static const char *const clients[] = {"client.sh", "client.py", "client.mjs"};

START_TEST(a_client_posts_a_scene_signs_a_link_and_shows_a_problem)
{
    struct daemon daemon =
        DAEMON_START(EXAMPLE_FOLDERS, "--signing-key", SIGNING_KEY, "--api-key", "an-example-api-key");
    g_autofree char *script = g_strdup_printf(
        "export API_KEY=an-example-api-key SIGNING_KEY=" SIGNING_KEY " NODE_NO_WARNINGS=1\n"
        "client() { \"$PROJECT/docs/clients/%s\" http://127.0.0.1:%d \"$@\"; }\n"
        "curl -fsS \"$(client \"$PROJECT/config/assets/avatar.png\" marked.png)\" -o card.jpg\n"
        "printf '\\211PNG\\r\\n\\032\\n' > cut.png\n"
        "client cut.png never.png || test ! -e never.png",
        clients[_i], daemon.port);
    shell_expect(script, "PNG");
    expect_image("marked.png", FORMAT_PNG, 400, 400);
    expect_image("card.jpg", FORMAT_JPEG, 1200, 630);
    daemon_stop(&daemon);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_create, scratch_remove);
    tcase_add_test(tests, the_examples_of_the_readme_work);
    tcase_add_test(tests, the_examples_about_assets_work);
    tcase_add_test(tests, the_examples_about_templates_work);
    tcase_add_test(tests, the_examples_of_the_command_line_work);
    tcase_add_test(tests, the_examples_of_the_api_work);
    tcase_add_loop_test(tests, a_client_posts_a_scene_signs_a_link_and_shows_a_problem, 0, COUNT_OF(clients));
}
