/* Sprites from atlases, and the looks at pixels that come before a plan, through the daemon. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/bitmap.h"
#include "tests/support/daemon.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#define FRAME(x, y, w, h) "'frame':{'x':" #x ",'y':" #y ",'w':" #w ",'h':" #h "}"
#define TRIMMED ",'spriteSourceSize':{'x':2,'y':1,'w':5,'h':3},'sourceSize':{'w':9,'h':7}"

static struct daemon server;
static struct bitmap sheet;

static const char *as_json(const char *text)
{
    return g_strdelimit((char *)text_of("%s", text), "'", '"');
}

static void write_bitmap(const char *name, struct bitmap bitmap)
{
    gsize nbytes;
    g_autofree guchar *file = g_base64_decode(png_of(bitmap), &nbytes);
    scratch_write(name, file, nbytes);
}

static void set_up(void)
{
    uint64_t seed = 1;
    scratch_create();
    write_bitmap("assets/art/sheet.png", sheet = bitmap_noise(16, 12, false, &seed));
    scratch_write_text("assets/ui/hash.json",
                       as_json("\xef\xbb\xbf{'meta':{'image':'../art/sheet.png'},'frames':{"
                               "'run10.png':{" FRAME(8, 0, 4, 4) "},'run2.png':{" FRAME(
                                   0, 8, 4, 4) "},"
                                               "'trimmed':{" FRAME(1, 2, 5, 3) TRIMMED
                               "},'turned':{" FRAME(1, 2, 5, 3) TRIMMED
                               ",'rotated':true},"
                               "'outside':{" FRAME(14, 0, 4, 4) "},'broken':{" FRAME(0, 0, 0, 4) "}}}"));
    scratch_write_text(
        "assets/art/list.json",
        as_json("{'meta':{'image':'C:\\\\work\\\\sheet.png'},'frames':[{'filename':'b','duration':50," FRAME(
            8, 0, 4, 4) "},{'filename':'a','duration':70," FRAME(0, 8, 4, 4) "}]}"));
    scratch_write_text("assets/escaping.json",
                       as_json("{'meta':{'image':'../x.png'},'frames':{'a':{" FRAME(0, 0, 1, 1) "}}}"));
    scratch_write_text(
        "templates/icon.json",
        as_json("{'variables':{'n':null},'layers':[{'image':{'atlas':'art/list.json','sprite':'{{n}}'}}]}"));
    server = DAEMON_START("--assets", scratch_path("assets"), "--templates", scratch_path("templates"),
                          "--memory", "256M");
}

static void tear_down(void)
{
    daemon_stop(&server);
    scratch_remove();
}

static struct bitmap bitmap_of(struct response response)
{
    struct bitmap got;
    uint8_t *pixels = response_pixels(&response, &got.width, &got.height);
    got = bitmap_part((struct bitmap){got.width, got.height, pixels}, rect_at(0, 0, got.width, got.height));
    free(pixels);
    response_free(&response);
    return got;
}

static struct response post_layer(const char *layer)
{
    return daemon_post(&server, "/v1/composite",
                       as_json(text_of("{'layers':[{%s}],'output':{'alpha':'premultiplied'}}", layer)));
}

static const char *sprite(const char *atlas, const char *name)
{
    return text_of("'image':{'atlas':'%s','sprite':'%s'}", atlas, name);
}

static struct bitmap untrimmed(bool turned)
{
    struct bitmap whole = bitmap_filled(9, 7, 0, 0, 0, 0);
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 5; x++)
            memcpy(bitmap_at(whole, 2 + x, 1 + y),
                   turned ? bitmap_at(sheet, 3 - y, 2 + x) : bitmap_at(sheet, 1 + x, 2 + y), 4);
    return whole;
}

START_TEST(a_sprite_is_drawn_as_its_own_file_would_be)
{
    static const char *const uses[] = {"'x':0",
                                       "'width':31",
                                       "'crop':{'x':3,'y':2,'width':2,'height':2},'zoom':3",
                                       "'crop':{'x':8}",
                                       "'slice':3,'width':20",
                                       "'trim':0",
                                       "'channel':'g'",
                                       "'width':5,'height':7,'position':'attention'",
                                       "'rotate':30",
                                       "'blend':'Blend One One','width':20"};
    const char *names[] = {"trimmed", "turned", "run2.png"};
    const char *files[] = {png_of(untrimmed(false)), png_of(untrimmed(true)),
                           png_of(bitmap_part(sheet, rect_at(0, 8, 4, 4)))};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < (i < 2 ? COUNT_OF(uses) : 2); j++)
            expect_alike(bitmap_of(post_layer(text_of("%s,%s", sprite("ui/hash.json", names[i]), uses[j]))),
                         bitmap_of(post_layer(text_of("'image':'%s',%s", files[i], uses[j]))), 1,
                         text_of("%s, %s", names[i], uses[j]));
    expect_alike(
        bitmap_of(post_layer(
            text_of("'fill':'red','width':18,'height':14,'mask':{%s}", sprite("ui/hash.json", "turned")))),
        bitmap_of(post_layer(text_of("'fill':'red','width':18,'height':14,'mask':{'image':'%s'}", files[1]))),
        1, "a mask");
}
END_TEST

START_TEST(a_pattern_goes_by_the_timeline_or_else_by_the_names)
{
    expect_alike(bitmap_of(post_layer(sprite("ui/hash.json", "run*"))),
                 bitmap_of(post_layer(sprite("art/list.json", "a"))), 0, "names");
    expect_alike(bitmap_of(post_layer(sprite("art/list.json", "*"))),
                 bitmap_of(post_layer(sprite("ui/hash.json", "run10.png"))), 0, "timeline");
}
END_TEST

START_TEST(a_pattern_plays_with_its_durations)
{
    const char *all = sprite("art/list.json", "*");
    struct response boxes = daemon_post(&server, "/v1/layout", as_json(text_of("{'layers':[{%s}]}", all)));
    ck_assert_double_eq_tol(json_number_value(json_object_get(boxes.json, "duration")), 0.12, 1e-9);
    expect_status(boxes, 200);
    const char *later =
        as_json(text_of("{'layers':[{%s}],'output':{'time':0.06,'alpha':'premultiplied'}}", all));
    expect_alike(bitmap_of(daemon_post(&server, "/v1/composite", later)),
                 bitmap_of(post_layer(sprite("art/list.json", "a"))), 0, "later");
}
END_TEST

START_TEST(an_animated_file_is_trimmed_to_all_its_frames)
{
    struct response file =
        daemon_post(&server, "/v1/composite",
                    as_json("{'canvas':{'width':40,'height':20},'output':{'format':'apng'},'layers':[{'fill':"
                            "'red','y':5,'width':4,'height':4,"
                            "'keyframes':[{'at':0,'x':3},{'at':0.25,'x':21},{'at':0.5,'x':21}]}]}"));
    scratch_write("assets/moving.png", file.body, file.nbytes);
    expect_status(file, 200);
    ck_assert_int_eq(
        bitmap_of(daemon_get(&server, "/v1/assets/moving.png?trim=true&animate=false&format=png", NULL))
            .width,
        4);
    ck_assert_int_eq(
        bitmap_of(daemon_get(&server, "/v1/assets/moving.png?trim=true&format=apng", NULL)).width, 22);
    expect_status(
        daemon_get(&server, "/v1/assets/moving.png?w=9&h=9&position=attention&sharpen=1&format=gif", NULL),
        200);
}
END_TEST

START_TEST(a_sharpened_frame_is_the_still_of_its_time)
{
    const char *start = text_of(
        "{'canvas':{'width':40,'height':20},'layers':[{%s'layers':[{'fill':'gray'},{'fill':'#a55','y':5,'"
        "width':4,'height':4,"
        "'keyframes':[{'at':0,'x':3,'easing':'step'},{'at':0.25,'x':21},{'at':0.5,'x':21}]}]}],'output':{%s",
        _i ? "'sharpen':2," : "", _i ? "" : "'sharpen':2,");
    struct response file =
        daemon_post(&server, "/v1/composite", as_json(text_of("%s'format':'apng'}}", start)));
    scratch_write("assets/sharp.png", file.body, file.nbytes);
    expect_status(file, 200);
    expect_alike(bitmap_of(daemon_get(&server, "/v1/assets/sharp.png?time=0.4&format=png", NULL)),
                 bitmap_of(daemon_post(&server, "/v1/composite", as_json(text_of("%s'time':0.4}}", start)))),
                 1, "a frame");
}
END_TEST

START_TEST(a_kept_result_follows_the_atlas_and_its_image)
{
    scratch_await_settled("assets/art/list.json");
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(bitmap_of(daemon_get(&server, "/v1/templates/icon?n=a", NULL)).width, 4);
    write_bitmap("assets/art/sheet.png", bitmap_filled(16, 12, 1, 2, 3, 255));
    EXPECT_PIXEL(bitmap_of(daemon_get(&server, "/v1/templates/icon?n=a", NULL)), 0, 0, 1, 2, 3, 255);
    scratch_write_text("assets/art/list.json",
                       as_json("{'meta':{'image':'sheet.png'},'frames':{'a':{" FRAME(0, 0, 7, 1) "}}}"));
    ck_assert_int_eq(bitmap_of(daemon_get(&server, "/v1/templates/icon?n=a", NULL)).width, 7);
}
END_TEST

START_TEST(a_wrong_atlas_or_name_is_explained)
{
    expect_problem(post_layer(sprite("ui/hash.json", "run2")), 422, "did you mean \\\"run2.png");
    expect_problem(post_layer(sprite("ui/hash.json", "walk*")), 422, "/layers/0/image");
    expect_problem(post_layer(sprite("ui/hash.json", "outside")), 422, "16 by 12");
    expect_problem(post_layer(sprite("ui/hash.json", "broken")), 422, "whole numbers");
    expect_problem(post_layer(sprite("art/sheet.png", "a")), 422, "must be JSON");
    expect_problem(post_layer(sprite("none.json", "a")), 404, "none.json");
    expect_problem(post_layer(sprite("escaping.json", "a")), 403, "outside");
    expect_problem(post_layer("'image':{'atlas':'ui/hash.json'}"), 422, "go together");
}
END_TEST

START_TEST(a_long_pattern_over_a_large_atlas_is_refused)
{
    g_autoptr(GString) frames = g_string_new("{'meta':{'image':'art/sheet.png'},'frames':{");
    for (int i = 0; i < 2000; i++)
        g_string_append_printf(frames, "%s'run%d':{'frame':{'x':0,'y':0,'w':1,'h':1}}", i ? "," : "", i);
    scratch_write_text("assets/large.json", as_json(g_string_append(frames, "}}")->str));
    g_autofree char *stars = g_strnfill(50000, '*');
    expect_status(post_layer(sprite("large.json", "*run1")), 200);
    expect_problem(post_layer(sprite("large.json", text_of("%srun1", stars))), 413, "max-scene");
}
END_TEST

START_TEST(a_trim_is_reserved_for_and_then_remembered)
{
    struct bitmap framed = bitmap_filled(900, 700, 9, 9, 9, 255);
    bitmap_at(framed, 100, 100)[0] = bitmap_at(framed, 149, 119)[0] = 99;
    write_bitmap("assets/framed.png", framed);
    for (int i = 0; i < 2; i++) {
        struct response boxes = daemon_post(
            &server, "/v1/layout", as_json("{'layers':[{'image':{'asset':'framed.png'},'trim':5}]}"));
        ck_assert_int_eq(json_integer_value(json_object_get(boxes.json, "width")), 50);
        expect_status(boxes, 200);
        ck_assert_int_eq(
            bitmap_of(daemon_get(&server,
                                 text_of("/v1/assets/framed.png?trim=true&w=%d&enlarge=false&dpr=2", 99 + i),
                                 NULL))
                .height,
            20);
        ck_assert_int_eq(bitmap_of(post_layer(text_of("'image':'%s','trim':true", png_of(framed)))).height,
                         20);
    }
    daemon_await_metric(&server, "blendd_memory_reserved_bytes", 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_sprite_is_drawn_as_its_own_file_would_be);
    tcase_add_test(tests, a_pattern_goes_by_the_timeline_or_else_by_the_names);
    tcase_add_test(tests, a_pattern_plays_with_its_durations);
    tcase_add_test(tests, an_animated_file_is_trimmed_to_all_its_frames);
    tcase_add_loop_test(tests, a_sharpened_frame_is_the_still_of_its_time, 0, 2);
    tcase_add_test(tests, a_kept_result_follows_the_atlas_and_its_image);
    tcase_add_test(tests, a_wrong_atlas_or_name_is_explained);
    tcase_add_test(tests, a_long_pattern_over_a_large_atlas_is_refused);
    tcase_add_test(tests, a_trim_is_reserved_for_and_then_remembered);
}
