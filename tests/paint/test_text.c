#include "core/simd/isa.h"
#include "tests/paint/drawn_text.h"

#define WORDS "Compositing is associative when colour is premultiplied"
#define HEBREW "\u05e9\u05dc\u05d5\u05dd"
#define GRIN "\U0001f600"

enum { MARGIN = 40 };

static void expect_alike(struct text text, int width, int height, const char *plain)
{
    struct text want = {.string = plain, .style.size = text.style.size, .align = text.align};
    ck_assert_msg(difference(picture_of(text, width, height), picture_of(want, width, height)) == 0,
                  "not as \"%s\"", plain);
}

static const struct text samples[] = {
    {.string = "fjord " WORDS, .style.italic = true},
    {.string = "Stroke",
     .style.size = 50,
     .style.weight = 700,
     .stroke_width = 4.5,
     .stroke_colour = {1, 0, 0, 1}},
    {.string = HEBREW " \u0928\u092e\u0938\u094d\u0924\u0947 " GRIN},
    {.string = "\u16a0\u16a2",
     .style.size = 90,
     .style.weight = 900,
     .style.italic = true}, /* Neither style is installed. */
    {.string = "g", .style.size = 700, .line_height = 1},
};

START_TEST(the_ink_is_what_the_extent_says)
{
    struct rect said = extent_of(samples[_i], 300, 0).ink, window = rect_grown(said, MARGIN), found = {0};
    struct picture picture = window_of(samples[_i], 300, 0, window);
    for (int y = 0; y < picture.height; y++) {
        for (int x = 0; x < picture.width; x++) {
            if (image_pixel(&picture, x, y)[3] > 0)
                found = rect_around(found, rect_at(window.left + x, window.top + y, 1, 1));
        }
    }
    ck_assert(rect_holds(said, found));
    ck_assert(rect_holds(rect_grown(found, samples[_i].style.weight == 900 ? 16 : 2), said));
    image_free(&picture);
}
END_TEST

START_TEST(a_window_shows_the_same_pixels_on_every_instruction_set)
{
    struct picture whole = window_of(samples[_i], 300, 0, rect_at(0, 0, 400, 800));
    struct picture part = whole;
    part.pixels = image_pixel(&whole, 17, 13);
    part.width = 201;
    part.height = 700;
    for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
        isa_choose(isa);
        struct picture window = window_of(samples[_i], 300, 0, rect_at(17, 13, 201, 700));
        ck_assert_double_lt(image_rms_difference(&window, &part), 0.02);
        image_free(&window);
    }
    image_free(&whole);
}
END_TEST

START_TEST(lines_break_between_words_and_fit_the_width)
{
    expect_alike((struct text){.string = WORDS}, 150, 0,
                 "Compositing is\nassociative\nwhen colour is\npremultiplied");
    expect_alike((struct text){.string = "iiii mmmmmm"}, 80, 0, "iiii\nmmmm\nmm");
    expect_alike((struct text){.string = "pre\u00admultiplied"}, 110, 0, "pre\u2010\nmultiplied");
    struct text_extent natural = extent_of((struct text){.string = WORDS}, 0, 0);
    ck_assert_int_eq(natural.height, 30);
    ck_assert_int_eq(extent_of((struct text){.string = WORDS}, natural.width, 0).height, 30);
    ck_assert_int_eq(extent_of((struct text){.string = WORDS}, natural.width - 1, 0).height, 60);
}
END_TEST

START_TEST(every_kind_of_line_end_is_one_break)
{
    expect_alike((struct text){.string = "a\r\nb\rc\u2028d\a\n"}, 0, 0, "a\nb\nc\nd");
    ck_assert_int_eq(extent_of((struct text){.string = "a\r\n\r\nb\r\n"}, 0, 0).height, 90);
    struct text_extent empty = extent_of((struct text){.string = ""}, 0, 0);
    ck_assert(empty.width == 1 && empty.height == 30 && rect_is_empty(empty.ink));
}
END_TEST

START_TEST(what_is_cut_off_ends_in_an_ellipsis)
{
    expect_alike((struct text){.string = "one\ntwo\nthree", .max_lines = 2}, 0, 0, "one\ntwo\u2026");
    expect_alike((struct text){.string = "one\ntwo\nthree"}, 0, 89, "one\ntwo\u2026");
    expect_alike((struct text){.string = "one\ntwo\nthree"}, 0, 5, "one\u2026");
    expect_alike((struct text){.string = "mmmmmmmmm", .max_lines = 1}, 80, 0, "mmm\u2026");
    ck_assert_double_eq(difference(picture_of((struct text){.string = "one\ntwo", .max_lines = 2}, 0, 60),
                                   picture_of((struct text){.string = "one\ntwo"}, 0, 0)),
                        0);
}
END_TEST

START_TEST(text_shrinks_to_the_largest_size_that_fits)
{
    int size = 60;
    while (extent_of((struct text){.string = WORDS, .style.size = size}, 380, 0).height > 100)
        size--;
    ck_assert_double_eq(
        difference(picture_of((struct text){.string = WORDS, .style.size = 60, .min_size = 8}, 380, 100),
                   picture_of((struct text){.string = WORDS, .style.size = size}, 380, 100)),
        0);
    ck_assert_double_eq(
        difference(picture_of((struct text){.string = WORDS, .style.size = 60, .min_size = 40.5}, 380, 100),
                   picture_of((struct text){.string = WORDS, .style.size = 40.5}, 380, 100)),
        0);
    /* Shrinking comes before splitting a word. */
    ck_assert_int_lt(
        extent_of((struct text){.string = "premultiplied", .style.size = 60, .min_size = 8}, 130, 0).height,
        35);
}
END_TEST

START_TEST(alignment_follows_the_direction_of_the_paragraph)
{
    static const struct {
        const char *string;
        enum text_align align;
        double share;
    } cases[] = {{"word", ALIGN_START, 0},   {"word", ALIGN_END, 1},        {"word", ALIGN_CENTER, 0.5},
                 {"word", ALIGN_JUSTIFY, 0}, {"8 " HEBREW, ALIGN_START, 1}, {HEBREW, ALIGN_END, 0},
                 {HEBREW, ALIGN_LEFT, 0},    {HEBREW, ALIGN_RIGHT, 1}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct rect ink =
            extent_of((struct text){.string = cases[i].string, .align = cases[i].align}, 300, 0).ink;
        ck_assert_double_eq_tol(ink.left, (300 - rect_width(ink)) * cases[i].share, 3);
    }
    ck_assert_int_ge(extent_of((struct text){.string = WORDS, .align = ALIGN_JUSTIFY}, 300, 0).ink.right,
                     298);
    int top = extent_of((struct text){.string = "x"}, 0, 130).ink.top;
    ck_assert_int_eq(extent_of((struct text){.string = "x", .valign = VALIGN_MIDDLE}, 0, 130).ink.top,
                     top + 50);
    ck_assert_int_eq(extent_of((struct text){.string = "x", .valign = VALIGN_BOTTOM}, 0, 130).ink.top,
                     top + 100);
}
END_TEST

START_TEST(mixed_directions_are_put_in_visual_order)
{
    /* The second has the same letters as they should appear, forced to run from left to right. */
    expect_alike((struct text){.string = "a\u05d0\u05d1\u05d2z"}, 0, 0, "\u202da\u05d2\u05d1\u05d0z");
    expect_alike((struct text){.string = "\u05d0\u05d1bc\u05d2", .align = ALIGN_LEFT}, 0, 0,
                 "\u202d\u05d2bc\u05d1\u05d0");
}
END_TEST

START_TEST(an_isolate_is_ordered_by_itself_and_is_neutral_outside)
{
    static const char *const cases[][2] = {
        {"\u2068\u05d0\u05d1!\u2069 1 a", "\u202d!\u05d1\u05d0 1 a"},
        {"a\u2067b \u05d0\u2069c", "\u202da\u05d0 bc"},
        {"\u05d0\u2066b \u2067c \u05d1\u2069 d\u2069\u05d2", "\u202d\u05d2b \u05d1 c d\u05d0"},
        {"a\u2069 \u2067b \u05d0", "\u202da \u05d0 b"},
    };
    expect_alike((struct text){.string = cases[_i][0], .align = ALIGN_LEFT}, 0, 0, cases[_i][1]);
}
END_TEST

START_TEST(any_order_of_directional_controls_is_set)
{
    static const gunichar codes[] = {'a',    0x5d0,  '1',    ',',    '(',    ')',    0x301,
                                     0x202b, 0x202c, 0x2066, 0x2067, 0x2068, 0x2069, 0x2069};
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++) {
        g_autoptr(GString) string = g_string_new("x");
        for (int left = i % 50 ? 9 : 2000; left > 0; left--)
            g_string_append_unichar(string, codes[random_between(&seed, 0, COUNT_OF(codes) - 1)]);
        ck_assert(!rect_is_empty(extent_of((struct text){.string = string->str}, 0, 0).ink));
    }
}
END_TEST

START_TEST(a_stroke_lies_outside_the_letters_and_inside_the_box)
{
    struct text plain = {.string = "HI", .style.size = 80, .style.fill.colour = {0, 0, 1, 0.2f}},
                stroked = plain;
    stroked.stroke_width = 3;
    stroked.stroke_colour = (struct colour){1, 0, 0, 1};
    struct text_extent before = extent_of(plain, 0, 0), after = extent_of(stroked, 0, 0);
    ck_assert(after.width == before.width + 6 && rect_width(after.ink) == rect_width(before.ink) + 6);
    struct picture without = picture_of(plain, 0, 0), with = picture_of(stroked, 0, 0);
    ck_assert_int_gt(count_of(&without, 0x0000ff33), 1000);
    ck_assert_double_eq_tol(count_of(&with, 0x0000ff33), count_of(&without, 0x0000ff33), 20);
    ck_assert_int_gt(count_of(&with, 0xff0000ff), 800);
    image_free(&without);
    image_free(&with);
}
END_TEST

START_TEST(emoji_keep_their_colours)
{
    struct picture picture =
        picture_of((struct text){.string = GRIN, .style.size = 100, .style.fill.colour = {0, 0, 1, 1}}, 0, 0);
    const uint8_t *forehead = image_pixel(&picture, 62, 40);
    ck_assert(forehead[0] > 220 && forehead[1] > 170 && forehead[2] < 120 && forehead[3] == 255);
    image_free(&picture);
}
END_TEST

START_TEST(fonts_are_found_however_they_are_spelled_or_else_suggested)
{
    struct text serif = {.string = WORDS, .style.font = "Noto Serif"};
    ck_assert_double_gt(difference(picture_of(serif, 0, 0), picture_of((struct text){.string = WORDS}, 0, 0)),
                        1);
    ck_assert_double_eq(
        difference(picture_of(serif, 0, 0),
                   picture_of((struct text){.string = WORDS, .style.font = "noto-SERIF"}, 0, 0)),
        0);
    ck_assert_double_eq(difference(picture_of(serif, 0, 0),
                                   picture_of((struct text){.string = WORDS, .style.font = "serif"}, 0, 0)),
                        0);
    struct error error = refusal_of((struct text){.string = "x", .style.font = "Nato Serif"}, &never);
    ck_assert(error.status == STATUS_BAD_SCENE && strstr(error.detail, "\"Noto Serif\""));
}
END_TEST

START_TEST(hostile_text_stays_small)
{
    GString *marks = g_string_new("a"), *wide = g_string_new("");
    for (int i = 0; i < 5000; i++) {
        g_string_append(marks, "\u0301");
        g_string_append(wide, "\ufdfd");
    }
    ck_assert_int_lt(rect_height(extent_of((struct text){.string = marks->str}, 0, 0).ink), 200);
    struct text huge = {.string = wide->str, .style.size = 4096, .stroke_width = 512};
    struct text_extent extent = extent_of(huge, 0, 0);
    ck_assert(extent.width > 10000000 && extent.seconds > 10 && extent.working_nbytes < 4 << 20);
    ck_assert_int_eq(extent_of((struct text){.string = wide->str}, 1, 0).height, 5000L * 30);
    file_free(marks);
    file_free(wide);
}
END_TEST

START_TEST(cancelled_text_stops)
{
    struct deadline cancelled = {.cancelled = true};
    struct text text = completed((struct text){.string = WORDS});
    struct error error = refusal_of(text, &cancelled);
    ck_assert_int_eq(error.status, STATUS_CANCELLED);
    struct set_text set = set_text(&text, 0, 0, 1);
    struct picture picture = image_blank(PIXELS_RGBA8, 50, 50);
    ck_assert(!text_draw(set.layout, &(struct text_window){&picture, .end_row = 50}, &cancelled, &error));
    image_free(&picture);
    set_text_free(&set);
}
END_TEST

struct errand {
    pthread_t thread;
    struct text text;
    struct set_text set;
    struct picture picture;
};

static void *lay_out(void *context)
{
    struct errand *errand = context;
    errand->set = set_text(&errand->text, 300, 0, 1);
    return NULL;
}

static void *draw(void *context)
{
    struct errand *errand = context;
    text_draw(errand->set.layout, &(struct text_window){&errand->picture, .end_row = 200}, &never,
              &(struct error){0});
    return NULL;
}

static void run_all(struct errand *errands, int count, void *(*step)(void *))
{
    for (int i = 0; i < count; i++)
        ck_assert_int_eq(pthread_create(&errands[i].thread, NULL, step, &errands[i]), 0);
    for (int i = 0; i < count; i++)
        pthread_join(errands[i].thread, NULL);
}

START_TEST(threads_draw_what_others_laid_out)
{
    struct errand errands[2 * COUNT_OF(samples)];
    for (int i = 0; i < COUNT_OF(errands); i++)
        errands[i] = (struct errand){.text = completed(samples[i / 2]),
                                     .picture = image_blank(PIXELS_RGBA8, 400, 200)};
    run_all(errands, COUNT_OF(errands), lay_out);
    run_all(errands, COUNT_OF(errands), draw);
    for (int i = 0; i < COUNT_OF(errands); i++) {
        ck_assert_double_eq(difference(errands[i].picture, picture_of(errands[i].text, 300, 0)), 0);
        set_text_free(&errands[i].set);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_ink_is_what_the_extent_says, 0, COUNT_OF(samples));
    tcase_add_loop_test(tests, a_window_shows_the_same_pixels_on_every_instruction_set, 0, COUNT_OF(samples));
    tcase_add_test(tests, lines_break_between_words_and_fit_the_width);
    tcase_add_test(tests, every_kind_of_line_end_is_one_break);
    tcase_add_test(tests, what_is_cut_off_ends_in_an_ellipsis);
    tcase_add_test(tests, text_shrinks_to_the_largest_size_that_fits);
    tcase_add_test(tests, alignment_follows_the_direction_of_the_paragraph);
    tcase_add_test(tests, mixed_directions_are_put_in_visual_order);
    tcase_add_loop_test(tests, an_isolate_is_ordered_by_itself_and_is_neutral_outside, 0, 4);
    tcase_add_test(tests, any_order_of_directional_controls_is_set);
    tcase_add_test(tests, a_stroke_lies_outside_the_letters_and_inside_the_box);
    tcase_add_test(tests, emoji_keep_their_colours);
    tcase_add_test(tests, fonts_are_found_however_they_are_spelled_or_else_suggested);
    tcase_add_test(tests, hostile_text_stays_small);
    tcase_add_test(tests, cancelled_text_stops);
    tcase_add_test(tests, threads_draw_what_others_laid_out);
}
