/* The cookbook's card templates: their pictures, and their boxes when the values are awkward. */
#include <string.h>

#include "tests/support/daemon.h"
#include "tests/support/image_files.h"
#include "tests/support/scratch.h"
#include "tests/support/shell.h"
#include "tests/support/suite.h"

/* Each @ becomes the value that is tried. */
static const struct card {
    const char *name, *values;
} cards[] = {
    {"repository", "{'owner': '@', 'name': '@', 'about': '@', 'counts': [{'value': '@', 'of': '@'}, "
                   "{'value': '@', 'of': '@'}]}"},
    {"article", "{'title': '@', 'author': '@', 'note': '@', 'tags': ['@', '@']}"},
    {"product", "{'name': '@', 'price': '@', 'was': '@', 'badge': '@', 'reviews': '@', 'link': '@'}"},
    {"collage", "{'title': '@'}"},
    {"quote", "{'text': '@', 'author': '@', 'handle': '@', 'date': '@'}"},
};

static const char LONG_VALUE[] = "A value that goes on and on, far past anything that was planned for, with "
                                 "an unbreakablestringofnearlysixtylettersinthemiddleofitaswell, and still "
                                 "more after that, and more again, and yet more";
static const char *const values[] = {"Hi",
                                     "",
                                     LONG_VALUE,
                                     "我们如何在一毫秒内绘制社交卡片，以及为什么这很重要",
                                     "كيف نرسم بطاقة اجتماعية في جزء من الثانية",
                                     "🎉🚀 launch 🇯🇵"};

static struct picture picture_at(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t nbytes;
    ck_assert_msg(g_file_get_contents(path, &bytes, &nbytes, NULL), "%s is missing: run make pictures", path);
    g_autoptr(GString) file = g_string_new_len(bytes, (gssize)nbytes);
    return image_decode(file);
}

START_TEST(a_committed_picture_is_what_its_template_draws)
{
    g_autofree char *script = g_strdup_printf(
        "cd \"$PROJECT/config\" && blendd render templates/%s.json --assets assets -o \"$OLDPWD/drawn.jpg\"",
        cards[_i].name);
    g_autofree char *path = g_strdup_printf("docs/images/cards/%s.jpg", cards[_i].name);
    g_free(shell_run(script));
    struct picture drawn = picture_at(scratch_path("drawn.jpg")), kept = picture_at(path);
    /* Fonts vary between releases. */
    ck_assert_msg(image_rms_difference(&drawn, &kept) <= 4, "%s is out of date: run make pictures", path);
    image_free(&drawn);
    image_free(&kept);
}
END_TEST

static char *template_with(const struct card *card, const char *value)
{
    g_autofree char *path = g_strdup_printf("config/templates/%s.json", card->name);
    g_autoptr(GString) given = g_string_new(card->values);
    g_string_replace(given, "'", "\"", 0);
    g_string_replace(given, "@", value, 0);
    json_auto_t *template = json_load_file(path, 0, NULL);
    ck_assert_int_eq(
        json_object_update_new(json_object_get(template, "variables"), json_loads(given->str, 0, NULL)), 0);
    return json_dumps(template, 0);
}

static json_int_t number_in(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

START_TEST(no_value_pushes_a_layer_off_its_card)
{
    struct daemon daemon = DAEMON_START("--assets", "config/assets");
    for (int i = 0; i < COUNT_OF(cards) * COUNT_OF(values); i++) {
        const struct card *card = &cards[i / COUNT_OF(values)];
        char *scene = template_with(card, values[i % COUNT_OF(values)]);
        struct response layout = daemon_post(&daemon, "/v1/layout", scene);
        ck_assert_msg(layout.status == 200, "%s: %s", card->name, layout.body);
        size_t index;
        json_t *box;
        json_array_foreach(json_object_get(layout.json, "layers"), index, box) ck_assert_msg(
            number_in(box, "x") >= 0 && number_in(box, "y") >= 0 &&
                number_in(box, "x") + number_in(box, "width") <= number_in(layout.json, "width") &&
                number_in(box, "y") + number_in(box, "height") <= number_in(layout.json, "height"),
            "%s, box %zu, with \"%s\"", card->name, index, values[i % COUNT_OF(values)]);
        expect_status(daemon_post(&daemon, "/v1/composite", scene), 200);
        response_free(&layout);
        free(scene);
    }
    daemon_stop(&daemon);
}
END_TEST

START_TEST(every_card_draws_without_its_pictures)
{
    static const char *const targets[] = {"card?photo=&avatar=", "article?photo=&avatar=", "product?photo=",
                                          "repository?avatar=",  "quote?avatar=",          "collage?photos="};
    struct daemon daemon = DAEMON_START("--assets", "config/assets", "--templates", "config/templates");
    for (int i = 0; i < COUNT_OF(targets); i++) {
        g_autofree char *target = g_strconcat("/v1/templates/", targets[i], NULL);
        expect_status(daemon_get(&daemon, target, NULL), 200);
    }
    daemon_stop(&daemon);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_create, scratch_remove);
    tcase_add_loop_test(tests, a_committed_picture_is_what_its_template_draws, 0, COUNT_OF(cards));
    tcase_add_test(tests, no_value_pushes_a_layer_off_its_card);
    tcase_add_test(tests, every_card_draws_without_its_pictures);
}
