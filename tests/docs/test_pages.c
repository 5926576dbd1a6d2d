/* The cookbook and the page on blending show what their scene files say, and what those draw. */
#include <glob.h>
#include <string.h>

#include "tests/support/image_files.h"
#include "tests/support/scratch.h"
#include "tests/support/shell.h"
#include "tests/support/suite.h"

static glob_t scenes;

static char *file_text(const char *path)
{
    char *text;
    ck_assert_msg(g_file_get_contents(path, &text, NULL, NULL), "%s is missing", path);
    return text;
}

static char *pages(void)
{
    g_autofree char *cookbook = file_text("docs/cookbook.md"), *blending = file_text("docs/blending.md");
    return g_strconcat(cookbook, blending, NULL);
}

static int occurrences(const char *text, const char *word)
{
    int count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

/* A picture links to its scene. After it comes the whole scene, or some quotations from it, or neither. */
static const char figure_pattern[] = "\\]\\(images/([\\w/-]+)\\.(\\w+)\\)\\]\\(scenes/\\1\\.json\\)"
                                     "(?:\\n\\n```json\\n([^`]+)```|((?:<br>`[^`]+`)*))";

/* Returns whether the whole scene is shown. */
static bool check_figure(const GMatchInfo *match)
{
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    const char *name = groups[1], *extension = groups[2], *whole = groups[3];
    g_autofree char *path = g_strdup_printf("docs/scenes/%s.json", name), *scene = file_text(path);
    g_autofree char *picture = g_strdup_printf("docs/images/%s.%s", name, extension);
    ck_assert_msg(g_file_test(picture, G_FILE_TEST_EXISTS), "%s is missing", picture);
    if (*whole) {
        ck_assert_msg(strcmp(whole, scene) == 0, "the page's JSON is not that of %s", path);
        return true;
    }
    g_auto(GStrv) pieces = g_strsplit(groups[4], "`", -1);
    for (guint i = 1; i < g_strv_length(pieces); i += 2)
        ck_assert_msg(strstr(scene, pieces[i]), "%s does not have %s", path, pieces[i]);
    return false;
}

START_TEST(the_json_in_the_pages_is_that_of_the_scene_files)
{
    g_autofree char *text = pages();
    g_autoptr(GRegex) pattern = g_regex_new(figure_pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int figures = 0, whole_scenes = 0;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        figures++;
        whole_scenes += check_figure(match);
    }
    /* test_cards.c has those that show a template. */
    ck_assert_int_eq(figures + occurrences(text, "](images/cards/"), occurrences(text, "!["));
    ck_assert_int_eq(whole_scenes, occurrences(text, "```json"));
}
END_TEST

START_TEST(every_scene_but_the_parts_is_shown)
{
    g_autofree char *text = pages();
    ck_assert_uint_gt(scenes.gl_pathc, 0);
    for (size_t i = 0; i < scenes.gl_pathc; i++) {
        const char *link = scenes.gl_pathv[i] + strlen("docs/");
        ck_assert_msg(strstr(link, "/parts/") || strstr(text, link), "no page shows %s", link);
    }
}
END_TEST

static struct picture picture_at(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t nbytes;
    ck_assert_msg(g_file_get_contents(path, &bytes, &nbytes, NULL), "%s is missing: run make pictures", path);
    g_autoptr(GString) file = g_string_new_len(bytes, (gssize)nbytes);
    return image_decode(file);
}

static const char *extension_for(const char *scene)
{
    static const char *const formats[][2] = {
        {"\"jpeg\"", "jpg"}, {"\"gif\"", "gif"}, {"\"apng\"", "apng"}, {"\"webp\"", "webp"}};
    for (int i = 0; i < COUNT_OF(formats); i++)
        if (strstr(scene, formats[i][0]))
            return formats[i][1];
    return "png";
}

START_TEST(a_committed_picture_is_what_its_scene_draws)
{
    const char *path = scenes.gl_pathv[_i], *name = path + strlen("docs/scenes/");
    g_autofree char *scene = file_text(path);
    g_autofree char *script =
        g_strdup_printf("blendd render \"$PROJECT/%s\" --assets \"$PROJECT\" > drawn", path);
    g_free(shell_run(script));

    bool lossy = strstr(scene, "\"jpeg\"") || strstr(scene, "\"quality\"") || strstr(scene, "\"gif\"");
    g_autofree char *kept_path =
        g_strdup_printf("docs/images/%.*s.%s", (int)strcspn(name, "."), name, extension_for(scene));
    struct picture drawn = picture_at(scratch_path("drawn")), kept = picture_at(kept_path);
    /* Fonts vary between releases, and lossy coding magnifies the code by which instruction sets may differ.
     */
    double tolerance = strstr(scene, "\"text\"") ? 4 : lossy ? 1.5 : 0.5;
    double difference = image_rms_difference(&drawn, &kept);
    ck_assert_msg(difference <= tolerance, "%s is off by %.2f: run make pictures", kept_path, difference);
    image_free(&drawn);
    image_free(&kept);
}
END_TEST

START_TEST(the_command_in_the_cookbook_draws_the_first_recipe)
{
    g_free(shell_run("cp -R \"$PROJECT/config\" \"$PROJECT/docs\" .\n"
                     "sed -n '/^```sh/,/^```/{/^```/d; s|^build/||; p}' docs/cookbook.md | sh -e"));
    struct picture drawn = picture_at(scratch_path("watermark.jpg"));
    ck_assert(drawn.width == 960 && drawn.height == 600);
    image_free(&drawn);
}
END_TEST

void add_tests(TCase *tests)
{
    glob("docs/scenes/*/*.json", 0, NULL, &scenes);
    tcase_add_checked_fixture(tests, scratch_create, scratch_remove);
    tcase_add_test(tests, the_json_in_the_pages_is_that_of_the_scene_files);
    tcase_add_test(tests, every_scene_but_the_parts_is_shown);
    tcase_add_loop_test(tests, a_committed_picture_is_what_its_scene_draws, 0, (int)scenes.gl_pathc);
    tcase_add_test(tests, the_command_in_the_cookbook_draws_the_first_recipe);
}
