#include "core/codec/codec.h"
#include "core/codec/inspect.h"
#include "tests/support/image_files.h"
#include "tests/support/suite.h"

#define FILE_OF(literal) \
    { \
        (char *)(literal), sizeof(literal) - 1, 0 \
    }

static const struct {
    GString file;
    const char *name;
} foreigners[] = {
    {FILE_OF("II*\0\x10\0\0\0CR\2\0"), "camera raw"},
    {FILE_OF("FUJIFILMCCD-RAW 0201"), "camera raw"},
    {FILE_OF("sB\x13\0"), "Basis"},
    {FILE_OF("\0\0\0\x18"
             "ftypisom\0\0\2\0isommp41"),
     "video"},
    {FILE_OF("\n<!DOCTYPE html><title>404</title><svg/>"), "HTML"},
    {FILE_OF("<?xml version=\"1.0\"?><Error>AccessDenied</Error>"), "XML"},
    {FILE_OF("{\"error\": 1}"), "JSON"},
    {FILE_OF("%PDF-1.7"), "PDF"},
    {FILE_OF("\xabKTX 20"), "KTX2"},
    {FILE_OF("iVBORw0KGgoAAAANSUhEUg"), "base64"},
    {FILE_OF("R"), "no known image format"},
};

START_TEST(an_unsupported_format_is_named)
{
    image_expect_refusal(&foreigners[_i].file, STATUS_UNSUPPORTED_FORMAT, foreigners[_i].name);
}
END_TEST

START_TEST(an_empty_file_is_a_bad_image)
{
    image_expect_refusal(&(GString)FILE_OF(""), STATUS_BAD_IMAGE, "empty");
}
END_TEST

START_TEST(exif_gives_each_orientation_and_1_for_nonsense)
{
    for (int orientation = 0; orientation <= 9; orientation++) {
        GString *block = exif_block(orientation, _i);
        int want = orientation >= 1 && orientation <= 8 ? orientation : 1;
        ck_assert_int_eq(exif_orientation((uint8_t *)block->str, block->len), want);
        g_string_prepend_len(block, "Exif\0", 6);
        ck_assert_int_eq(exif_orientation((uint8_t *)block->str, block->len), want);
        for (size_t nbytes = 0; nbytes < 26; nbytes++)
            ck_assert_int_eq(exif_orientation((uint8_t *)block->str, nbytes), 1);
        file_free(block);
    }
}
END_TEST

static struct file_options options_for(enum image_format format)
{
    return (struct file_options){.format = format, .quality = 80, .depth = 8};
}

START_TEST(cancelled_work_stops)
{
    struct picture picture = image_shaded(64, 16, 9);
    struct deadline cancelled = {.cancelled = true};
    struct error error = {0};
    struct encoding encoding = {options_for(_i), 64, 16, .opaque = true};
    struct encoder *encoder = encoder_open(&encoding, &cancelled, &error);
    ck_assert(!encoder_write(encoder, &picture, 0, 16, &error));
    ck_assert_int_eq(error.status, STATUS_CANCELLED);
    encoder_close(encoder);

    GString *file = image_encode(&picture, options_for(_i));
    struct image_header header = image_header_of(file);
    struct decode_plan plan = decode_plan(&header, 1);
    struct decoder *decoder = decoder_open(&header, &plan, &cancelled, &error);
    error.status = STATUS_OK;
    ck_assert(!decoder_read(decoder, &picture, 0, 16, &error));
    ck_assert_int_eq(error.status, STATUS_CANCELLED);
    decoder_close(decoder);
    file_free(file);
    image_free(&picture);
}
END_TEST

START_TEST(a_side_that_the_format_cannot_hold_is_refused_in_the_plan)
{
    int longest = _i == FORMAT_JPEG ? 65500 : 16383;
    struct encode_plan plan;
    struct error error;
    ck_assert(encode_plan(&(struct encoding){options_for(_i), longest, 1, .opaque = true}, &plan, &error));
    ck_assert(
        !encode_plan(&(struct encoding){options_for(_i), 1, longest + 1, .opaque = true}, &plan, &error));
    ck_assert_int_eq(error.status, STATUS_BAD_SCENE);
}
END_TEST

/* Each is a texture of 40 rows: one opaque pixel, and these two. */
static const struct {
    uint8_t edge[4], outside[4];
    enum alpha_verdict verdict;
    int translucent, clear, brighter, coloured_clear;
} textures[] = {
    {{9, 9, 9, 255}, {0, 0, 0, 255}, ALPHA_OPAQUE, 0, 0, 0, 0},
    {{250, 90, 0, 100}, {0, 0, 0, 0}, ALPHA_STRAIGHT, 40, 40, 40, 0},
    {{101, 35, 0, 100}, {0, 0, 0, 0}, ALPHA_PREMULTIPLIED, 40, 40, 0, 0},
    {{20, 20, 20, 100}, {20, 20, 20, 0}, ALPHA_STRAIGHT, 40, 40, 0, 40},
    {{0, 0, 0, 100}, {0, 0, 0, 0}, ALPHA_AMBIGUOUS, 40, 40, 0, 0},
    {{9, 9, 9, 255}, {0, 0, 0, 0}, ALPHA_AMBIGUOUS, 0, 40, 0, 0},
};

START_TEST(inspection_counts_pixels_and_judges_them)
{
    struct picture picture = image_shaded(3, 40, 0);
    for (int y = 0; y < picture.height; y++) {
        memcpy(image_pixel(&picture, 1, y), textures[_i].edge, 4);
        memcpy(image_pixel(&picture, 2, y), textures[_i].outside, 4);
    }
    GString *file = image_encode(&picture, options_for(FORMAT_PNG));
    struct image_header header = image_header_of(file);
    header.orientation = 6;
    struct inspection got;
    ck_assert(image_inspect(&header, &(struct deadline){0}, &got, &(struct error){0}));
    ck_assert(got.width == 40 && got.height == 3);
    ck_assert_int_eq(got.alpha, textures[_i].verdict);
    ck_assert_uint_eq(got.opaque_pixels, 120 - textures[_i].translucent - textures[_i].clear);
    ck_assert_uint_eq(got.translucent_pixels, textures[_i].translucent);
    ck_assert_uint_eq(got.clear_pixels, textures[_i].clear);
    ck_assert_uint_eq(got.brighter_than_alpha_pixels, textures[_i].brighter);
    ck_assert_uint_eq(got.coloured_clear_pixels, textures[_i].coloured_clear);
    file_free(file);
    image_free(&picture);
}
END_TEST

START_TEST(inspection_refuses_an_opaque_file_that_is_cut_off)
{
    struct picture picture = image_shaded(200, 200, 30);
    GString *file = image_encode(&picture, options_for(_i));
    struct image_header header = image_header_of(file);
    struct inspection found;
    struct error error;
    ck_assert(header.opaque && image_inspect(&header, &(struct deadline){0}, &found, &error));
    ck_assert(found.alpha == ALPHA_OPAQUE && found.opaque_pixels == 200UL * 200);
    header = image_header_of(g_string_truncate(file, file->len * 3 / 4));
    ck_assert(!image_inspect(&header, &(struct deadline){0}, &found, &error));
    ck_assert_ptr_nonnull(strstr(error.detail, "truncated"));
    file_free(file);
    image_free(&picture);
}
END_TEST

START_TEST(every_format_is_found_by_its_name_and_extensions)
{
    const struct format_traits *traits = format_traits(_i);
    enum image_format found;
    ck_assert(format_named(traits->name, &found) && (int)found == _i);
    for (int i = 0; i < MAX_EXTENSIONS && traits->extensions[i]; i++)
        ck_assert(format_named(traits->extensions[i], &found) && (int)found == _i);
    ck_assert(!format_named("", &found));
    ck_assert_int_eq(format_has(_i, FORMAT_IS_WRITTEN), traits->longest_side > 0);
}
END_TEST

START_TEST(lists_of_formats_read_as_english)
{
    struct format_list one = format_list(FORMAT_HAS_16_BITS, FORMAT_NAMES),
                       two = format_list(FORMAT_HAS_LOSSLESS | FORMAT_IS_READ, FORMAT_EXTENSIONS),
                       all = format_list(FORMAT_IS_READ, FORMAT_MEDIA_TYPES);
    ck_assert_str_eq(one.text, "\"png\"");
    ck_assert_str_eq(two.text, ".png or .webp");
    ck_assert(g_str_has_prefix(all.text, "image/png, image/jpeg, ") && !strstr(all.text, " or "));
}
END_TEST

START_TEST(a_slanted_gradient_makes_a_small_png_of_the_same_pixels)
{
    struct picture picture = image_blank(PIXELS_RGBA8, 1200, 200);
    for (int i = 0; i < 1200 * 200; i++) {
        int x = i % 1200, y = i / 1200;
        memcpy(image_pixel(&picture, x, y),
               (uint8_t[]){(uint8_t)(20 + x * 0.0953 + y * 0.0551), 43, 107, 255}, 4);
    }
    GString *file = image_encode(&picture, options_for(FORMAT_PNG));
    struct picture got = image_decode(file);
    ck_assert_double_eq(image_rms_difference(&got, &picture), 0);
    /* A row has 114 steps, and a run for each would take over 100 bytes. */
    ck_assert_uint_lt(file->len, 200UL * 60);
    image_free(&got);
    image_free(&picture);
    file_free(file);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_unsupported_format_is_named, 0, COUNT_OF(foreigners));
    tcase_add_test(tests, an_empty_file_is_a_bad_image);
    tcase_add_loop_test(tests, exif_gives_each_orientation_and_1_for_nonsense, 0, 2);
    tcase_add_loop_test(tests, cancelled_work_stops, FORMAT_JPEG, FORMAT_WEBP + 1);
    tcase_add_loop_test(tests, a_side_that_the_format_cannot_hold_is_refused_in_the_plan, FORMAT_JPEG,
                        FORMAT_WEBP + 1);
    tcase_add_loop_test(tests, inspection_counts_pixels_and_judges_them, 0, COUNT_OF(textures));
    tcase_add_loop_test(tests, inspection_refuses_an_opaque_file_that_is_cut_off, FORMAT_JPEG,
                        FORMAT_WEBP + 1);
    tcase_add_loop_test(tests, every_format_is_found_by_its_name_and_extensions, 0, FORMAT_COUNT);
    tcase_add_test(tests, lists_of_formats_read_as_english);
    tcase_add_test(tests, a_slanted_gradient_makes_a_small_png_of_the_same_pixels);
}
