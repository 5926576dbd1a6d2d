/* Runs and their styles, and what layout asks of text. */
#include "tests/paint/drawn_text.h"

#define WORDS "Compositing is associative when colour is premultiplied"
#define RED 0xff0000ffu
#define BLUE 0x0000ffffu

static struct text_style style_of(double size, float red, float blue)
{
    return (struct text_style){.size = size, .weight = 400, .fill.colour = {red, 0, blue, 1}};
}

static struct text_metrics metrics_of(struct text text, double width)
{
    text = completed(text);
    struct set_text set = set_text(&text, 0, 0, 1);
    struct text_metrics metrics = text_measure(set.shaped, width);
    set_text_free(&set);
    return metrics;
}

START_TEST(runs_of_other_colours_keep_their_kerning_and_joins)
{
    struct text plain = {.string = _i ? "\u0633\u0639\u064a\u062f" : "AVAV", .style.size = 80}, mixed = plain;
    size_t half = strlen(plain.string) / 2;
    mixed.runs = (struct text_run[]){{half, style_of(80, 1, 0)}, {half, style_of(80, 0, 1)}};
    mixed.run_count = 2;
    struct picture want = picture_of(plain, 0, 0), got = picture_of(mixed, 0, 0);
    for (int i = 0; i < 400 * 200; i++) {
        if (image_pixel(&want, i % 400, i / 400)[3] != image_pixel(&got, i % 400, i / 400)[3])
            ck_abort_msg("alpha differs at %d, %d", i % 400, i / 400);
    }
    ck_assert(count_of(&got, RED) > 200 && count_of(&got, BLUE) > 200);
    ck_assert_int_eq(count_of(&got, RED) + count_of(&got, BLUE), count_of(&want, 0x000000ff));
    image_free(&want);
    image_free(&got);
}
END_TEST

START_TEST(runs_shrink_together_and_the_ellipsis_takes_the_last_style)
{
    struct text_run large[] = {{4, style_of(80, 1, 0)}, {8, style_of(40, 0, 1)}},
                    small[] = {{4, style_of(40, 1, 0)}, {8, style_of(20, 0, 1)}};
    struct text shrunk = {.string = "big smallest",
                          .style.size = 40,
                          .runs = large,
                          .run_count = 2,
                          .min_size = 5,
                          .max_lines = 1};
    struct text want = {.string = shrunk.string, .runs = small, .run_count = 2, .max_lines = 1};
    ck_assert_double_eq_tol(metrics_of(want, INFINITY).height, 60, 1e-3);
    int width = extent_of(want, 0, 0).width;
    ck_assert_double_eq(difference(picture_of(shrunk, width, 0), picture_of(want, width, 0)), 0);

    struct text cut = {.string = "big sm\u2026", .runs = small, .run_count = 2};
    width = extent_of(cut, 0, 0).width;
    ck_assert_double_eq(difference(picture_of(want, width, 0), picture_of(cut, width, 0)), 0);
}
END_TEST

START_TEST(a_gradient_lies_over_the_box)
{
    static const struct stop stops[] = {{0.5f, {1, 0, 0, 1}}, {0.5f, {0, 0, 1, 1}}};
    struct text text = {
        .string = "HHHH",
        .style = {.size = 80, .fill = {FILL_LINEAR, .degrees = 90, .stops = stops, .stop_count = 2}}};
    struct picture left = window_of(text, 300, 0, rect_at(0, 0, 150, 120)),
                   right = window_of(text, 300, 0, rect_at(150, 0, 150, 120));
    ck_assert(count_of(&left, RED) > 500 && count_of(&left, BLUE) == 0);
    ck_assert(count_of(&right, BLUE) > 500 && count_of(&right, RED) == 0);
    image_free(&left);
    image_free(&right);
}
END_TEST

START_TEST(spacing_and_relative_sizes_change_the_width)
{
    double plain = metrics_of((struct text){.string = "HHHH"}, INFINITY).width;
    ck_assert_double_eq_tol(
        metrics_of((struct text){.string = "HHHH", .style.letter_spacing = 2.5}, INFINITY).width, plain + 10,
        1e-3);
    struct text relative = {.string = "HHHH", .style = {.size = 0.04, .size_is_relative = true}};
    ck_assert_double_eq_tol(metrics_of(relative, INFINITY).width, 2 * plain, 1e-3);
    struct text joined = {.string = "\u0633\u0639\u064a\u062f"}, spaced = joined;
    spaced.style.letter_spacing = 5;
    ck_assert_double_eq(metrics_of(spaced, INFINITY).width, metrics_of(joined, INFINITY).width);
}
END_TEST

START_TEST(a_decoration_is_unbroken_and_on_its_side_of_the_baseline)
{
    struct text text = {
        .string = "i i i",
        .style = {.size = 80, .decoration = _i ? DECORATION_LINE_THROUGH : DECORATION_UNDERLINE}};
    struct text_metrics metrics = metrics_of(text, INFINITY);
    int unbroken = 0, width = (int)metrics.width;
    for (int y = 0; y < 120; y++) {
        struct picture row = window_of(text, 0, 0, rect_at(0, y, width, 1));
        unbroken += count_of(&row, 0x000000ff) == width && (y < metrics.baseline) == _i;
        image_free(&row);
    }
    ck_assert_int_eq(unbroken, 4);
}
END_TEST

START_TEST(direction_and_language_are_obeyed)
{
    ck_assert_int_gt(
        extent_of((struct text){.string = "abc", .direction = TEXT_DIRECTION_RTL}, 300, 0).ink.left, 250);
    ck_assert_int_lt(
        extent_of((struct text){.string = "\u05d0", .direction = TEXT_DIRECTION_LTR}, 300, 0).ink.left, 5);
    struct text russian = {.string = "\u0431\u0433\u0442", .style.italic = true}, serbian = russian;
    serbian.style.lang = "sr";
    ck_assert_double_gt(difference(picture_of(russian, 0, 0), picture_of(serbian, 0, 0)), 0.5);
}
END_TEST

START_TEST(balance_evens_out_the_same_number_of_lines)
{
    struct text greedy = {.string = "aaa aaa aaa aaa aaa aaa"}, balanced = greedy;
    balanced.balance = true;
    ck_assert_double_eq(difference(picture_of(balanced, 200, 0),
                                   picture_of((struct text){.string = "aaa aaa aaa\naaa aaa aaa"}, 200, 0)),
                        0);
    ck_assert_double_gt(metrics_of(greedy, 200).width, metrics_of(balanced, 200).width);
}
END_TEST

START_TEST(a_box_of_the_measured_size_holds_the_same_lines_at_any_scale)
{
    struct text text =
        completed((struct text){.string = WORDS, .max_lines = 3, .stroke_width = _i, .stroke_colour.a = 1});
    for (int width = 60; width < 600; width += 37) {
        struct text_metrics metrics = metrics_of(text, width + 0.3), again = metrics_of(text, metrics.width);
        ck_assert(metrics.width <= width + 0.31 && again.width == metrics.width &&
                  again.height == metrics.height);
        struct set_text plain = set_text(&text, width + 0.3, 0, 1),
                        large = set_text(&text, metrics.width, metrics.height, 8);
        ck_assert_double_eq_tol(large.extent.ink.right / 8.0, plain.extent.ink.right, 1.5);
        ck_assert_double_eq_tol(large.extent.ink.bottom / 8.0, plain.extent.ink.bottom, 1.6);
        set_text_free(&plain);
        set_text_free(&large);
    }
}
END_TEST

START_TEST(bands_add_up_to_the_whole)
{
    struct text text = completed((struct text){.string = WORDS " \U0001f600 " WORDS,
                                               .line_height = 0.7,
                                               .style.decoration = DECORATION_UNDERLINE,
                                               .stroke_width = 1,
                                               .stroke_colour = {1, 0, 0, 1}});
    struct set_text set = set_text(&text, 150, 0, 1);
    struct rect ink = set.extent.ink;
    struct picture banded = image_blank(PIXELS_RGBA8, rect_width(ink), rect_height(ink));
    for (int y = 0; y < banded.height; y += 7) {
        struct text_window band = {&banded, ink.left, ink.top, y, MIN(y + 7, banded.height)};
        ck_assert(text_draw(set.layout, &band, &never, &(struct error){0}));
    }
    ck_assert_double_eq(difference(banded, drawn(&set, ink)), 0);
    set_text_free(&set);
}
END_TEST

START_TEST(sprites_are_charged_until_they_are_kept)
{
    struct text texts[] = {{.string = "\U0001f600\U0001f601\U0001f602"},
                           {.string = "stroked", .stroke_width = 3}};
    double first = extent_of(texts[_i], 0, 0).seconds;
    struct picture picture = picture_of(texts[_i], 0, 0);
    ck_assert_double_gt(first, 20 * extent_of(texts[_i], 0, 0).seconds);
    image_free(&picture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, runs_of_other_colours_keep_their_kerning_and_joins, 0, 2);
    tcase_add_test(tests, runs_shrink_together_and_the_ellipsis_takes_the_last_style);
    tcase_add_test(tests, a_gradient_lies_over_the_box);
    tcase_add_test(tests, spacing_and_relative_sizes_change_the_width);
    tcase_add_loop_test(tests, a_decoration_is_unbroken_and_on_its_side_of_the_baseline, 0, 2);
    tcase_add_test(tests, direction_and_language_are_obeyed);
    tcase_add_test(tests, balance_evens_out_the_same_number_of_lines);
    tcase_add_loop_test(tests, a_box_of_the_measured_size_holds_the_same_lines_at_any_scale, 0, 2);
    tcase_add_test(tests, bands_add_up_to_the_whole);
    tcase_add_loop_test(tests, sprites_are_charged_until_they_are_kept, 0, 2);
}
