#include "core/codec/codec.h"
#include "core/runtime/buffer.h"
#include "tests/support/image_files.h"
#include "tests/support/suite.h"

enum { RIFF_HEAD_NBYTES = 12, HAS_ANIMATION = 2, HAS_EXIF = 8, HAS_PROFILE = 32 };

static GString *webp_file(const struct picture *picture, bool lossless, enum effort effort)
{
    return image_encode(picture,
                        (struct file_options){FORMAT_WEBP, 80, .lossless = lossless, effort, .depth = 8});
}

static struct picture translucent_picture(void)
{
    struct picture picture = image_shaded(91, 70, 2);
    for (int y = 0; y < picture.height; y++) {
        for (int x = 0; x < picture.width; x++)
            image_pixel(&picture, x, y)[3] = x < 3 ? 0 : 255 - x - y;
    }
    return picture;
}

static void append_number(GString *file, size_t value, int nbytes)
{
    for (int i = 0; i < nbytes; i++)
        g_string_append_c(file, (char)(value >> 8 * i));
}

/* Frees `body`. */
static void append_chunk(GString *file, const char *name, GString *body)
{
    g_string_append(file, name);
    append_number(file, body->len, 4);
    g_string_append_len(file, body->str, (gssize)ROUND_UP(body->len, 2));
    file_free(body);
    memcpy(file->str + 4, &(uint32_t){file->len - 8}, 4);
}

static GString *extended_file(int flags, int width, int height)
{
    GString *file = g_string_new("RIFF....WEBP"), *body = g_string_new("");
    append_number(body, flags, 4);
    append_number(body, width - 1, 3);
    append_number(body, height - 1, 3);
    append_chunk(file, "VP8X", body);
    return file;
}

static void append_image(GString *file, const struct picture *picture)
{
    GString *still = webp_file(picture, true, EFFORT_FAST);
    g_string_append_len(file, still->str + RIFF_HEAD_NBYTES, (gssize)still->len - RIFF_HEAD_NBYTES);
    file_free(still);
}

static void append_frame(GString *file, const struct picture *picture, int left, int top)
{
    GString *body = g_string_new("");
    int fields[] = {left / 2, top / 2, picture->width - 1, picture->height - 1, 100};
    for (int i = 0; i < COUNT_OF(fields); i++)
        append_number(body, fields[i], 3);
    append_number(body, 0, 1);
    append_image(body, picture);
    append_chunk(file, "ANMF", body);
}

START_TEST(lossless_keeps_even_hidden_colour)
{
    struct picture picture = translucent_picture();
    GString *file = webp_file(&picture, true, _i);
    struct picture got = image_decode(file);
    ck_assert_double_eq(image_rms_difference(&got, &picture), 0);
    ck_assert(!image_header_of(file).opaque);
    image_free(&got);
    image_free(&picture);
    file_free(file);
}
END_TEST

START_TEST(the_alpha_bit_of_lossless_data_is_only_a_hint)
{
    enum { ALPHA_HINT_OFFSET = 24, ALPHA_HINT = 0x10 };
    struct picture picture = translucent_picture();
    GString *file = webp_file(&picture, true, EFFORT_FAST);
    file->str[ALPHA_HINT_OFFSET] &= ~ALPHA_HINT;
    struct picture got = image_decode(file);
    ck_assert(!image_header_of(file).opaque);
    ck_assert_double_eq(image_rms_difference(&got, &picture), 0);
    image_free(&got);
    image_free(&picture);
    file_free(file);
}
END_TEST

START_TEST(lossy_keeps_alpha_and_nearly_keeps_colour)
{
    struct picture picture = translucent_picture();
    GString *file = webp_file(&picture, false, _i);
    struct picture got = image_decode(file);
    ck_assert_double_lt(image_rms_difference(&got, &picture), 4);
    for (int x = 0; x < picture.width; x++)
        ck_assert_int_eq(image_pixel(&got, x, 33)[3], image_pixel(&picture, x, 33)[3]);
    image_free(&got);
    image_free(&picture);
    file_free(file);
}
END_TEST

START_TEST(a_file_cut_anywhere_is_truncated)
{
    struct picture picture = translucent_picture();
    GString *file = webp_file(&picture, _i, EFFORT_FAST), cut = *file;
    for (cut.len = RIFF_HEAD_NBYTES; cut.len + 8 < file->len; cut.len += cut.len < 80 ? 1 : file->len / 20)
        image_expect_refusal(&cut, STATUS_BAD_IMAGE, "truncated");
    image_free(&picture);
    file_free(file);
}
END_TEST

START_TEST(shrinking_while_decoding_keeps_the_image_in_place)
{
    struct picture picture = image_shaded(300, 210, 0), want = image_blank(PIXELS_RGBA8, 100, 70);
    for (int i = 0; i < 100 * 70; i++)
        memcpy(image_pixel(&want, i % 100, i / 100), image_pixel(&picture, i % 100 * 3 + 1, i / 100 * 3 + 1),
               4);
    GString *file = webp_file(&picture, false, EFFORT_FAST);
    struct error error;
    /* A quarter would be allowed, but does not divide 210. */
    struct picture got = image_try_decode(file, 0.15, &error);
    ck_assert_double_lt(image_rms_difference(&got, &want), 2.5);
    image_free(&got);
    image_free(&want);
    image_free(&picture);
    file_free(file);
}
END_TEST

START_TEST(a_large_file_is_read_in_pieces)
{
    struct picture picture = image_blank(PIXELS_RGBA8, 2100, 2000);
    memset(picture.pixels, 255, picture_nbytes(&picture) / 2);
    GString *file = webp_file(&picture, true, EFFORT_FAST);
    struct picture got = image_decode(file);
    ck_assert_double_eq(image_rms_difference(&got, &picture), 0);
    image_free(&got);
    image_free(&picture);
    file_free(file);
}
END_TEST

START_TEST(an_animation_gives_its_first_frame_on_a_clear_canvas)
{
    struct picture first = image_shaded(20, 10, 9), second = image_shaded(30, 16, 50);
    GString *file = extended_file(HAS_ANIMATION, 30, 16);
    append_chunk(file, "ANIM", g_string_new("\xff\xff\xff\xff\1\1"));
    append_frame(file, &first, 10, 6);
    append_frame(file, &second, 0, 0);
    ck_assert(!image_header_of(file).opaque);

    memset(second.pixels, 0, picture_nbytes(&second));
    for (int y = 0; y < first.height; y++)
        memcpy(image_pixel(&second, 10, 6 + y), picture_row(&first, y), 4UL * first.width);
    struct picture got = image_decode(file);
    ck_assert_double_eq(image_rms_difference(&got, &second), 0);

    file->str[RIFF_HEAD_NBYTES + 12] = 28; /* The canvas is now too narrow. */
    image_expect_refusal(file, STATUS_BAD_IMAGE, "damaged");
    image_free(&got);
    image_free(&first);
    image_free(&second);
    file_free(file);
}
END_TEST

START_TEST(profile_and_orientation_are_found)
{
    struct picture picture = image_shaded(8, 4, 0);
    GString *file = extended_file(HAS_EXIF | HAS_PROFILE, 8, 4);
    append_chunk(file, "ICCP", g_string_new("odd"));
    append_image(file, &picture);
    append_chunk(file, "EXIF", exif_block(8, false));
    struct image_header header = image_header_of(file);
    ck_assert(header.orientation == 8 && header.has_profile);

    struct colour_description colours = {0};
    ck_assert(format_traits(FORMAT_WEBP)
                  ->reader->read_colours(&header, MAX_ICC_NBYTES, &colours, &(struct error){0}));
    ck_assert_uint_eq(colours.icc_nbytes, 3);
    ck_assert_mem_eq(colours.icc, "odd", 3);
    buffer_release(colours.icc);
    image_free(&picture);
    file_free(file);
}
END_TEST

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool encode_within(const struct picture *picture, bool lossless, double seconds, struct error *error)
{
    struct encoding encoding = {{FORMAT_WEBP, 80, lossless, EFFORT_SMALL, .depth = 8},
                                picture->width,
                                picture->height,
                                .opaque = false};
    struct deadline deadline = {0};
    struct encoder *encoder = encoder_open(&encoding, &deadline, error);
    for (int top = 0; top < picture->height; top += 32)
        ck_assert(encoder_write(encoder, picture, top, top + 32, error));
    deadline.at = seconds_now() + seconds;
    struct encoded file = {0};
    bool finished = encoder_finish(encoder, &file, error);
    encoded_free(&file);
    encoder_close(encoder);
    return finished;
}

/* The colour is flat, so that nearly all the work is on alpha. */
START_TEST(the_deadline_stops_lossless_data_and_alpha_midway)
{
    struct picture picture = image_shaded(640, 640, 20);
    for (int i = 0; i < 640 * 640; i++) {
        uint8_t *pixel = image_pixel(&picture, i % 640, i / 640);
        memcpy(pixel, (uint8_t[]){9, 9, 9, pixel[1] | 1}, 4);
    }
    struct error error;
    double start = thread_seconds();
    ck_assert(encode_within(&picture, _i, 1000, &error));
    ck_assert(!encode_within(&picture, _i, (thread_seconds() - start) / 3, &error));
    ck_assert_int_eq(error.status, STATUS_TIMEOUT);
    image_free(&picture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lossless_keeps_even_hidden_colour, EFFORT_FAST, EFFORT_SMALL + 1);
    tcase_add_test(tests, the_alpha_bit_of_lossless_data_is_only_a_hint);
    tcase_add_loop_test(tests, lossy_keeps_alpha_and_nearly_keeps_colour, EFFORT_FAST, EFFORT_SMALL + 1);
    tcase_add_loop_test(tests, a_file_cut_anywhere_is_truncated, 0, 2);
    tcase_add_test(tests, shrinking_while_decoding_keeps_the_image_in_place);
    tcase_add_test(tests, a_large_file_is_read_in_pieces);
    tcase_add_test(tests, an_animation_gives_its_first_frame_on_a_clear_canvas);
    tcase_add_test(tests, profile_and_orientation_are_found);
    tcase_add_loop_test(tests, the_deadline_stops_lossless_data_and_alpha_midway, 0, 2);
}
