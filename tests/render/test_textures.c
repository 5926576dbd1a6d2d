/* Images as games use them: slices, palettes, channels and hard pixels. */
#include <string.h>

#include "tests/support/drawing.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

/* Each pixel repeated by the counts of its column and row. */
static struct bitmap repeated(struct bitmap cells, const int *widths, const int *heights)
{
    struct bitmap result =
        bitmap_filled(widths[0] + widths[1] + widths[2], heights[0] + heights[1] + heights[2], 0, 0, 0, 0);
    for (int y = 0; y < result.height; y++)
        for (int x = 0; x < result.width; x++)
            memcpy(bitmap_at(result, x, y),
                   bitmap_at(cells, (x >= widths[0]) + (x >= widths[0] + widths[1]),
                             (y >= heights[0]) + (y >= heights[0] + heights[1])),
                   4);
    return result;
}

static const struct {
    const char *keys, *output;
    int widths[3], heights[3];
} panels[] = {
    {"'width':50,'height':30", "", {4, 44, 2}, {2, 22, 6}},
    {"'width':50,'height':30,'fit':'inside'", "'scale':2", {8, 88, 4}, {4, 44, 12}},
    {"'width':50,'height':30,'zoom':3", "", {12, 32, 6}, {6, 6, 18}},
    {"'width':3,'height':30", "", {2, 0, 1}, {1, 26, 3}},
    {"'width':50,'height':30,'palette':{'red':'blue'}", "", {4, 44, 2}, {2, 22, 6}},
};

START_TEST(slices_keep_their_corners_and_never_bleed)
{
    uint64_t seed = 1;
    struct bitmap cells = bitmap_noise(3, 3, true, &seed);
    const char *file = png_of(repeated(cells, (int[]){4, 5, 2}, (int[]){2, 3, 6}));
    expect_alike(DRAW("{'layers':[{'image':'%s','slice':[2,2,6,4],%s}],'output':{%s}}", file, panels[_i].keys,
                      panels[_i].output),
                 repeated(cells, panels[_i].widths, panels[_i].heights), 0, panels[_i].keys);
}
END_TEST

START_TEST(slices_may_meet_but_not_cross)
{
    const char *file = png_of(bitmap_filled(5, 5, 9, 8, 7, 255));
    expect_alike(DRAW("{'layers':[{'image':'%s','slice':'50%%','width':20}]}", file),
                 bitmap_filled(20, 20, 9, 8, 7, 255), 0, "halves");
    struct attempt crossed = attempt_scene(text_of("{'layers':[{'image':'%s','slice':3}]}", file));
    ck_assert_str_eq(crossed.error.pointer, "/layers/0/slice");
}
END_TEST

static const char *const resizings[] = {"'x':0", "'width':13", "'width':70,'height':31,'crop':{'x':3,'y':2}",
                                        "'width':64,'filter':'nearest','rotate':90"};

START_TEST(a_palette_gives_the_picture_of_a_recoloured_file)
{
    static const uint8_t colours[][3] = {{200, 100, 50}, {0, 0, 255}, {200, 100, 51}, {255, 0, 255}};
    uint64_t seed = 2;
    struct bitmap before = bitmap_noise(32, 20, false, &seed), after = bitmap_filled(32, 20, 0, 0, 0, 0);
    for (int i = 0; i < 32 * 20; i++) {
        int colour = random_between(&seed, 0, 3);
        memcpy(before.pixels + 4 * i, colours[colour], 3);
        memcpy(after.pixels + 4 * i, colours[colour < 2 ? !colour : colour], 3);
        after.pixels[4 * i + 3] = colour == 3 ? 0 : before.pixels[4 * i + 3];
    }
    EACH_ISA (isa)
        expect_alike(
            DRAW_LAYERS(
                70, 70,
                "{'image':'%s',%s,'palette':{'#c86432':'blue','blue':'#c86432','magenta':'transparent'}}",
                png_oriented(before, 1 + 5 * (_i % 2)), resizings[_i]),
            DRAW_LAYERS(70, 70, "{'image':'%s',%s}", png_oriented(after, 1 + 5 * (_i % 2)), resizings[_i]), 1,
            resizings[_i]);
}
END_TEST

START_TEST(a_channel_is_shown_as_stored_even_where_clear)
{
    static const char *const names[] = {"r", "g", "b", "a", "rgb"};
    uint64_t seed = 3;
    struct bitmap file = bitmap_noise(40, 9, false, &seed), want = bitmap_filled(40, 9, 0, 0, 0, 255);
    for (int i = 0; i < 40 * 9; i++) {
        file.pixels[4 * i + 3] *= i > 80;
        for (int c = 0; c < 3; c++)
            want.pixels[4 * i + c] = file.pixels[4 * i + (_i == 4 ? c : _i)];
    }
    expect_alike(DRAW("{'layers':[{'image':'%s','channel':'%s'}]}", png_of(file), names[_i]), want, 0,
                 names[_i]);
    expect_alike(DRAW("{'canvas':{'blending':'linear'},'layers':[{'image':'%s','channel':'%s','width':17}]}",
                      png_of(file), names[_i]),
                 DRAW("{'canvas':{'blending':'linear'},'layers':[{'image':'%s','width':17}]}", png_of(want)),
                 1, "resized");
}
END_TEST

START_TEST(an_equation_or_an_hdr_canvas_filters_linearly)
{
    uint64_t seed = 4;
    const char *file = png_of(bitmap_noise(8, 8, true, &seed));
    const char *start = text_of(_i ? "{'canvas':{'range':'hdr'},'layers':[{'image':'%s','width':30"
                                   : "{'layers':[{'image':'%s','width':30,'blend':'Blend One Zero'",
                                file);
    expect_alike(DRAW("%s}]}", start), DRAW("{'layers':[{'image':'%s','width':30,'filter':'linear'}]}", file),
                 0, "unstated");
    expect_alike(DRAW("%s,'filter':'lanczos'}]}", start),
                 DRAW("{'layers':[{'image':'%s','width':30}]}", file), 0, "stated");
}
END_TEST

static const char *const poses[] = {"'rotate':20", "'rotate':45,'tile':{'gap':3}",
                                    "'rotate':-70,'blend':'Blend One Zero'",
                                    "'corners':[[3,1],[38,6],[30,37],[1,30]]"};

START_TEST(nearest_makes_no_new_colour_in_any_pose)
{
    struct bitmap file = bitmap_filled(4, 4, 255, 0, 0, 255);
    for (int i = 0; i < 16; i += 3)
        file.pixels[4 * i + 2] = 255;
    struct bitmap got = DRAW_LAYERS(40, 40, "{'image':'%s','zoom':6,'anchor':'center','filter':'nearest',%s}",
                                    png_of(file), poses[_i]);
    for (int i = 0; i < 4 * 40 * 40; i++)
        ck_assert_msg(got.pixels[i] % 255 == 0, "%s: %d", poses[_i], got.pixels[i]);
    ck_assert_double_gt(covered_area(got), 24 * 24 - 12);
}
END_TEST

START_TEST(a_colour_mask_leaves_the_other_channels_as_they_were)
{
    static const char *const masks[] = {"R", "GA", "BR", "6"};
    static const int wants[][3] = {{48, 32, 64}, {16, 96, 64}, {48, 32, 192}, {16, 96, 192}};
    expect_alike(DRAW_LAYERS(40, 2,
                             "{'fill':'#102040'},{'fill':'#204080','blend':'Blend One One ColorMask %s'}",
                             masks[_i]),
                 bitmap_filled(40, 2, wants[_i][0], wants[_i][1], wants[_i][2], 255), 0, masks[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, slices_keep_their_corners_and_never_bleed, 0, COUNT_OF(panels));
    tcase_add_loop_test(tests, a_colour_mask_leaves_the_other_channels_as_they_were, 0, 4);
    tcase_add_test(tests, slices_may_meet_but_not_cross);
    tcase_add_loop_test(tests, a_palette_gives_the_picture_of_a_recoloured_file, 0, COUNT_OF(resizings));
    tcase_add_loop_test(tests, a_channel_is_shown_as_stored_even_where_clear, 0, 5);
    tcase_add_loop_test(tests, an_equation_or_an_hdr_canvas_filters_linearly, 0, 2);
    tcase_add_loop_test(tests, nearest_makes_no_new_colour_in_any_pose, 0, COUNT_OF(poses));
}
