#include <math.h>

#include "tests/support/arithmetic.h"
#include "tests/support/drawing.h"
#include "tests/support/suite.h"

static double blurred_bar(int x, int low, int high, double sigma)
{
    double inside = 0, total = 0;
    for (int i = -400; i <= 400; i++) {
        total += exp(-i * i / (2 * sigma * sigma));
        inside += x + i >= low && x + i < high ? exp(-i * i / (2 * sigma * sigma)) : 0;
    }
    return inside / total;
}

START_TEST(a_blur_is_gaussian_at_any_sigma)
{
    double sigma = (double[]){0.05, 0.4, 1, 2.5, 2.6, 6, 23.7, 90}[_i];
    struct bitmap got =
        DRAW_LAYERS(200, 200, "{'fill':'white','x':70,'y':40,'width':60,'height':130,'blur':%g}", sigma);
    for (int i = 0; i < 200; i++) {
        ck_assert_double_eq_tol(bitmap_at(got, i, 100)[3],
                                255 * blurred_bar(i, 70, 130, sigma) * blurred_bar(100, 40, 170, sigma), 1.5);
        ck_assert_double_eq_tol(bitmap_at(got, i, i)[0],
                                255 * blurred_bar(i, 70, 130, sigma) * blurred_bar(i, 40, 170, sigma), 1.5);
    }
}
END_TEST

START_TEST(a_blurred_picture_stays_opaque_where_it_reaches_its_parents_edge)
{
    static const char *const keys[] = {"'blur':1", "'blur':20", "'blur':9,'rotate':180",
                                       "'blur':9,'flip':'both'",
                                       "'blur':9,'x':-2,'y':-3,'width':66,'height':45"};
    struct bitmap red = bitmap_filled(60, 40, 255, 0, 0, 255);
    expect_alike(DRAW_LAYERS(60, 40, "{'image':'%s',%s}", png_of(red), keys[_i]), red, 0, keys[_i]);
    expect_alike(DRAW_LAYERS(60, 40, "{'fill':'red',%s}", keys[_i]), red, 0, keys[_i]);
    expect_alike(DRAW_LAYERS(60, 40, "{'layers':[{'fill':'red',%s}]}", keys[_i]), red, 0, keys[_i]);

    struct bitmap bar = DRAW_LAYERS(60, 90, "{'fill':'red','height':45,'blur':%d}", 1 + 2 * _i);
    for (int y = 0; y < 90; y++)
        ck_assert_double_eq_tol(bitmap_at(bar, 0, y)[3], 255 * blurred_bar(y, -400, 45, 1 + 2 * _i), 1.5);
}
END_TEST

static struct bitmap blurred_checker(struct rect window, int cell, double sigma)
{
    return DRAW("{'canvas':{'width':%d,'height':%d,'background':'black','blending':'linear'},'layers':["
                "{'x':%d,'y':%d,'width':400,'height':400,'layers':["
                "{'fill':{'checker':%d,'stops':['white','black']},'width':300,'height':300,'x':50,'y':50,"
                "'blur':%g,'shadow':{'x':9,'y':-7,'blur':5,'color':'white'}}]}]}",
                rect_width(window), rect_height(window), -window.left, -window.top, cell, sigma);
}

START_TEST(a_blur_does_not_depend_on_what_is_visible)
{
    enum { SIDE = 120 };
    uint64_t seed = _i;
    int x = (int)(random_bits(&seed) % 280), y = (int)(random_bits(&seed) % 280), cell = 20 + 7 * _i;
    double sigma = 1 + 1.3 * _i;
    struct rect window = rect_at(x, y, SIDE, SIDE);
    struct bitmap got = blurred_checker(window, cell, sigma),
                  want = bitmap_part(blurred_checker(rect_at(0, 0, 400, 400), cell, sigma), window);
    expect_alike(got, want, 1, "a window");
    /* Sums in another order tip a rare sample over a rounding boundary. */
    int unlike = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        unlike += got.pixels[4 * i] != want.pixels[4 * i];
    ck_assert_int_lt(unlike, SIDE * SIDE / 500);
}
END_TEST

START_TEST(a_shadow_lies_under_its_layer_and_fades_with_it)
{
    struct bitmap got = DRAW_LAYERS(
        40, 1,
        "{'fill':'red','width':20,'opacity':0.5,'shadow':{'x':10,'y':0,'blur':0,'color':'#0000ff80'}}");
    EXPECT_PIXEL(got, 15, 0, 127.5, 0, 0, 127.5);
    EXPECT_PIXEL(got, 29, 0, 0, 0, 64, 64);
    EXPECT_PIXEL(got, 30, 0, 0, 0, 0, 0);
}
END_TEST

START_TEST(a_mask_uses_alpha_only_if_it_has_transparency)
{
    struct bitmap mask = bitmap_filled(2, 300, 51, 51, 51, 255);
    EXPECT_PIXEL(DRAW_LAYERS(2, 300, "{'fill':'red','mask':{'image':'%s'}}", png_of(mask)), 0, 0, 51, 0, 0,
                 51);
    EXPECT_PIXEL(DRAW_LAYERS(2, 300, "{'fill':'red','mask':{'image':'%s','invert':true}}", png_of(mask)), 0,
                 0, 204, 0, 0, 204);
    bitmap_at(mask, 1, 299)[3] = 254;
    EXPECT_PIXEL(DRAW_LAYERS(2, 300, "{'fill':'red','mask':{'image':'%s'}}", png_of(mask)), 0, 0, 255, 0, 0,
                 255);
    EXPECT_PIXEL(
        DRAW_LAYERS(9, 9, "{'fill':'red','mask':{'image':'%s','channel':'luminance'}}", png_of(mask)), 0, 0,
        51, 0, 0, 51);
}
END_TEST

START_TEST(gradients_follow_css)
{
    struct bitmap got = DRAW_LAYERS(100, 50,
                                    "{'fill':{'linear':90,'stops':['red',{'at':0.5,'color':'transparent'},{'"
                                    "at':0.5,'color':'blue'},'lime']}}");
    for (int x = 0; x < 100; x++) {
        double part = 255 * (x % 50 + 0.5) / 50;
        EXPECT_PIXEL(got, x, 7, x < 50 ? 255 - part : 0, x < 50 ? 0 : part, x < 50 ? 0 : 255 - part,
                     x < 50 ? 255 - part : 255);
    }
    got = DRAW_LAYERS(100, 50, "{'fill':{'linear':45,'stops':['black','red']}}");
    EXPECT_PIXEL(got, 0, 49, 255 / 150.0, 0, 0, 255);
    EXPECT_PIXEL(got, 99, 0, 255 - 255 / 150.0, 0, 0, 255);
    got = DRAW_LAYERS(101, 51, "{'fill':{'radial':true,'stops':['black','red']}}");
    EXPECT_PIXEL(got, 75, 25, 255 * 25 / 50.5, 0, 0, 255);
    EXPECT_PIXEL(got, 50, 15, 255 * 10 / 25.5, 0, 0, 255);
    EXPECT_PIXEL(got, 0, 0, 255, 0, 0, 255);
}
END_TEST

START_TEST(a_checker_starts_at_its_box)
{
    struct bitmap got =
        DRAW_LAYERS(700, 9, "{'fill':{'checker':3,'stops':['black','red']},'x':-1,'width':701}");
    for (int i = 0; i < 700 * 9; i++)
        EXPECT_PIXEL(got, i % 700, i / 700, ((i % 700 + 1) / 3 + i / 700 / 3) % 2 * 255, 0, 0, 255);
}
END_TEST

START_TEST(a_pass_through_group_fades_between_before_and_after)
{
    const char *members =
        "{'fill':'#808080','blend':'modulate'},{'layers':[{'fill':'lime','blend':'source-atop'}]}";
    struct bitmap got = DRAW_LAYERS(
        40, 40, "{'fill':'white'},{'isolate':false,'opacity':0.5,'radius':15,'layers':[%s]}", members);
    EXPECT_PIXEL(got, 20, 20, 191.5, 191.5, 191.5, 255);
    EXPECT_PIXEL(got, 0, 0, 255, 255, 255, 255);
}
END_TEST

START_TEST(a_replacing_blend_touches_only_what_the_layer_paints_on)
{
    static const char *const blends[] = {"copy", "opaque", "Blend One Zero"};
    const char *clear_blue = png_of(bitmap_filled(20, 20, 0, 0, 255, _i ? 0 : 255));
    const char *shape = text_of("'image':'%s','anchor':'center','rotate':40,'radius':6", clear_blue);
    expect_alike(
        DRAW_LAYERS(40, 40, "{'fill':'red'},{%s,'blend':'%s'}", shape, blends[_i]),
        DRAW_LAYERS(
            40, 40,
            "{'fill':'red'},{'fill':'blue','width':20,'height':20,'anchor':'center','rotate':40,'radius':6}"),
        1, blends[_i]);
}
END_TEST

START_TEST(a_clearing_operator_clears_its_parent_and_no_more)
{
    struct bitmap got = DRAW_LAYERS(9, 9,
                                    "{'fill':'red'},{'isolate':false,'width':6,'layers':[{'fill':'blue','x':%"
                                    "d,'y':2,'width':2,'height':2,'blend':'destination-in'}]}",
                                    _i ? 50 : 2);
    ck_assert_double_eq(covered_area(got), 27 + (_i ? 0 : 4));
}
END_TEST

START_TEST(glow_survives_resizing)
{
    struct bitmap got = DRAW_LAYERS(30, 30, "{'image':'%s','alpha':'premultiplied','width':30}",
                                    png_of(bitmap_filled(8, 8, 100, 50, 0, 10)));
    expect_alike(got, bitmap_filled(30, 30, 100, 50, 0, 10), 0, "glow");
}
END_TEST

START_TEST(light_is_developed_in_linear_on_either_canvas)
{
    const char *canvas =
        text_of("'canvas':{'width':9,'height':9,'range':'hdr','blending':'%s'}", _i ? "linear" : "srgb");
    double light = exact_to_linear(128 / 255.0), doubled = 255 * exact_to_srgb(2 * light),
           mapped = 255 * exact_to_srgb(light / (1 + light));
    EXPECT_PIXEL(DRAW("{%s,'layers':[{'fill':'#800000'}],'output':{'exposure':1}}", canvas), 0, 0, doubled, 0,
                 0, 255);
    EXPECT_PIXEL(DRAW("{%s,'layers':[{'fill':'#80000040'}],'output':{'tonemap':'reinhard'}}", canvas), 0, 0,
                 mapped, 0, 0, 64);
    EXPECT_PIXEL(
        DRAW("{%s,'layers':[{'fill':'#800000'}],'output':{'bloom':{'threshold':0,'blur':1,'intensity':1}}}",
             canvas),
        4, 4, doubled, 0, 0, 255);
    EXPECT_PIXEL(
        DRAW("{%s,'layers':[{'fill':'#800000'}],'output':{'bloom':{'threshold':0.5,'blur':1,'intensity':1}}}",
             canvas),
        4, 4, 128, 0, 0, 255);
}
END_TEST

START_TEST(a_matte_lies_under_the_resized_picture)
{
    struct bitmap got = DRAW("{'canvas':{'width':8,'height':4},'layers':[{'fill':'#ff000080'}],'output':{'"
                             "matte':'blue','width':4,'height':4,'fit':'contain'}}");
    EXPECT_PIXEL(got, 0, 0, 0, 0, 255, 255);
    EXPECT_PIXEL(got, 0, 1, 128, 0, 127, 255);
}
END_TEST

START_TEST(the_automatic_format_follows_the_pixels)
{
    struct bitmap picture = bitmap_filled(300, 900, 1, 2, 3, 255);
    bitmap_at(picture, 299, (int[]){0, 450, 899, 0}[_i])[3] = _i < 3 ? 254 : 255;
    struct attempt attempt =
        attempt_scene(text_of("{'layers':[{'image':'%s'}],'output':{'format':'auto'}}", png_of(picture)));
    ck_assert_int_eq(attempt.format, _i < 3 ? FORMAT_PNG : FORMAT_JPEG);
    if (_i < 3)
        expect_alike(attempt.picture, picture, 0, "one translucent pixel");
}
END_TEST

START_TEST(a_premultiplied_lossy_webp_keeps_light_that_has_no_alpha)
{
    const char *scene = "'layers':[{'fill':{'linear':90,'stops':['maroon','navy']},'occlusion':0,"
                        "'width':128,'height':32}],'output':{'alpha':'premultiplied'";
    expect_alike(DRAW("{%s,'format':'webp'}}", scene), DRAW("{%s}}", scene), 8, "light");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_blur_is_gaussian_at_any_sigma, 0, 8);
    tcase_add_loop_test(tests, a_blurred_picture_stays_opaque_where_it_reaches_its_parents_edge, 0, 5);
    tcase_add_loop_test(tests, a_blur_does_not_depend_on_what_is_visible, 0, 12);
    tcase_add_test(tests, a_shadow_lies_under_its_layer_and_fades_with_it);
    tcase_add_test(tests, a_mask_uses_alpha_only_if_it_has_transparency);
    tcase_add_test(tests, gradients_follow_css);
    tcase_add_test(tests, a_checker_starts_at_its_box);
    tcase_add_test(tests, a_pass_through_group_fades_between_before_and_after);
    tcase_add_loop_test(tests, a_replacing_blend_touches_only_what_the_layer_paints_on, 0, 3);
    tcase_add_loop_test(tests, a_clearing_operator_clears_its_parent_and_no_more, 0, 2);
    tcase_add_test(tests, glow_survives_resizing);
    tcase_add_loop_test(tests, light_is_developed_in_linear_on_either_canvas, 0, 2);
    tcase_add_test(tests, a_matte_lies_under_the_resized_picture);
    tcase_add_loop_test(tests, the_automatic_format_follows_the_pixels, 0, 4);
    tcase_add_test(tests, a_premultiplied_lossy_webp_keeps_light_that_has_no_alpha);
}
