#include <unistd.h>

#include "core/paint/fonts.h"
#include "core/paint/text/catalog.h"
#include "tests/paint/drawn_text.h"
#include "tests/paint/font_files.h"

#define RUNES "\u16a0\u16a2\u16a6"
#define HAN "\u9aa8\u5934\u76f4\u89d2"

static void use_scratch_folder(void)
{
    scratch_create();
    fonts_set_folder(scratch_path("fonts"));
}

/* Frees the file. */
static void install(const char *name, GString *file)
{
    scratch_write(name, file->str, file->len);
    g_string_free(file, TRUE);
}

static struct picture in_font(const char *string, const char *font, const char *lang)
{
    struct text text = {.string = string, .style = {.font = font, .lang = lang, .size = 40}};
    struct rect ink = extent_of(text, 0, 0).ink;
    return window_of(text, 0, 0, rect_at(ink.left, ink.top, 200, 60));
}

static bool look_alike(const char *string, const char *font, const char *other)
{
    return difference(in_font(string, font, NULL), in_font(string, other, NULL)) == 0;
}

static bool is_refused(const char *font)
{
    return refusal_of((struct text){.string = "x", .style.font = font}, &never).status == STATUS_BAD_SCENE;
}

static void note_family(void *found, const char *family)
{
    *(bool *)found |= strcmp(family, "Zoto Serif") == 0;
}

START_TEST(a_font_may_be_added_and_removed)
{
    ck_assert(is_refused("Zoto Serif"));
    uint64_t without = fonts_fingerprint();
    install("fonts/inner/own.ttf", renamed_font("Noto Serif"));
    scratch_link("fonts/inner/circle", "..");
    ck_assert(look_alike("Quick", "Zoto Serif", "Noto Serif"));
    bool listed = false;
    fonts_list(note_family, &listed);
    uint64_t with = fonts_fingerprint();
    ck_assert(listed && with != without);

    ck_assert_int_eq(rename(scratch_path("fonts/inner/own.ttf"), scratch_path("fonts/moved")), 0);
    fonts_refresh();
    ck_assert(fonts_fingerprint() == with && look_alike("Quick", "Zoto Serif", "Noto Serif"));
    unlink(scratch_path("fonts/moved"));
    fonts_refresh();
    ck_assert(fonts_fingerprint() == without && is_refused("Zoto Serif"));
}
END_TEST

START_TEST(text_keeps_its_font_when_the_file_is_cut_short)
{
    install("fonts/own.ttf", renamed_font("Noto Serif"));
    struct text text = completed((struct text){.string = "Quick", .style.font = "Zoto Serif"});
    struct set_text set = set_text(&text, 0, 0, 1);
    ck_assert_int_eq(truncate(scratch_path("fonts/own.ttf"), (off_t[]){0, 300, 100000}[_i]), 0);
    fonts_refresh();
    ck_assert(is_refused("Zoto Serif"));
    text.style.font = "Noto Serif";
    ck_assert_double_eq(difference(drawn(&set, rect_at(0, 0, 400, 200)), picture_of(text, 0, 0)), 0);
    set_text_free(&set);
}
END_TEST

START_TEST(a_file_that_changes_before_its_first_use_is_read_again)
{
    install("fonts/own.ttf", renamed_font("Noto Serif"));
    uint64_t before = fonts_fingerprint();
    install("fonts/own.ttf", renamed_font("Noto Sans"));
    ck_assert(look_alike("Quick", "Zoto Serif, Zoto Sans, Noto Serif", "Noto Sans"));
    ck_assert(fonts_fingerprint() != before);
}
END_TEST

START_TEST(a_change_to_one_font_leaves_the_others_loaded)
{
    extent_of((struct text){.string = HAN}, 0, 0);
    struct catalog *before = catalog_hold_current();
    install("fonts/own.ttf", renamed_font("Noto Sans Runic"));
    fonts_refresh();
    struct catalog *after = catalog_hold_current();
    ck_assert(after != before && after->loaded_nbytes > 0 && after->loaded_nbytes == before->loaded_nbytes);
    catalog_release(before);
    catalog_release(after);
}
END_TEST

START_TEST(the_watcher_notices_a_new_font)
{
    fonts_start_watching();
    uint64_t before = fonts_fingerprint();
    install("fonts/own.ttf", renamed_font("Noto Sans Runic"));
    while (fonts_fingerprint() == before)
        g_usleep(10000);
    fonts_stop_watching();
    ck_assert(look_alike(RUNES, "Zoto Sans Runic", "Noto Sans Runic"));
}
END_TEST

START_TEST(web_fonts_are_read)
{
    GString *plain = renamed_font("Noto Sans Runic");
    install("fonts/own.woff", _i ? as_woff2(plain) : as_woff(plain));
    g_string_free(plain, TRUE);
    ck_assert(look_alike(RUNES, "Zoto Sans Runic", "Noto Sans Runic"));
}
END_TEST

START_TEST(each_character_comes_from_the_first_family_that_has_it)
{
    ck_assert(look_alike("Ag", "No Such Family, 'Noto Sans Runic', \"Noto Serif\", Noto Sans", "Noto Serif"));
    ck_assert(is_refused("No Such Family, Nor This"));
    ck_assert(look_alike("\u0633\u0644\u0627\u0645", NULL, "Noto Sans Arabic"));
    ck_assert(look_alike("\u05e9\u05dc\u05d5\u05dd", NULL, "Noto Sans Hebrew"));
    ck_assert(look_alike("\u05e9\u05dc\u05d5\u05dd", "serif", "Noto Serif Hebrew"));
}
END_TEST

START_TEST(han_has_the_forms_of_its_language)
{
    ck_assert(look_alike(HAN, NULL, "Noto Sans CJK SC") && !look_alike(HAN, NULL, "Noto Sans CJK JP"));
    ck_assert(look_alike(HAN "\u306e", NULL, "Noto Sans CJK JP"));
    ck_assert(look_alike(HAN "\ud55c", NULL, "Noto Sans CJK KR"));
    ck_assert_double_eq(difference(in_font(HAN, NULL, "ja-JP"), in_font(HAN, "Noto Sans CJK JP", NULL)), 0);
    ck_assert_double_eq(difference(in_font(HAN, NULL, "zh_TW"), in_font(HAN, "Noto Sans CJK TC", NULL)), 0);
}
END_TEST

/* One red entry. */
#define PALETTE PUT(NULL, 0, 1, 1, 1, LONG(14), 0, 0x0000, 0xffff)

START_TEST(a_foreground_layer_takes_the_colour_of_the_text)
{
    GString *font = renamed_font("Noto Sans");
    set_table(font, "COLR",
              PUT(NULL, 0, 1, LONG(14), LONG(20), 2, glyph_of(font, 'A'), 0, 2, glyph_of(font, 'H'), 0,
                  glyph_of(font, '.'), 0xffff));
    set_table(font, "CPAL", PALETTE);
    install("fonts/own.ttf", font);
    for (int green = 0; green <= 1; green++) {
        struct text text = {
            .string = "A",
            .style = {.font = "Zoto Sans", .size = 100, .fill.colour = {0, (float)green, 1, 1}}};
        struct picture picture = picture_of(text, 0, 0);
        ck_assert(count_of(&picture, 0xff0000ff) > 500 &&
                  count_of(&picture, green ? 0x00ffffff : 0x0000ffff) > 50);
        image_free(&picture);
    }
}
END_TEST

START_TEST(glyphs_that_cannot_be_drawn_come_from_the_next_font)
{
    /* As in a COLR version 1 font, the glyphs that characters map to have no outlines. */
    GString *font = renamed_font("Noto Serif"), *offsets = g_string_new("");
    while (offsets->len < 1 << 16)
        PUT(offsets, 0);
    set_table(font, "loca", offsets);
    set_table(font, "COLR", PUT(NULL, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
    set_table(font, "CPAL", PALETTE);
    install("fonts/own.ttf", font);
    ck_assert(look_alike("Ag\U0001f600", "Zoto Serif", NULL));
}
END_TEST

START_TEST(optical_size_follows_the_size)
{
    /* From size 10 to size 50, every advance grows by a tenth of an em. */
    GString *font = renamed_font("Noto Sans");
    unsigned count = glyph_of(font, 'H') + 1;
    set_table(
        font, "fvar",
        PUT(NULL, 1, 0, 16, 2, 1, 20, 0, 8, LONG(HB_TAG('o', 'p', 's', 'z')), 10, 0, 10, 0, 50, 0, 0, 1));
    GString *deltas = PUT(NULL, 1, 0, LONG(20), 0, 0, 0, 0, 0, 0, 1, LONG(12), 1, LONG(22), 1, 1, 0, 0x4000,
                          0x4000, count, 1, 1, 0);
    for (unsigned i = 0; i < count; i++)
        PUT(deltas, 100);
    set_table(font, "HVAR", deltas);
    install("fonts/own.ttf", font);
    for (int size = 10; size <= 50; size += 20) {
        struct text plain = {.string = "HHHHHHHHHH", .style.size = size}, varied = plain;
        varied.style.font = "Zoto Sans";
        ck_assert_double_eq_tol(extent_of(varied, 0, 0).width - extent_of(plain, 0, 0).width,
                                size * (size - 10) / 40.0, 1.1);
    }
}
END_TEST

static double ink_of(struct picture picture)
{
    int sum = 0;
    for (int i = 0; i < picture.width * picture.height; i++)
        sum += image_pixel(&picture, i % picture.width, i / picture.width)[3];
    image_free(&picture);
    return sum;
}

START_TEST(imitated_italics_lose_no_ink)
{
    struct text upright = {.string = "Will fly", .style = {.font = "Noto Sans Math", .size = 80}},
                slanted = upright;
    slanted.style.italic = true;
    ck_assert_double_gt(difference(picture_of(upright, 0, 0), picture_of(slanted, 0, 0)), 1);
    ck_assert_double_eq_tol(ink_of(picture_of(slanted, 0, 0)) / ink_of(picture_of(upright, 0, 0)), 1, 0.01);
}
END_TEST

static atomic_int drawers_left;

/* Returns NULL if any text was refused or blank. */
static void *draw_missing_characters(void *success)
{
    bool inked = true;
    for (int i = 0; i < 40; i++) {
        struct text text = completed((struct text){
            .string = "a\U000e0100\u0378 " RUNES,
            .style = {
                .font = "Zoto Sans Runic, serif", .size = 20 + i, .weight = 100 + i * 20, .italic = i % 2}});
        struct error error;
        struct text_extent extent;
        struct shaped_text *shaped = text_shape(&text, 0, false, &never, &error);
        struct set_text set = {
            shaped, shaped ? text_lay_out(shaped, 300, 100, 1, &never, &extent, &error) : NULL, {0}};
        inked &= set.layout ? ink_of(drawn(&set, extent.ink)) > 0 : error.status == STATUS_OVERLOADED;
        set_text_free(&set);
    }
    drawers_left--;
    return inked ? success : NULL;
}

START_TEST(threads_draw_missing_characters_while_a_font_is_rewritten)
{
    pthread_t threads[8];
    GString *font = renamed_font("Noto Sans Runic");
    drawers_left = COUNT_OF(threads);
    for (int i = 0; i < COUNT_OF(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, draw_missing_characters, font), 0);
    for (size_t round = 0; drawers_left > 0; round++) {
        scratch_write("fonts/own.ttf", font->str, font->len / (1 + round % 2));
        fonts_refresh();
    }
    for (int i = 0; i < COUNT_OF(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        ck_assert_ptr_nonnull(result);
    }
    g_string_free(font, TRUE);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, use_scratch_folder, scratch_remove);
    tcase_add_test(tests, a_font_may_be_added_and_removed);
    tcase_add_loop_test(tests, text_keeps_its_font_when_the_file_is_cut_short, 0, 3);
    tcase_add_test(tests, a_file_that_changes_before_its_first_use_is_read_again);
    tcase_add_test(tests, a_change_to_one_font_leaves_the_others_loaded);
    tcase_add_test(tests, the_watcher_notices_a_new_font);
    tcase_add_loop_test(tests, web_fonts_are_read, 0, 2);
    tcase_add_test(tests, each_character_comes_from_the_first_family_that_has_it);
    tcase_add_test(tests, han_has_the_forms_of_its_language);
    tcase_add_test(tests, a_foreground_layer_takes_the_colour_of_the_text);
    tcase_add_test(tests, glyphs_that_cannot_be_drawn_come_from_the_next_font);
    tcase_add_test(tests, optical_size_follows_the_size);
    tcase_add_test(tests, imitated_italics_lose_no_ink);
    tcase_add_test(tests, threads_draw_missing_characters_while_a_font_is_rewritten);
}
