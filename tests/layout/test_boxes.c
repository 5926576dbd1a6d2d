/* Boxes as they are drawn. test_chromium.py holds their positions to a browser's. */
#include <math.h>
#include <string.h>

#include "tests/support/drawing.h"
#include "tests/support/suite.h"

static const char *green_image(int width, int height)
{
    return png_of(bitmap_filled(width, height, 0, 255, 0, 255));
}

START_TEST(boxes_that_touch_leave_no_seam_and_do_not_overlap)
{
    int parts = 3 + 4 * _i;
    const char *contents[] = {"'fill':'#00ff00'", "'layers':[{'fill':'#00ff00'}]",
                              text_of("'image':'%s'", green_image(5, 5))};
    for (int kind = 0; kind < COUNT_OF(contents); kind++) {
        const char *placed = "", *grown = "";
        for (int i = 0; i < parts; i++) {
            const char *part = text_of("%s{%s,'opacity':0.5,'height':2", i ? "," : "", contents[kind]);
            placed = text_of("%s%s,'x':'%.4f%%','width':'%.4f%%'}", placed, part, 100.0 * i / parts,
                             100.0 / parts);
            grown = text_of("%s%s,'width':0,'grow':1}", grown, part);
        }
        struct bitmap want = DRAW_LAYERS(1000, 2, "{'fill':'#00ff00','opacity':0.5}");
        expect_alike(DRAW_LAYERS(1000, 2, "%s", placed), want, 1, "percentages");
        expect_alike(DRAW_LAYERS(1000, 2, "{'layout':'row','width':'100%%','layers':[%s]}", grown), want, 1,
                     "a row");
    }
}
END_TEST

START_TEST(a_size_of_zero_draws_nothing)
{
    static const char *const looks[] = {"'x':1",
                                        "'blur':3,'shadow':true,'radius':4",
                                        "'rotate':30",
                                        "'tile':true",
                                        "'blend':'copy'",
                                        "'corners':[[0,0],[9,0],[9,9],[0,9]]",
                                        "'flip':'both','background':'red'"};
    const char *contents[] = {"'fill':'red'", "'text':'Hi'", "'qr':'Hi'",
                              "'layers':[{'fill':'red','width':5,'height':5}]",
                              text_of("'image':'%s'", green_image(5, 5))};
    for (int kind = 0; kind < COUNT_OF(contents); kind++) {
        ck_assert_double_eq(
            covered_area(DRAW_LAYERS(9, 9, "{%s,%s,'width':'0%%'}", contents[kind], looks[_i])), 0);
        ck_assert_double_eq(covered_area(DRAW_LAYERS(9, 9, "{%s,%s,'height':0}", contents[kind], looks[_i])),
                            0);
    }
    ck_assert_double_eq(covered_area(DRAW("{'layers':[{'fill':'red','width':0,'height':0}]}")), 0);
}
END_TEST

START_TEST(a_size_of_auto_is_the_default)
{
#define ROW "{'layout':'row','background':'blue',%s'layers':[{%s'image':'%s','width':4}]}"
    expect_alike(DRAW_LAYERS(9, 9, ROW, "'width':'auto',", "'height':'auto',", green_image(2, 3)),
                 DRAW_LAYERS(9, 9, ROW, "", "", green_image(2, 3)), 0, "auto");
}
END_TEST

START_TEST(a_hairline_keeps_a_pixel)
{
    ck_assert_double_eq(covered_area(DRAW_LAYERS(9, 9, "{'fill':'red','y':2.1,'height':0.2}")), 9);
}
END_TEST

START_TEST(a_centred_quarter_turn_lands_on_its_pixels)
{
    for (int width = 3; width <= 6; width++)
        for (int height = 3; height <= 6; height++)
            expect_alike(DRAW_LAYERS(height, width,
                                     "{'fill':'red','width':%d,'height':%d,'anchor':'center','rotate':%d}",
                                     width, height, (int[]){90, -90, 270}[_i]),
                         bitmap_filled(height, width, 255, 0, 0, 255), 0, "a quarter turn");
}
END_TEST

START_TEST(a_canvas_that_is_sized_by_a_text_holds_all_of_its_ink)
{
    static const char *const texts[] = {"'text':'jiffy f','italic':true", "'text':'Ẫ̈ g̨̣','line_height':0.7",
                                        "'text':'jf','italic':true,'flip':'horizontal'",
                                        "'text':'jf','italic':true,'rotate':90",
                                        "'text':'j','stroke':{'width':6}"};
    double roomy = covered_area(DRAW_LAYERS(600, 400, "{%s,'size':100,'x':100,'y':100}", texts[_i]));
    ck_assert_double_eq_tol(covered_area(DRAW("{'layers':[{%s,'size':100}]}", texts[_i])), roomy, 0.01);
}
END_TEST

START_TEST(padding_background_and_border_surround_the_content)
{
    struct bitmap got = DRAW("{'layers':[{'image':'%s','padding':'1 2 3 "
                             "4','background':'blue','border':{'width':2,'color':'red'}}]}",
                             green_image(6, 5));
    struct bitmap want = DRAW_LAYERS(16, 13,
                                     "{'fill':'red'},{'fill':'blue','x':2,'y':2,'width':12,'height':9},"
                                     "{'fill':'#00ff00','x':6,'y':3,'width':6,'height':5}");
    expect_alike(got, want, 0, "a framed image");
}
END_TEST

START_TEST(a_border_follows_the_radius)
{
    static const char *const contents[] = {"'fill':'transparent'", "'layers':[]",
                                           "'layout':'row','clip':false,'layers':[]", "'text':''"};
    struct bitmap ring = DRAW_LAYERS(
        80, 80, "{%s,'width':80,'height':80,'radius':'50%%','border':{'width':10}}", contents[_i]);
    ck_assert_double_eq_tol(covered_area(ring), M_PI * (40 * 40 - 30 * 30), 8);
    EXPECT_PIXEL(ring, 15, 15, 0, 0, 0, 255);
}
END_TEST

START_TEST(a_rounded_border_meets_its_picture_without_a_seam)
{
    struct bitmap framed =
        DRAW("{'layers':[{'image':'%s','radius':'50%%','border':{'width':5,'color':'red'}}]}",
             green_image(70, 70));
    struct bitmap disc = DRAW_LAYERS(80, 80, "{'fill':'red','radius':'50%%'}");
    for (int i = 0; i < 80 * 80; i++)
        ck_assert_int_eq(bitmap_at(framed, i, 0)[3], bitmap_at(disc, i, 0)[3]);
    /* Behind a clear border, the picture ends at the border's inner edge. */
    ck_assert_double_eq_tol(
        covered_area(
            DRAW("{'layers':[{'image':'%s','radius':'50%%','border':{'width':5,'color':'transparent'}}]}",
                 green_image(70, 70))),
        M_PI * 35 * 35, 8);
}
END_TEST

START_TEST(each_corner_has_its_own_radius)
{
    static const char *const radii[] = {"[40,0,0,0]", "'0 40 0 0'", "[0,0,'100%',0]", "'0, 0, 0, 999px'"};
    struct bitmap got = DRAW_LAYERS(40, 40, "{'fill':'red','radius':%s}", radii[_i]);
    ck_assert_double_eq_tol(covered_area(got), M_PI * 40 * 40 / 4, 3);
    ck_assert_int_eq(bitmap_at(got, _i == 1 || _i == 2 ? 39 : 0, _i >= 2 ? 39 : 0)[3], 0);
    const char *bordered = text_of("'fill':'red','radius':%s,'border':{'width':3}", radii[_i]);
    expect_alike(DRAW_LAYERS(40, 40, "{%s,'flip':'horizontal'}", bordered),
                 DRAW_LAYERS(40, 40, "{%s}", bordered), 1, "a flip leaves the outline as it is");
}
END_TEST

START_TEST(only_a_group_that_clips_hides_what_passes_its_box)
{
    static const struct {
        const char *keys;
        bool clips;
    } groups[] = {{"'layout':'row'", false},
                  {"'layout':'row','clip':true", true},
                  {"'layout':'row','radius':1", true},
                  {"'layout':'row','radius':1,'clip':false", false},
                  {"'x':0", true},
                  {"'clip':false", false},
                  {"'layout':'row','isolate':false", false},
                  {"'layout':'row','opacity':0.999", false}};
    struct bitmap got = DRAW_LAYERS(
        20, 9, "{%s,'width':9,'height':9,'layers':[{'fill':'red','width':20,'height':9}]}", groups[_i].keys);
    ck_assert_int_eq(bitmap_at(got, 15, 4)[3], groups[_i].clips ? 0 : 255);
}
END_TEST

START_TEST(layers_blend_with_their_groups_background)
{
    EXPECT_PIXEL(DRAW_LAYERS(4, 4, "{'background':'#808080','layers':[{'fill':'red','blend':'multiply'}]}"),
                 1, 1, 128, 0, 0, 255);
}
END_TEST

START_TEST(what_is_hidden_or_empty_takes_no_room)
{
    struct bitmap got = DRAW(
        "{'layers':[{'layout':'row','gap':5,'layers':[{'fill':'red','width':4,'height':4},"
        "{'text':'','padding':9,'background':'red'},{'qr':''},{'fill':'red','width':9,'visible':false},"
        "{'fill':'blue','absolute':true,'anchor':'right','width':1,'height':4},{'fill':'red','width':4}]}]}");
    expect_alike(
        got,
        DRAW_LAYERS(13, 4, "{'fill':'red','width':4},{'fill':'blue','x':12},{'fill':'red','x':9,'width':4}"),
        0, "a row");
}
END_TEST

START_TEST(a_plain_group_in_a_row_takes_the_size_of_its_first_layer)
{
    struct bitmap got = DRAW("{'layers':[{'layout':'row','layers':[{'layers':[{'image':'%s'},"
                             "{'fill':'red','anchor':'bottom-right','width':1,'height':1}]}]}]}",
                             green_image(7, 5));
    ck_assert(got.width == 7 && got.height == 5);
    EXPECT_PIXEL(got, 6, 4, 255, 0, 0, 255);
}
END_TEST

static const char *card_at(int times, const char *image)
{
    return text_of(
        "'layers':[{'layout':'row','width':%d,'padding':%d,'gap':%d,'radius':%d,'border':{'width':%d},"
        "'background':{'checker':%d},'layers':[{'image':'%s','width':%d,'shadow':{'x':%d,'blur':%d}},"
        "{'fill':'red','grow':1,'blur':%d,'rotate':10},{'qr':'scale','width':%d},"
        "{'fill':'#00f8','absolute':true,'width':%d,'height':%d,'tile':{'gap':%d}}]}]",
        120 * times, 4 * times, 3 * times, 9 * times, times, 5 * times, image, 20 * times, 2 * times, times,
        times, 29 * times, 2 * times, 2 * times, 9 * times);
}

START_TEST(a_scaled_scene_is_the_scene_with_larger_lengths)
{
    uint64_t seed = 1;
    const char *image = png_of(bitmap_noise(50, 50, true, &seed));
    expect_alike(DRAW("{%s,'output':{'dpr':%d}}", card_at(1, image), _i), DRAW("{%s}", card_at(_i, image)), 0,
                 "a card");
    expect_alike(DRAW("{'layers':[{'image':'%s'}],'output':{'width':10,'scale':%d}}", image, _i),
                 DRAW("{'layers':[{'image':'%s','width':%d}]}", image, 10 * _i), 0, "a thumbnail");
}
END_TEST

static const struct {
    const char *layer, *pointer, *detail;
} mistakes[] = {
    {"'qr':'x','width':20", "/layers/0/qr", "at least 29 pixels"},
    {"'layout':'row','layers':[{'text':'x','size':'5%'}]", "/layers/0/layers/0/size", "width in pixels"},
    {"'layout':'column','layers':[{'fill':'red','height':900000}]", "/layers/0", "no side may pass"},
};

START_TEST(a_mistake_in_layout_names_its_place)
{
    struct error error = attempt_scene(text_of("{'layers':[{%s}]}", mistakes[_i].layer)).error;
    ck_assert_str_eq(error.pointer, mistakes[_i].pointer);
    ck_assert_msg(strstr(error.detail, mistakes[_i].detail), "%s", error.detail);
}
END_TEST

START_TEST(text_in_percent_follows_the_width_that_its_group_grows_to)
{
    struct bitmap drawn[2];
    for (int i = 0; i < 2; i++)
        drawn[i] = DRAW_LAYERS(300, 60,
                               "{'layout':'row','width':300,'layers':[{'fill':'red','width':100},"
                               "{'layout':'column','grow':1,'layers':[{'layout':'column','layers':[{'text':'"
                               "Hello','size':%s}]}]}]}",
                               i ? "20" : "'10%'");
    expect_alike(drawn[0], drawn[1], 0, "a tenth");
}
END_TEST

START_TEST(a_scene_with_a_qr_code_can_be_drawn_at_any_scale)
{
    struct bitmap small = draw_scene("{'layers':[{'qr':'x','width':100}],'output':{'scale':0.1}}");
    ck_assert_int_eq(small.width, 10);
    ck_assert_int_eq(bitmap_at(small, 0, 0)[3], 0);
    ck_assert_int_eq(bitmap_at(small, 1, 1)[3], 255);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_scene_with_a_qr_code_can_be_drawn_at_any_scale);
    tcase_add_test(tests, text_in_percent_follows_the_width_that_its_group_grows_to);
    tcase_add_loop_test(tests, boxes_that_touch_leave_no_seam_and_do_not_overlap, 0, 3);
    tcase_add_loop_test(tests, a_size_of_zero_draws_nothing, 0, 7);
    tcase_add_test(tests, a_size_of_auto_is_the_default);
    tcase_add_test(tests, a_hairline_keeps_a_pixel);
    tcase_add_loop_test(tests, a_centred_quarter_turn_lands_on_its_pixels, 0, 3);
    tcase_add_loop_test(tests, a_canvas_that_is_sized_by_a_text_holds_all_of_its_ink, 0, 5);
    tcase_add_test(tests, padding_background_and_border_surround_the_content);
    tcase_add_loop_test(tests, a_border_follows_the_radius, 0, 4);
    tcase_add_test(tests, a_rounded_border_meets_its_picture_without_a_seam);
    tcase_add_loop_test(tests, each_corner_has_its_own_radius, 0, 4);
    tcase_add_loop_test(tests, only_a_group_that_clips_hides_what_passes_its_box, 0, 8);
    tcase_add_test(tests, layers_blend_with_their_groups_background);
    tcase_add_test(tests, what_is_hidden_or_empty_takes_no_room);
    tcase_add_test(tests, a_plain_group_in_a_row_takes_the_size_of_its_first_layer);
    tcase_add_loop_test(tests, a_scaled_scene_is_the_scene_with_larger_lengths, 2, 4);
    tcase_add_loop_test(tests, a_mistake_in_layout_names_its_place, 0, COUNT_OF(mistakes));
}
