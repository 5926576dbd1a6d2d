#include <math.h>
#include <string.h>

#include "tests/support/drawing.h"
#include "tests/support/image_files.h"
#include "tests/support/suite.h"

/* What EXIF calls each orientation does to the stored picture. */
static struct bitmap oriented(struct bitmap stored, int orientation)
{
    int w = stored.width, h = stored.height;
    struct bitmap upright = bitmap_filled(orientation < 5 ? w : h, orientation < 5 ? h : w, 0, 0, 0, 0);
    for (int y = 0; y < upright.height; y++) {
        for (int x = 0; x < upright.width; x++) {
            const int from[][2] = {{x, y}, {w - 1 - x, y}, {w - 1 - x, h - 1 - y}, {x, h - 1 - y},
                                   {y, x}, {y, h - 1 - x}, {w - 1 - y, h - 1 - x}, {w - 1 - y, x}};
            memcpy(bitmap_at(upright, x, y),
                   bitmap_at(stored, from[orientation - 1][0], from[orientation - 1][1]), 4);
        }
    }
    return upright;
}

START_TEST(an_oriented_file_acts_like_an_upright_one)
{
    static const char *const keys[] = {"'x':0",
                                       "'crop':{'x':3,'y':1,'width':11,'height':9}",
                                       "'rotate':25,'flip':'vertical'",
                                       "'crop':{'x':2,'y':5},'width':30,'height':12,'position':'top'",
                                       "'tile':true",
                                       "'crop':{'width':20,'height':16},'width':10,'filter':'nearest'"};
    uint64_t seed = 1;
    struct bitmap stored = bitmap_noise(37, 22, true, &seed);
    for (int i = 0; i < COUNT_OF(keys); i++)
        expect_alike(DRAW_LAYERS(50, 50, "{'image':'%s',%s}", png_oriented(stored, _i), keys[i]),
                     DRAW_LAYERS(50, 50, "{'image':'%s',%s}", png_of(oriented(stored, _i)), keys[i]), i > 1,
                     keys[i]);
}
END_TEST

static const struct {
    const char *keys;
    int orientation;
} exact_turns[] = {
    {"'flip':'horizontal'", 2},
    {"'rotate':180", 3},
    {"'flip':'both'", 3},
    {"'flip':'vertical'", 4},
    {"'rotate':90", 6},
    {"'rotate':-270", 6},
    {"'rotate':270", 8},
    {"'rotate':720", 1},
    {"'flip':'vertical','rotate':90", 5},
    {"'flip':'both','rotate':180", 1},
};

START_TEST(flips_and_quarter_turns_are_exact)
{
    uint64_t seed = _i;
    struct bitmap picture = bitmap_noise(41, 18, true, &seed);
    expect_alike(DRAW("{'layers':[{'image':'%s',%s}]}", png_of(picture), exact_turns[_i].keys),
                 oriented(picture, exact_turns[_i].orientation), 0, exact_turns[_i].keys);
}
END_TEST

static const struct {
    const char *keys;
    int width, height;
    struct rect drawn;
} fits[] = {
    {"'width':10", 10, 5, {0, 0, 10, 5}},
    {"'height':30", 60, 30, {0, 0, 60, 30}},
    {"'width':9,'height':33", 9, 33, {0, 0, 9, 33}},
    {"'width':9,'height':33,'fit':'fill'", 9, 33, {0, 0, 9, 33}},
    {"'width':20,'height':20,'fit':'contain'", 20, 20, {0, 5, 20, 15}},
    {"'width':100,'height':20,'fit':'contain','position':'right'", 100, 20, {60, 0, 100, 20}},
    {"'width':20,'height':20,'fit':'inside'", 20, 10, {0, 0, 20, 10}},
    {"'width':99,'fit':'inside'", 40, 20, {0, 0, 40, 20}},
    {"'width':2,'height':900,'fit':'fill'", 2, 900, {0, 0, 2, 900}},
};

START_TEST(a_layer_and_the_output_fit_their_box_alike)
{
    const char *image = png_of(bitmap_filled(40, 20, 200, 100, 50, 255));
    struct bitmap want = bitmap_filled(fits[_i].width, fits[_i].height, 0, 0, 0, 0);
    for (int y = fits[_i].drawn.top; y < fits[_i].drawn.bottom; y++)
        for (int x = fits[_i].drawn.left; x < fits[_i].drawn.right; x++)
            memcpy(bitmap_at(want, x, y), (uint8_t[]){200, 100, 50, 255}, 4);
    expect_alike(DRAW("{'layers':[{'image':'%s',%s}]}", image, fits[_i].keys), want, 0, "layer");
    expect_alike(DRAW("{'layers':[{'image':'%s'}],'output':{%s}}", image, fits[_i].keys), want, 0,
                 "lone image");
    expect_alike(
        DRAW("{'layers':[{'image':'%s'},{'image':'%s'}],'output':{%s}}", image, image, fits[_i].keys), want,
        0, "output");
}
END_TEST

START_TEST(cover_cuts_an_odd_pixel_from_the_top_or_the_left)
{
    uint64_t seed = 1;
    struct bitmap picture = bitmap_noise(8 + 3 * _i, 11 - 3 * _i, true, &seed);
    expect_alike(DRAW("{'layers':[{'image':'%s','width':8,'height':8}]}", png_of(picture)),
                 bitmap_part(picture, rect_at(2 * _i, 2 - 2 * _i, 8, 8)), 0, "cover");
}
END_TEST

START_TEST(nothing_outside_a_crop_shows_in_its_thumbnail)
{
    struct picture framed = image_blank(PIXELS_RGBA8, 160, 160);
    memset(framed.pixels, 255, picture_nbytes(&framed));
    for (int i = 0; i < 120 * 120; i++)
        memset(image_pixel(&framed, 21 + i % 120, 21 + i / 120), 20, 3);
    GString *file = image_encode(&framed, (struct file_options){.format = _i, .quality = 100, .depth = 8});
    char *image = g_base64_encode((const guchar *)file->str, file->len);
    for (int side = 8; side <= 32; side *= 2)
        expect_alike(
            DRAW("{'layers':[{'image':'%s','crop':{'x':21,'y':21,'width':120,'height':120},'width':%d}]}",
                 image, side),
            bitmap_filled(side, side, 20, 20, 20, 255), 1, format_name(_i));
    g_free(image);
    file_free(file);
    image_free(&framed);
}
END_TEST

/* A JPEG that is only shrunk is resized as planes. The same pixels in a PNG are resized as RGB. */
START_TEST(a_jpegs_planes_shrink_to_the_picture_of_its_pixels)
{
    static const char *const filters[] = {"lanczos", "cubic", "linear", "box"};
    uint64_t seed = _i;
    int width = random_between(&seed, 9, _i < 12 ? 90 : 700),
        height = random_between(&seed, 9, _i < 12 ? 90 : 1100);
    struct picture shaded = image_shaded(width, height, 0);
    GString *file = jpeg_file(
        &shaded, (struct jpeg_recipe){
                     .quality = 95, .across = 1 + _i % 2, .down = 1 + _i % 2, .progressive = _i % 3 == 0});
    g_autofree char *jpeg = g_base64_encode((const guchar *)file->str, file->len);
    const char *png = png_of(DRAW("{'layers':[{'image':'%s'}]}", jpeg));
    for (int round = 0; round < 4; round++) {
        const char *keys = text_of("'width':%d,'height':%d,'fit':'%s','filter':'%s'",
                                   width * random_between(&seed, 15, 99) / 100 + 1,
                                   height * random_between(&seed, 15, 99) / 100 + 1,
                                   round % 2 ? "cover" : "fill", filters[(round + _i / 2) % 4]);
        expect_alike(DRAW("{'layers':[{'image':'%s',%s}]}", jpeg, keys),
                     DRAW("{'layers':[{'image':'%s',%s}]}", png, keys), 5, keys);
    }
    file_free(file);
    image_free(&shaded);
}
END_TEST

START_TEST(anchors_place_the_box_and_offsets_move_inwards)
{
    static const char *const names[] = {"top-left", "top",         "top-right", "left",        "center",
                                        "right",    "bottom-left", "bottom",    "bottom-right"};
    struct bitmap got = DRAW_LAYERS(30, 30,
                                    "{'x':5,'y':5,'width':20,'height':10,'layers':[{'fill':'red','width':2,'"
                                    "height':2,'x':'10%%','y':1,'anchor':'%s'}]}",
                                    names[_i]);
    int x = 5 + (int[]){2, 11, 16}[_i % 3], y = 5 + (int[]){1, 5, 7}[_i / 3];
    ck_assert_double_eq(covered_area(got), 4);
    ck_assert_double_eq(covered_area(bitmap_part(got, rect_at(x, y, 2, 2))), 4);
}
END_TEST

START_TEST(tiles_equal_the_same_layers_placed_one_by_one)
{
    static const struct {
        int width, height, gap;
        const char *keys;
    } cases[] = {{7, 5, 0, ""},
                 {1, 1, 0, ""},
                 {40, 3, 1, ""},
                 {6, 9, 50, ""},
                 {10, 10, 3, ",'shadow':{'x':6,'y':-5,'blur':1}"},
                 {9, 8, 0, ",'blur':2"}};
    uint64_t seed = _i;
    int step_x = cases[_i].width + cases[_i].gap, step_y = cases[_i].height + cases[_i].gap;
    const char *layer =
        text_of("'image':'%s'%s", png_of(bitmap_noise(cases[_i].width, cases[_i].height, false, &seed)),
                cases[_i].keys);
    const char *rows = "{'fill':'transparent'}";
    for (int y = 2 - 2 * step_y; y < 9 + 2 * step_y; y += step_y) {
        const char *row = "";
        for (int x = 3 - 4 * step_x; x < 70 + 2 * step_x; x += step_x)
            row = text_of("%s,{%s,'x':%d,'y':%d}", row, layer, x + 400, y + 400);
        rows = text_of("%s%s", rows, row);
    }
    expect_alike(DRAW_LAYERS(70, 9, "{%s,'x':3,'y':2,'tile':{'gap':%d}}", layer, cases[_i].gap),
                 DRAW_LAYERS(70, 9, "{'x':-400,'y':-400,'width':900,'height':900,'layers':[%s]}", rows), 1,
                 "tiles");
}
END_TEST

START_TEST(turned_tiles_have_no_seams)
{
    expect_alike(DRAW_LAYERS(600, 40, "{'image':'%s','tile':true,'rotate':17}",
                             png_of(bitmap_filled(5, 3, 9, 99, 199, 255))),
                 bitmap_filled(600, 40, 9, 99, 199, 255), 0, "seams");
    ck_assert_double_eq_tol(
        covered_area(
            DRAW_LAYERS(400, 400, "{'fill':'red','width':5,'height':5,'tile':{'gap':5},'rotate':31}")),
        40000, 100);
}
END_TEST

START_TEST(shapes_cover_their_area)
{
    static const struct {
        const char *keys;
        double area;
    } shapes[] = {
        {"'width':50,'height':40,'anchor':'center','rotate':33", 2000},
        {"'width':90,'height':1,'anchor':'center','rotate':45", 90},
        {"'width':81,'height':81,'radius':'50%'", M_PI * 81 * 81 / 4},
        {"'width':90,'height':30,'radius':'50%'", M_PI * 90 * 30 / 4},
        {"'width':90,'height':30,'radius':999", 60 * 30 + M_PI * 15 * 15},
        {"'corners':[[30,10],[70,10],[90,90],[10,90]]", 4800},
        {"'corners':[['20%',0],[0,0],[0,20],[20,20]]", 400},
        {"'width':20,'height':20,'anchor':'center','blur':9", 400},
    };
    const char *contents[] = {"'fill':'red'",
                              text_of("'image':'%s'", png_of(bitmap_filled(64, 64, 255, 0, 0, 255))),
                              "'layers':[{'fill':'red'}]"};
    for (int i = 0; i < COUNT_OF(shapes); i++)
        ck_assert_double_eq_tol(covered_area(DRAW_LAYERS(100, 100, "{%s,%s}", contents[_i], shapes[i].keys)),
                                shapes[i].area, shapes[i].area * 0.01);
}
END_TEST

START_TEST(the_canvas_just_holds_a_turned_first_layer)
{
    struct bitmap got = DRAW(
        "{'layers':[{'fill':'blue','visible':false},{'fill':'red','width':60,'height':20,'rotate':30}]}");
    ck_assert(got.width == 62 && got.height == 48);
    ck_assert_double_eq_tol(covered_area(got), 1200, 2);
}
END_TEST

START_TEST(fine_detail_in_perspective_turns_grey_rather_than_into_bands)
{
    struct bitmap got = DRAW_LAYERS(100, 100,
                                    "{'fill':{'checker':1,'stops':['black','white']},'width':900,'height':"
                                    "900,'corners':[[20,0],[80,0],[100,100],[0,100]]}");
    expect_alike(bitmap_part(got, (struct rect){25, 3, 75, 97}), bitmap_filled(50, 94, 128, 128, 128, 255), 3,
                 "checker");
}
END_TEST

START_TEST(pixel_art_stays_hard_in_perspective)
{
    uint64_t seed = 1;
    const char *image = png_of(bitmap_noise(6, 6, true, &seed));
    expect_alike(DRAW_LAYERS(60, 60,
                             "{'image':'%s','filter':'nearest','corners':[[0,0],[60,0],[60,60],[0,60]]}",
                             image),
                 DRAW_LAYERS(60, 60, "{'image':'%s','filter':'nearest','width':60}", image), 0, "pixel art");
}
END_TEST

START_TEST(colour_hidden_under_clear_pixels_never_shows)
{
    static const char *const keys[] = {
        "'width':13", "'width':77,'filter':'cubic'", "'rotate':30",
        "'blur':4",   "'tile':true,'rotate':5",      "'corners':[[0,0],[9,2],[11,12],[1,9]]"};
    struct bitmap picture = bitmap_filled(32, 32, 255, 0, 0, 0);
    for (int i = 0; i < 13 * 18; i++)
        memset(bitmap_at(picture, 7 + i % 18, 9 + i / 18), 255, 4);
    struct bitmap got = DRAW("{'layers':[{'image':'%s',%s}]}", png_of(picture), keys[_i]);
    for (int i = 0; i < got.width * got.height; i++)
        if (bitmap_at(got, i, 0)[3])
            EXPECT_PIXEL(got, i, 0, 255, 255, 255, bitmap_at(got, i, 0)[3]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, pixel_art_stays_hard_in_perspective);
    tcase_add_loop_test(tests, an_oriented_file_acts_like_an_upright_one, 2, 9);
    tcase_add_loop_test(tests, flips_and_quarter_turns_are_exact, 0, COUNT_OF(exact_turns));
    tcase_add_loop_test(tests, a_layer_and_the_output_fit_their_box_alike, 0, COUNT_OF(fits));
    tcase_add_loop_test(tests, cover_cuts_an_odd_pixel_from_the_top_or_the_left, 0, 2);
    tcase_add_loop_test(tests, nothing_outside_a_crop_shows_in_its_thumbnail, FORMAT_PNG, FORMAT_WEBP + 1);
    tcase_add_loop_test(tests, a_jpegs_planes_shrink_to_the_picture_of_its_pixels, 0, 18);
    tcase_add_loop_test(tests, anchors_place_the_box_and_offsets_move_inwards, 0, 9);
    tcase_add_loop_test(tests, tiles_equal_the_same_layers_placed_one_by_one, 0, 6);
    tcase_add_test(tests, turned_tiles_have_no_seams);
    tcase_add_loop_test(tests, shapes_cover_their_area, 0, 3);
    tcase_add_test(tests, the_canvas_just_holds_a_turned_first_layer);
    tcase_add_test(tests, fine_detail_in_perspective_turns_grey_rather_than_into_bands);
    tcase_add_loop_test(tests, colour_hidden_under_clear_pixels_never_shows, 0, 6);
}
