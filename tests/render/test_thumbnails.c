/* Keeping the subject, trimming, never enlarging, sharpening, colour filters and URP's tone maps. */
#include <math.h>
#include <string.h>

#include "tests/support/drawing.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

static struct bitmap pasted(struct bitmap under, struct bitmap over, int left, int top)
{
    for (int y = 0; y < over.height; y++)
        memcpy(bitmap_at(under, left, top + y), bitmap_at(over, 0, y), 4 * (size_t)over.width);
    return under;
}

static bool is_grey(const uint8_t *pixel)
{
    return pixel[0] == pixel[1] && pixel[1] == pixel[2];
}

static int coloured_pixels(struct bitmap bitmap)
{
    int count = 0;
    for (int i = 0; i < bitmap.width * bitmap.height; i++)
        count += !is_grey(bitmap.pixels + 4 * i);
    return count;
}

START_TEST(attention_keeps_the_subject_in_any_orientation)
{
    uint64_t seed = 1;
    struct bitmap subject = bitmap_noise(40, 40, true, &seed);
    for (int left = 5; left < 260; left += 83) {
        const char *file =
            png_oriented(pasted(bitmap_filled(300, 60, 150, 150, 150, 255), subject, left, 10), _i);
        struct bitmap got =
            DRAW("{'layers':[{'image':'%s','width':60,'height':60,'position':'attention'}]}", file);
        ck_assert_int_eq(coloured_pixels(got), coloured_pixels(subject));
        test_held_nbytes = 0;
        expect_alike(
            DRAW("{'layers':[{'image':'%s'}],'output':{'width':60,'height':60,'position':'attention'}}",
                 file),
            got, 0, "by the output, decoded twice");
        test_held_nbytes = SIZE_MAX;
    }
}
END_TEST

START_TEST(attention_prefers_skin_and_otherwise_the_centre)
{
    struct bitmap scene =
        pasted(bitmap_filled(200, 40, 120, 120, 120, 255), bitmap_filled(20, 20, 170, 170, 170, 255), 20, 10);
    pasted(scene, bitmap_filled(20, 20, 205, 155, 130, 255), 150, 10);
    ck_assert_int_eq(
        coloured_pixels(
            DRAW("{'layers':[{'image':'%s','width':40,'height':40,'position':'attention'}]}", png_of(scene))),
        400);

    struct bitmap ramp = bitmap_filled(200, 20, 0, 0, 0, 255);
    for (int i = 0; i < 200 * 20; i++)
        memset(ramp.pixels + 4 * i, 100 + i % 200 / 25, 3);
    EXPECT_PIXEL(
        DRAW("{'layers':[{'image':'%s','width':100,'height':20,'position':'attention'}]}", png_of(ramp)), 60,
        0, 104, 104, 104, 255);
    struct attempt refused = attempt_scene("{'canvas':{'width':9,'height':9},'layers':[],'output':{'width':4,"
                                           "'height':2,'position':'attention'}}");
    ck_assert_str_eq(refused.error.pointer, "/output");
}
END_TEST

static const struct {
    const char *keys;
    struct rect part;
} parts[] = {
    {"'width':20,'height':50,'position':[0.25,0.9]", {15, 0, 35, 50}},
    {"'width':20,'height':50,'position':['99%',0]", {80, 0, 100, 50}},
    {"'width':100,'height':10,'position':[0,0.5]", {0, 20, 100, 30}},
    {"'crop':{'x':'10%','y':'50%','width':'33.3%'}", {10, 25, 43, 50}},
    {"'crop':{'x':'66.6%','width':'33.4%','height':'0.1%'}", {67, 0, 100, 1}},
    {"'width':400,'height':500,'enlarge':false", {30, 0, 70, 50}},
    {"'width':400,'enlarge':false", {0, 0, 100, 50}},
    {"'width':400,'height':500,'fit':'fill','enlarge':false", {0, 0, 100, 50}},
    {"'enlarge':false", {0, 0, 100, 50}},
};

START_TEST(a_focus_a_crop_or_a_bound_picks_these_pixels)
{
    uint64_t seed = 2;
    struct bitmap file = bitmap_noise(100, 50, true, &seed), want = bitmap_part(file, parts[_i].part);
    expect_alike(DRAW("{'layers':[{'image':'%s',%s}]}", png_of(file), parts[_i].keys), want, 0,
                 parts[_i].keys);
    if (!strstr(parts[_i].keys, "crop"))
        expect_alike(DRAW("{'canvas':{'background':'red'},'layers':[{'image':'%s'}],'output':{%s}}",
                          png_of(file), parts[_i].keys),
                     want, 0, "the output");
    if (strstr(parts[_i].keys, "enlarge")) {
        expect_alike(
            DRAW("{'layers':[{'image':'%s',%s}],'output':{'dpr':2.5}}", png_of(file), parts[_i].keys), want,
            0, "denser");
        expect_alike(
            DRAW("{'layers':[{'image':'%s'}],'output':{'dpr':2.5,%s}}", png_of(file), parts[_i].keys), want,
            0, "denser output");
    }
}
END_TEST

START_TEST(a_small_picture_is_contained_at_its_own_size)
{
    struct bitmap got =
        DRAW("{'layers':[{'image':'%s','width':40,'height':20,'fit':'contain','enlarge':false}]}",
             png_of(bitmap_filled(8, 4, 1, 2, 3, 255)));
    expect_alike(got, pasted(bitmap_filled(40, 20, 0, 0, 0, 0), bitmap_filled(8, 4, 1, 2, 3, 255), 16, 8), 0,
                 "contained");
}
END_TEST

START_TEST(trimming_finds_every_edge_at_every_width)
{
    uint64_t seed = 3;
    EACH_ISA (isa) {
        for (int width = 3; width < 40; width++) {
            int left = random_between(&seed, 1, width - 1), own = random_between(&seed, 1, width - left);
            struct bitmap inside = bitmap_filled(own, 3, 200, 100, 89, 255),
                          file = bitmap_noise(width, 9, true, &seed);
            for (int i = 0; i < width * 9; i++) {
                const uint8_t near[] = {200, 100 + (i ? i % 11 : 0), 100, 255};
                if (_i % 2)
                    file.pixels[4 * i + 3] = i % 11;
                else
                    memcpy(file.pixels + 4 * i, near, 4);
            }
            int orientation = _i < 2 ? 1 : 5;
            expect_alike(DRAW("{'layers':[{'image':'%s','trim':true}]}",
                              png_oriented(pasted(file, inside, left, 2), orientation)),
                         DRAW("{'layers':[{'image':'%s'}]}", png_oriented(inside, orientation)), 0,
                         "trimmed");
        }
    }
}
END_TEST

START_TEST(trimming_comes_before_the_crop_and_spares_what_is_seen)
{
    const char *framed = png_of(
        pasted(bitmap_filled(30, 30, 255, 255, 255, 255), bitmap_filled(10, 20, 200, 255, 255, 255), 5, 5));
    ck_assert_int_eq(DRAW("{'layers':[{'image':'%s','trim':54,'crop':{'x':'50%%'}}]}", framed).width, 5);
    ck_assert_int_eq(DRAW("{'layers':[{'image':'%s','trim':55}]}", framed).width, 30);
    const char *in_corner =
        png_of(pasted(bitmap_filled(30, 30, 0, 0, 0, 0), bitmap_filled(7, 7, 9, 9, 9, 255), 0, 0));
    ck_assert_int_eq(DRAW("{'layers':[{'image':'%s','trim':true}]}", in_corner).width, 7);
    struct bitmap glowing =
        pasted(bitmap_filled(30, 30, 0, 0, 0, 0), bitmap_filled(12, 12, 99, 0, 0, 0), 3, 3);
    ck_assert_int_eq(
        DRAW("{'layers':[{'image':'%s','trim':true,'alpha':'premultiplied'}]}", png_of(glowing)).width, 12);
}
END_TEST

static double blurred_at(struct bitmap bitmap, int x, int y, int channel)
{
    double sum = 0, total = 0;
    for (int j = -5; j <= 5; j++) {
        for (int i = -5; i <= 5; i++) {
            double weight = exp(-(i * i + j * j) / 2.0);
            sum += weight * bitmap_at(bitmap, CLAMP(x + i, 0, bitmap.width - 1),
                                      CLAMP(y + j, 0, bitmap.height - 1))[channel];
            total += weight;
        }
    }
    return sum / total;
}

START_TEST(sharpening_is_an_unsharp_mask)
{
    uint64_t seed = 4;
    int width = (int[]){1, 16, 37}[_i], height = (int[]){9, 2, 20}[_i];
    struct bitmap file = bitmap_noise(width, height, true, &seed),
                  want = bitmap_filled(width, height, 0, 0, 0, 255);
    for (int i = 0; i < width * height; i++)
        for (int c = 0; c < 3; c++)
            want.pixels[4 * i + c] = (uint8_t)lround(
                fmin(fmax(2.5 * file.pixels[4 * i + c] - 1.5 * blurred_at(file, i % width, i / width, c), 0),
                     255));
    EACH_ISA (isa) {
        expect_alike(DRAW("{'layers':[{'image':'%s','sharpen':1.5}]}", png_of(file)), want, 1, "a layer");
        expect_alike(DRAW("{'layers':[{'image':'%s'}],'output':{'sharpen':1.5}}", png_of(file)), want, 1,
                     "the output");
    }
}
END_TEST

START_TEST(sharpening_gives_no_halo_and_ignores_what_is_visible)
{
    uint64_t seed = 5;
    struct bitmap cut_out = bitmap_noise(20, 20, false, &seed);
    const char *noise = png_of(cut_out);
    for (int i = 0; i < 400; i++)
        memset(cut_out.pixels + 4 * i, 120, 3);
    expect_alike(DRAW_LAYERS(20, 20, "{'image':'%s','sharpen':10}", png_of(cut_out)),
                 DRAW_LAYERS(20, 20, "{'image':'%s'}", png_of(cut_out)), 1, "one colour");
    const char *group = text_of("{'width':60,'height':60,'sharpen':3,'layers':[{'image':'%s','x':2,'y':2},{'"
                                "image':'%s','x':5,'y':40}]}",
                                noise, noise);
    expect_alike(DRAW_LAYERS(15, 30, "%s", group),
                 bitmap_part(DRAW_LAYERS(60, 60, "%s", group), rect_at(0, 0, 15, 30)), 0, "a part");
}
END_TEST

/* By the formulas of the Filter Effects Module. */
static const struct {
    const char *keys;
    double want[3];
} filters[] = {
    {"'brightness':'50%'", {100, 50, 25}},
    {"'contrast':1.5", {236, 86, 11}},
    {"'saturate':1.5", {241, 91, 16}},
    {"'hue_rotate':'0.25turn'", {50, 146, 35}},
    {"'grayscale':0.5", {159, 109, 84}},
    {"'sepia':1", {165, 147, 114}},
    {"'invert':0.25", {164, 114, 89}},
    {"'invert':1,'brightness':2", {0, 55, 155}},
    {"'grayscale':1,'brightness':2", {204, 204, 204}},
};

START_TEST(adjustments_are_those_of_css_on_any_canvas)
{
    const char *file = png_of(bitmap_filled(3, 3, 200, 100, 50, 128)), *keys = filters[_i].keys;
    const double *want = filters[_i].want;
    EXPECT_PIXEL(DRAW("{'layers':[{'image':'%s','adjust':{%s}}]}", file, keys), 1, 1, want[0], want[1],
                 want[2], 128);
    EXPECT_PIXEL(DRAW("{'canvas':{'blending':'linear'},'layers':[{'image':'%s'}],'output':{'adjust':{%s}}}",
                      file, keys),
                 1, 1, want[0], want[1], want[2], 128);
    EXPECT_PIXEL(DRAW("{'canvas':{'background':'black'},'layers':[{'image':'%s','adjust':{%s},'blend':'Blend "
                      "One One'}]}",
                      file, keys),
                 1, 1, want[0], want[1], want[2], 255);
}
END_TEST

/* Unity's formulas, worked in double precision. */
static const struct {
    const char *tonemap, *colour;
    double intensity, want[3];
} tones[] = {
    {"urp-aces", "#000000", 1, {0.0, 0.0, 0.0}},
    {"urp-aces", "#ffffff", 0.18, {93.3, 93.3, 93.3}},
    {"urp-aces", "#ff0000", 1, {206.0, 0.0, 7.6}},
    {"urp-aces", "#ff8020", 4, {255.0, 208.8, 110.0}},
    {"urp-aces", "#602010", 1, {58.7, 6.8, 2.7}},
    {"urp-aces", "#2040ff", 0.5, {0.0, 15.4, 162.7}},
    {"urp-aces", "#ff30a0", 0.4, {138.5, 0.0, 76.0}},
    {"urp-aces", "#ffffff", 60000, {255.0, 255.0, 255.0}},
    {"urp-neutral", "#000000", 1, {0.0, 0.0, 0.0}},
    {"urp-neutral", "#ffffff", 1, {208.1, 208.1, 208.1}},
    {"urp-neutral", "#ff8020", 4, {254.8, 201.0, 70.0}},
};

START_TEST(urps_tone_maps_give_its_colours)
{
    const double *want = tones[_i].want;
    EACH_ISA (isa)
        EXPECT_PIXEL(DRAW("{'canvas':{'width':2,'height':2,'blending':'linear','range':'hdr'},'layers':[{'"
                          "fill':'%s','intensity':%g}],'output':{'tonemap':'%s'}}",
                          tones[_i].colour, tones[_i].intensity, tones[_i].tonemap),
                     0, 0, want[0], want[1], want[2], 255);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, attention_keeps_the_subject_in_any_orientation, 1, 9);
    tcase_add_test(tests, attention_prefers_skin_and_otherwise_the_centre);
    tcase_add_loop_test(tests, a_focus_a_crop_or_a_bound_picks_these_pixels, 0, COUNT_OF(parts));
    tcase_add_test(tests, a_small_picture_is_contained_at_its_own_size);
    tcase_add_loop_test(tests, trimming_finds_every_edge_at_every_width, 0, 4);
    tcase_add_test(tests, trimming_comes_before_the_crop_and_spares_what_is_seen);
    tcase_add_loop_test(tests, sharpening_is_an_unsharp_mask, 0, 3);
    tcase_add_test(tests, sharpening_gives_no_halo_and_ignores_what_is_visible);
    tcase_add_loop_test(tests, adjustments_are_those_of_css_on_any_canvas, 0, COUNT_OF(filters));
    tcase_add_loop_test(tests, urps_tone_maps_give_its_colours, 0, COUNT_OF(tones));
}
