#include <stdatomic.h>
#include <unistd.h>

#include "core/paint/fonts.h"
#include "core/paint/text/tables.h"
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

/* Large enough to be read in parts. */
static GString *made_large(GString *font)
{
    GString *padding = g_string_set_size(g_string_new(""), 1 << 20);
    memset(padding->str, 0, padding->len);
    set_table(font, "padd", padding);
    return font;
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
    install("fonts/own.ttf", _i % 2 ? made_large(renamed_font("Noto Serif")) : renamed_font("Noto Serif"));
    struct text text = completed((struct text){.string = "Quick", .style.font = "Zoto Serif"});
    struct set_text set = set_text(&text, 0, 0, 1);
    ck_assert_int_eq(truncate(scratch_path("fonts/own.ttf"), (off_t[]){0, 300, 100000}[_i / 2]), 0);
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
    size_t before = fonts_loaded_nbytes();
    install("fonts/own.ttf", renamed_font("Noto Sans Runic"));
    extent_of((struct text){.string = RUNES, .style.font = "Zoto Sans Runic"}, 0, 0);
    ck_assert(before > 0 && fonts_loaded_nbytes() > before);
    unlink(scratch_path("fonts/own.ttf"));
    fonts_refresh();
    ck_assert_uint_eq(fonts_loaded_nbytes(), before);
}
END_TEST

START_TEST(a_few_characters_load_little_of_a_large_font)
{
    extent_of((struct text){.string = "a"}, 0, 0);
    size_t before = fonts_loaded_nbytes();
    struct picture picture = in_font(_i ? HAN : "\U0001f600\U0001f680", NULL, NULL);
    image_free(&picture);
    ck_assert_uint_lt(fonts_loaded_nbytes() - before, (_i ? 4 : 1) << 20);
}
END_TEST

/* Every step-th glyph must be as HarfBuzz gives it from the whole file. */
static void check_glyphs_against_whole_file(const char *path, unsigned index, unsigned step)
{
    struct font_bytes *bytes = font_bytes_open(path);
    struct font_tables *tables = font_tables_create(bytes, index);
    ck_assert(font_tables_are_partial(tables));
    hb_blob_t *file = hb_blob_create_from_file(path);
    hb_face_t *whole = hb_face_create(file, index);
    hb_font_t *fonts[] = {hb_font_create(tables->face), hb_font_create(whole)};
    for (int i = 0; i < 2; i++)
        hb_font_set_variations(fonts[i], &(hb_variation_t){HB_TAG('w', 'g', 'h', 't'), 900}, 1);
    for (unsigned glyph = hb_face_get_glyph_count(whole) - 1; (int)glyph >= 0; glyph -= step) {
        hb_glyph_extents_t extents[2] = {0};
        ck_assert(font_tables_fetch_glyph(tables, glyph));
        for (int i = 0; i < 2; i++)
            hb_font_get_glyph_extents(fonts[i], glyph, &extents[i]);
        ck_assert_msg(memcmp(&extents[0], &extents[1], sizeof *extents) == 0, "glyph %u", glyph);
    }
    hb_font_destroy(fonts[0]);
    hb_font_destroy(fonts[1]);
    hb_face_destroy(whole);
    hb_blob_destroy(file);
    font_tables_free(tables);
    font_bytes_free(bytes);
}

START_TEST(glyphs_that_are_fetched_singly_are_those_of_the_whole_file)
{
    static const char *const families[] = {"Noto Sans CJK SC", "Noto Serif CJK KR", "Noto Color Emoji"};
    unsigned index;
    g_autofree char *path = path_of_family(families[_i], &index);
    check_glyphs_against_whole_file(path, index, 37);
}
END_TEST

/* At the heaviest weight, each glyph's first point moves far to the left. */
START_TEST(varied_outlines_are_fetched_with_their_components)
{
    enum { VARIATION_NBYTES = 512 };
    GString *font = renamed_font("Noto Sans");
    hb_face_t *tables = tables_of(font);
    unsigned count = hb_face_get_glyph_count(tables);
    hb_face_destroy(tables);
    set_table(
        font, "fvar",
        PUT(NULL, 1, 0, 16, 2, 1, 20, 0, 8, LONG(HB_TAG('w', 'g', 'h', 't')), 400, 0, 400, 0, 900, 0, 0, 1));
    set_table(font, "HVAR", PUT(NULL, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0));
    GString *gvar = PUT(NULL, 1, 0, 1, 0, LONG(0), count, 1, LONG(20 + 4 * (count + 1)));
    for (unsigned i = 0; i <= count; i++)
        PUT(gvar, LONG(i * VARIATION_NBYTES));
    for (unsigned i = 0; i < count; i++) {
        size_t end = gvar->len + VARIATION_NBYTES;
        for (PUT(gvar, 1, 10, 7, 0xa000, 0x4000, 0x0100, 0x0040, 0xfc00, 0x8000); gvar->len < end;)
            PUT(gvar, 0);
    }
    set_table(font, "gvar", gvar);
    install("fonts/own.ttf", font);
    check_glyphs_against_whole_file(scratch_path("fonts/own.ttf"), 0, 11);
}
END_TEST

/* Without GPOS, shaping itself measures glyphs, to place the marks. */
START_TEST(a_large_font_draws_as_a_small_one)
{
    struct picture pictures[2];
    for (int large = 0; large <= 1; large++) {
        GString *font = renamed_font("Noto Serif");
        set_table(font, "GPOS", PUT(NULL, 0));
        install("fonts/own.ttf", large ? made_large(font) : font);
        pictures[large] = in_font("q\u0301\u0323 \u1ec7\u0416\u01fe", "Zoto Serif", NULL);
        fonts_refresh();
        unlink(scratch_path("fonts/own.ttf"));
        fonts_refresh();
    }
    ck_assert_double_eq(difference(pictures[0], pictures[1]), 0);
}
END_TEST

START_TEST(a_large_font_that_changes_between_two_glyphs_is_read_again)
{
    install("fonts/own.ttf", made_large(renamed_font("Noto Serif")));
    ck_assert(look_alike("a", "Zoto Serif", "Noto Serif"));
    install("fonts/own.ttf", made_large(renamed_font("Noto Sans")));
    ck_assert(look_alike("\u0416\u03a9", "Zoto Serif, Zoto Sans", "Noto Sans"));
}
END_TEST

static void shape_in_family(void *most_nbytes, const char *family)
{
    extent_of((struct text){.string = "a" HAN, .style.font = family}, 0, 0);
    *(size_t *)most_nbytes = MAX(*(size_t *)most_nbytes, fonts_loaded_nbytes());
}

START_TEST(fonts_stay_within_their_limit_and_a_text_keeps_its_own)
{
    enum { LIMIT = 12 << 20 };
    fonts_set_limit(LIMIT);
    struct text text = completed((struct text){.string = "Quick \U0001f600", .style.font = "Noto Serif"});
    struct set_text set = set_text(&text, 0, 0, 1);
    size_t most_nbytes = 0;
    fonts_list(shape_in_family, &most_nbytes);
    ck_assert(most_nbytes > LIMIT / 2 && most_nbytes <= LIMIT);
    ck_assert_double_eq(difference(drawn(&set, rect_at(0, 0, 400, 200)), picture_of(text, 0, 0)), 0);
    set_text_free(&set);
    fonts_set_limit(0);
    fonts_refresh();
    ck_assert_uint_eq(fonts_loaded_nbytes(), 0);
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
    GString *font = _i ? made_large(renamed_font("Noto Sans Runic")) : renamed_font("Noto Sans Runic");
    fonts_set_limit(_i ? 0 : SIZE_MAX);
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
    tcase_add_loop_test(tests, text_keeps_its_font_when_the_file_is_cut_short, 0, 6);
    tcase_add_test(tests, a_file_that_changes_before_its_first_use_is_read_again);
    tcase_add_test(tests, a_change_to_one_font_leaves_the_others_loaded);
    tcase_add_loop_test(tests, a_few_characters_load_little_of_a_large_font, 0, 2);
    tcase_add_loop_test(tests, glyphs_that_are_fetched_singly_are_those_of_the_whole_file, 0, 3);
    tcase_add_test(tests, varied_outlines_are_fetched_with_their_components);
    tcase_add_test(tests, a_large_font_draws_as_a_small_one);
    tcase_add_test(tests, a_large_font_that_changes_between_two_glyphs_is_read_again);
    tcase_add_test(tests, fonts_stay_within_their_limit_and_a_text_keeps_its_own);
    tcase_add_test(tests, the_watcher_notices_a_new_font);
    tcase_add_loop_test(tests, web_fonts_are_read, 0, 2);
    tcase_add_test(tests, each_character_comes_from_the_first_family_that_has_it);
    tcase_add_test(tests, han_has_the_forms_of_its_language);
    tcase_add_test(tests, a_foreground_layer_takes_the_colour_of_the_text);
    tcase_add_test(tests, glyphs_that_cannot_be_drawn_come_from_the_next_font);
    tcase_add_test(tests, optical_size_follows_the_size);
    tcase_add_test(tests, imitated_italics_lose_no_ink);
    tcase_add_loop_test(tests, threads_draw_missing_characters_while_a_font_is_rewritten, 0, 2);
}
