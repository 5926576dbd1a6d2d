/* Formats through the real daemon, with its default settings. */
#include "tests/support/daemon.h"
#include "tests/support/image_files.h"
#include "tests/support/suite.h"

static struct response post_output(const struct daemon *server, const char *output, const char *headers)
{
    g_autofree char *scene = g_strdup_printf(
        "{\"layers\": [{\"fill\": \"red\", \"width\": 9, \"height\": 9}], \"output\": {%s}}", output);
    return daemon_request(server, "POST", "/v1/composite", headers, scene, strlen(scene));
}

static void expect_type(struct response response, const char *media_type)
{
    ck_assert_pstr_eq(response_header(&response, "Content-Type"), media_type);
    expect_status(response, 200);
}

START_TEST(palette_keys_need_a_format_that_has_a_palette)
{
    struct daemon server = DAEMON_START(NULL);
    expect_type(post_output(&server, "\"format\": \"gif\", \"colors\": 2, \"dither\": 0.5", NULL),
                "image/gif");
    expect_type(post_output(&server, "\"colors\": 256", NULL), "image/png");
    static const char *const wrong[] = {"\"colors\": 1",
                                        "\"colors\": 257",
                                        "\"colors\": 9, \"format\": \"jpeg\"",
                                        "\"colors\": 9, \"format\": \"auto\"",
                                        "\"colors\": 9, \"depth\": 16",
                                        "\"colors\": 9, \"lossless\": true"};
    for (int i = 0; i < COUNT_OF(wrong); i++)
        expect_problem(post_output(&server, wrong[i], NULL), 422, "/output/colors");
    daemon_stop(&server);
}
END_TEST

START_TEST(auto_chooses_only_among_the_auto_formats)
{
    struct daemon server = DAEMON_START("--auto-formats", _i ? "none" : "WebP, webp");
    expect_type(post_output(&server, "\"format\": \"auto\"", "Accept: image/gif,image/webp,*/*;q=0.8\r\n"),
                _i ? "image/jpeg" : "image/webp");
    daemon_stop(&server);
    struct run run = BLENDD_RUN("--auto-formats", "webp,gif", "--print-config");
    ck_assert(run.status != 0 && strstr(run.errors, "not \"gif\""));
    run_free(&run);
}
END_TEST

/* A flat grey JPEG, in which each block is the two shortest codes. */
static GString *flat_jpeg(int width, int height)
{
    struct picture block = image_blank(PIXELS_RGBA8, 8, 8);
    memset(block.pixels, 128, picture_nbytes(&block));
    GString *file = jpeg_file(&block, (struct jpeg_recipe){.space = JCS_GRAYSCALE, .optimised = true});
    memcpy((char *)memmem(file->str, file->len, "\xff\xc0", 2) + 5,
           (uint8_t[]){height >> 8, height, width >> 8, width}, 4);
    size_t start = file->len - 3, nbytes = (size_t)width * height / 64 / 4;
    memset(g_string_set_size(file, start + nbytes)->str + start, 0, nbytes);
    image_free(&block);
    return g_string_append(file, "\xff\xd9");
}

START_TEST(the_largest_phone_pictures_are_within_the_default_limits)
{
    GString *file = _i ? flat_jpeg(16320, 12240) : flat_jpeg(20000, 2000);
    g_autofree char *base64 = g_base64_encode((uint8_t *)file->str, file->len);
    g_autofree char *scene = g_strdup_printf("{\"layers\": [{\"image\": \"%s\", \"width\": 100}]}", base64);
    struct daemon server = DAEMON_START("--timeout", "60s");
    expect_type(daemon_post(&server, "/v1/composite", scene), "image/png");
    daemon_stop(&server);
    file_free(file);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, palette_keys_need_a_format_that_has_a_palette);
    tcase_add_loop_test(tests, auto_chooses_only_among_the_auto_formats, 0, 2);
    tcase_add_loop_test(tests, the_largest_phone_pictures_are_within_the_default_limits, 0, 2);
}
