#include <gif_lib.h>

#include "tests/support/image_files.h"
#include "tests/support/suite.h"

static const struct gif_recipe {
    int width, height, colours;
    int longest_run; /* Long runs make long strings; short ones fill the dictionary. */
    bool interlaced, has_clear;
    int left, top, canvas_width, canvas_height;
} recipes[] = {
    {1, 1, 2, 1, false, false, 0, 0, 1, 1},        {301, 203, 256, 1, false, false, 0, 0, 301, 203},
    {301, 203, 4, 3, true, true, 0, 0, 301, 203},  {500, 400, 2, 50000, false, false, 0, 0, 500, 400},
    {97, 131, 32, 40, true, false, 0, 0, 97, 131}, {9, 3, 16, 2, true, false, 0, 0, 9, 3},
    {20, 10, 8, 4, false, false, 5, 30, 40, 50},   {20, 10, 8, 4, false, false, 0, 0, 0, 0},
};

enum { CLEAR_INDEX = 1 };

static int on_write(GifFileType *gif, const GifByteType *bytes, int nbytes)
{
    g_string_append_len(gif->UserData, (const char *)bytes, nbytes);
    return nbytes;
}

static GifColorType colour_of(int index)
{
    return (GifColorType){index, 255 - index, index * 7};
}

static uint8_t *random_indices(const struct gif_recipe *recipe)
{
    int count = recipe->width * recipe->height;
    uint8_t *indices = g_malloc0(count);
    uint64_t seed = count;
    for (int done = 0, run; done < count; done += run) {
        run = random_between(&seed, 1, recipe->longest_run);
        memset(indices + done, random_between(&seed, 0, recipe->colours - 1), MIN(run, count - done));
    }
    return indices;
}

static void put_rows(GifFileType *gif, const struct gif_recipe *recipe, uint8_t *indices, int first, int step)
{
    for (int y = first; y < recipe->height; y += step)
        ck_assert(EGifPutLine(gif, indices + y * recipe->width, recipe->width));
}

/* With a second frame, of one pixel. */
static GString *gif_file(const struct gif_recipe *recipe, uint8_t *indices)
{
    GString *file = g_string_new("");
    GifFileType *gif = EGifOpen(file, on_write, NULL);
    ColorMapObject *map = GifMakeMapObject(recipe->colours, NULL);
    for (int i = 0; i < recipe->colours; i++)
        map->Colors[i] = colour_of(i);
    EGifPutScreenDesc(gif, recipe->canvas_width, recipe->canvas_height, 8, 0, map);
    EGifPutComment(gif, "a comment");
    EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, 4, (uint8_t[]){recipe->has_clear, 0, 0, CLEAR_INDEX});
    EGifPutImageDesc(gif, recipe->left, recipe->top, recipe->width, recipe->height, recipe->interlaced, NULL);
    put_rows(gif, recipe, indices, 0, recipe->interlaced ? 8 : 1);
    for (int step = 8; recipe->interlaced && step > 1; step /= 2)
        put_rows(gif, recipe, indices, step / 2, step);
    EGifPutImageDesc(gif, 0, 0, 1, 1, false, NULL);
    EGifPutPixel(gif, indices[0] ^ 1);
    EGifCloseFile(gif, NULL);
    GifFreeMapObject(map);
    return file;
}

static struct picture expected_picture(const struct gif_recipe *recipe, const uint8_t *indices)
{
    struct picture picture = image_blank(PIXELS_RGBA8, MAX(recipe->canvas_width, recipe->width),
                                         MAX(recipe->canvas_height, recipe->height));
    memset(picture.pixels, 0, picture_nbytes(&picture));
    for (int i = 0; i < recipe->width * recipe->height; i++) {
        GifColorType colour = colour_of(indices[i]);
        uint8_t alpha = recipe->has_clear && indices[i] == CLEAR_INDEX ? 0 : 255;
        memcpy(image_pixel(&picture, recipe->left + i % recipe->width, recipe->top + i / recipe->width),
               (uint8_t[]){colour.Red, colour.Green, colour.Blue, alpha}, 4);
    }
    return picture;
}

START_TEST(the_first_frame_is_what_giflib_wrote)
{
    const struct gif_recipe *recipe = &recipes[_i];
    uint8_t *indices = random_indices(recipe);
    GString *file = gif_file(recipe, indices);
    struct picture got = image_decode(file), want = expected_picture(recipe, indices);
    ck_assert_double_eq(image_rms_difference(&got, &want), 0);
    ck_assert_int_eq(image_header_of(file).opaque, !recipe->has_clear && recipe->left == 0);
    image_free(&got);
    image_free(&want);
    file_free(file);
    g_free(indices);
}
END_TEST

START_TEST(a_cut_in_the_first_frame_is_truncation_and_a_later_one_is_harmless)
{
    uint8_t *indices = random_indices(&recipes[4]);
    GString *file = gif_file(&recipes[4], indices), cut = *file;
    for (cut.len = 4; cut.len < file->len - 24; cut.len += 7)
        image_expect_refusal(&cut, STATUS_BAD_IMAGE, "truncated");
    cut.len = file->len - 8;
    struct picture picture = image_decode(&cut);
    image_free(&picture);
    file_free(file);
    g_free(indices);
}
END_TEST

START_TEST(a_code_that_is_not_yet_defined_is_damage)
{
    /* Two pixels; the three-bit codes are clear, 1, and then 7 when 6 is the newest. */
    static const char bytes[] = "GIF89a\2\0\1\0\x80\0\0rgbRGB,\0\0\0\0\2\0\1\0\0\2\2\xcc\1\0;";
    image_expect_refusal(&(GString){(char *)bytes, sizeof bytes - 1, 0}, STATUS_BAD_IMAGE, "damaged");
}
END_TEST

START_TEST(a_code_size_wider_than_an_index_is_read)
{
    int clear = 1 << _i, codes[] = {clear, 1, 0, clear + 2, clear + 1};
    uint64_t bits = 0;
    for (int i = 0; i < COUNT_OF(codes); i++)
        bits |= (uint64_t)codes[i] << i * (_i + 1);
    static const char head[] = "GIF89a\4\0\1\0\x80\0\0rgbRGB,\0\0\0\0\4\0\1\0\0";
    GString *file = g_string_new_len(head, sizeof head - 1);
    g_string_append_len(file, ((char[]){(char)_i, sizeof bits}), 2);
    g_string_append_len(g_string_append_len(file, (char *)&bits, sizeof bits), "\0;", 2);
    struct picture got = image_decode(file);
    ck_assert_mem_eq(got.pixels, "RGB\xffrgb\xffRGB\xffrgb\xff", 16);
    file->str[sizeof head - 1] = 12;
    image_expect_refusal(file, STATUS_BAD_IMAGE, "damaged");
    image_free(&got);
    file_free(file);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_first_frame_is_what_giflib_wrote, 0, COUNT_OF(recipes));
    tcase_add_test(tests, a_cut_in_the_first_frame_is_truncation_and_a_later_one_is_harmless);
    tcase_add_test(tests, a_code_that_is_not_yet_defined_is_damage);
    tcase_add_loop_test(tests, a_code_size_wider_than_an_index_is_read, 8, 12);
}
