#include <zlib.h>

#include "core/runtime/buffer.h"
#include "core/simd/isa.h"
#include "tests/support/made_png.h"
#include "tests/support/suite.h"

static struct image_header header_of(const GByteArray *file)
{
    struct image_header header;
    struct error error;
    ck_assert_msg(image_read_header(file->data, file->len, &header, &error), "%s", error.detail);
    return header;
}

static void expect_agreement(const GByteArray *file, int rows_at_once, int round)
{
    /* A copy of just its size, so that a sanitizer sees any read past it. */
    g_autofree uint8_t *bytes = g_memdup2(file->data, file->len);
    const char *fault = readers_disagreement(bytes, file->len, rows_at_once);
    ck_assert_msg(!fault, "round %d on %s: %s", round, isa_names[isa_chosen()], fault);
}

static void expect_fast_and_right(struct recipe recipe, uint64_t *state, int round)
{
    g_autoptr(GByteArray) file = random_png(recipe, state);
    struct image_header header = header_of(file);
    for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
        isa_choose(isa);
        expect_agreement(file, round % 2 ? 32 : random_between(state, 1, 64), round);
    }
    ck_assert_msg(fast_reader_finishes(&header), "round %d went to libpng", round);
}

START_TEST(every_kind_is_read_fast_and_as_libpng_does_at_every_width)
{
    uint64_t state = _i;
    for (int width = 1; width <= 100; width++) {
        struct recipe recipe = recipe_of_kind(_i, width, random_between(&state, 1, 70));
        recipe.interlaced = random_between(&state, 0, 3) == 0;
        recipe.transparency = random_between(&state, 0, 2) == 0;
        expect_fast_and_right(recipe, &state, width);
    }
}
END_TEST

START_TEST(images_large_enough_to_stream_are_read_fast_and_as_libpng_does)
{
    uint64_t state = 1;
    for (int round = 0; round < 24; round++) {
        struct recipe recipe =
            round < 2 ? recipe_of_kind(0, 4500, 130) : recipe_of_kind(round % 6, 300 + round, 230);
        recipe.interlaced = round % 5 == 1;
        expect_fast_and_right(recipe, &state, round);
    }
}
END_TEST

START_TEST(a_damaged_file_is_judged_as_libpng_does)
{
    uint64_t state = _i;
    for (int round = 0; round < 200; round++) {
        int side = round % 20 == 0 ? 220 : random_between(&state, 1, 24);
        struct recipe recipe = recipe_of_kind(_i, side, side);
        recipe.interlaced = round % 3 == 1;
        recipe.transparency = round % 2;
        g_autoptr(GByteArray) file = random_png(recipe, &state);
        int last = (int)file->len - 1, reach = round % 4 == 1 ? MIN(last, 80) : last;
        file->data[random_between(&state, SIGNATURE_NBYTES, reach)] ^= 1 << random_between(&state, 0, 7);
        if (round % 7 > 0)
            mend_crcs(file->data, file->len);
        expect_agreement(file, 16, round);
    }
}
END_TEST

static void expect_pixels(const GByteArray *file, const void *pixels, size_t nbytes)
{
    struct image_header header = header_of(file);
    struct reading reading = read_as_usual(&header, 16);
    ck_assert_msg(reading.succeeded, "%s", reading.error.detail);
    ck_assert_uint_eq(reading.pixels->len, nbytes);
    ck_assert(memcmp(reading.pixels->data, pixels, nbytes) == 0);
    g_byte_array_unref(reading.pixels);
}

static void end_with_rows(GByteArray *file, const void *rows, size_t nbytes)
{
    g_autoptr(GByteArray) stream = zlib_stream_of(rows, nbytes, 6, Z_DEFAULT_STRATEGY);
    end_png(file, stream, stream->len);
}

START_TEST(sixteen_bits_come_in_native_order_and_only_the_exact_colour_is_clear)
{
    g_autoptr(GByteArray) file = begin_png((struct recipe){2, 1, TYPE_RGB, .depth = 16}, &(uint64_t){0});
    append_chunk(file, "tRNS", "\1\2\3\4\5\6", 6);
    end_with_rows(file, "\0\1\2\3\4\5\6\1\2\3\4\5\7", 13);
    expect_pixels(file, (const uint16_t[]){0x102, 0x304, 0x506, 0, 0x102, 0x304, 0x507, 0xffff}, 16);
    ck_assert(!header_of(file).opaque);
}
END_TEST

enum untidiness {
    NO_IEND,
    TRAILING_BYTES,
    SURPLUS_ROWS,
    BYTES_AFTER_STREAM,
    EMPTY_IDAT,
    DAMAGED_TEXT,
    NEEDLESS_TRNS,
    UNDERSTATED_WINDOW,
    UNTIDINESS_COUNT
};

static GByteArray *untidy_png(struct recipe recipe, const GByteArray *rows, enum untidiness how)
{
    GByteArray *file = begin_png(recipe, &(uint64_t){0});
    g_autoptr(GByteArray) data = g_byte_array_append(g_byte_array_new(), rows->data, rows->len);
    if (how == SURPLUS_ROWS)
        g_byte_array_append(data, rows->data, rows->len / 2);
    g_autoptr(GByteArray) stream = zlib_stream_of(data->data, data->len, 1, Z_DEFAULT_STRATEGY);
    if (how == BYTES_AFTER_STREAM)
        g_byte_array_append(stream, rows->data, 9);
    if (how == UNDERSTATED_WINDOW)
        memcpy(stream->data, (const uint8_t[]){0x08, 0x1d}, 2);
    if (how == EMPTY_IDAT)
        append_chunk(file, "IDAT", "", 0);
    if (how == NEEDLESS_TRNS)
        append_chunk(file, "tRNS", "\0\0", 2);
    if (how == DAMAGED_TEXT) {
        append_chunk(file, "tEXt", "a\0b", 3);
        file->data[file->len - 1] ^= 1;
    }
    end_png(file, stream, 8192);
    if (how == NO_IEND)
        g_byte_array_set_size(file, file->len - CHUNK_FRAME_NBYTES);
    return how == TRAILING_BYTES ? g_byte_array_append(file, rows->data, 99) : file;
}

START_TEST(an_untidy_file_gives_the_pixels_of_a_clean_one)
{
    for (int side = 20; side < 1000; side += 730) {
        struct recipe recipe = recipe_of_kind(0, side, side);
        g_autoptr(GByteArray) rows = random_rows(recipe, &(uint64_t){2});
        g_autoptr(GByteArray) clean = untidy_png(recipe, rows, UNTIDINESS_COUNT);
        g_autoptr(GByteArray) untidy = untidy_png(recipe, rows, _i);
        struct image_header header = header_of(clean);
        g_autoptr(GByteArray) pixels = read_with_libpng(&header).pixels;
        expect_pixels(untidy, pixels->data, pixels->len);
    }
}
END_TEST

START_TEST(a_long_surplus_is_not_read_to_its_end)
{
    struct recipe recipe = {1 + _i / 2 * 8, 1 + _i / 2 * 8, TYPE_RGBA, 8, .interlaced = _i % 2};
    g_autoptr(GByteArray) file = begin_png(recipe, &(uint64_t){0});
    static uint8_t zeros[1 << 20];
    g_autoptr(GByteArray) stream = zlib_stream_of(zeros, sizeof zeros, 0, Z_DEFAULT_STRATEGY);
    end_png(file, stream, stream->len);
    /* Reading on would meet the wrong CRC. */
    file->data[file->len - CHUNK_FRAME_NBYTES - 1] ^= 1;
    expect_pixels(file, zeros, (size_t)recipe.width * recipe.height * 4);
}
END_TEST

static struct error refusal_of(const uint8_t *bytes, size_t nbytes)
{
    struct image_header header;
    struct error error;
    if (!image_read_header(bytes, nbytes, &header, &error))
        return error;
    struct reading reading = read_as_usual(&header, 16);
    g_byte_array_unref(reading.pixels);
    ck_assert_msg(!reading.succeeded, "%zu bytes were read", nbytes);
    return reading.error;
}

START_TEST(a_file_cut_anywhere_before_its_pixels_end_is_called_truncated)
{
    uint64_t state = 0;
    struct recipe recipe = recipe_of_kind(KIND_COUNT - 1, 20, 20);
    g_autoptr(GByteArray) file = begin_png(recipe, &state);
    g_autoptr(GByteArray) rows = random_rows(recipe, &state);
    g_autoptr(GByteArray) stream = zlib_stream_of(rows->data, rows->len, 0, Z_DEFAULT_STRATEGY);
    end_png(file, stream, 100);
    /* A CRC and the Adler-32 follow the last pixel. */
    ck_assert_uint_gt(stream->len % 100, ZLIB_TAIL_NBYTES);
    for (size_t nbytes = SIGNATURE_NBYTES; nbytes < file->len - CHUNK_FRAME_NBYTES - 8; nbytes++) {
        g_autofree uint8_t *bytes = g_memdup2(file->data, nbytes);
        struct error error = refusal_of(bytes, nbytes);
        ck_assert_msg(error.status == STATUS_BAD_IMAGE && strstr(error.detail, "truncated"), "%zu: %s",
                      nbytes, error.detail);
    }
}
END_TEST

START_TEST(apples_variant_is_named)
{
    g_autoptr(GByteArray) file =
        g_byte_array_append(g_byte_array_new(), (const uint8_t *)SIGNATURE, SIGNATURE_NBYTES);
    append_chunk(file, "CgBI", "\x50\0\x20\2", 4);
    struct error error = refusal_of(file->data, file->len);
    ck_assert_int_eq(error.status, STATUS_UNSUPPORTED_FORMAT);
    ck_assert_ptr_nonnull(strstr(error.detail, "CgBI"));
}
END_TEST

START_TEST(a_cancelled_request_stops_the_reading)
{
    g_autoptr(GByteArray) file = random_png(recipe_of_kind(0, 8, 8), &(uint64_t){0});
    struct image_header header = header_of(file);
    struct decode_plan plan = decode_plan(&header, 1);
    struct picture picture = picture_shaped(plan.format, plan.width, plan.height);
    picture.pixels = buffer_acquire(picture_nbytes(&picture));
    struct deadline deadline = {0};
    struct error error;
    struct decoder *decoder = decoder_open(&header, &plan, &deadline, &error);
    ck_assert(decoder_read(decoder, &picture, 0, 4, &error));
    deadline.cancelled = true;
    ck_assert(!decoder_read(decoder, &picture, 4, 8, &error));
    ck_assert_int_eq(error.status, STATUS_CANCELLED);
    decoder_close(decoder);
    buffer_release(picture.pixels);
}
END_TEST

START_TEST(orientation_is_found_before_or_after_the_pixels)
{
    static const char turned[] = "MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0\6\0\0\0\0\0\0";
    g_autoptr(GByteArray) file = begin_png(recipe_of_kind(1, 1, 1), &(uint64_t){0});
    if (_i == 0)
        append_chunk(file, "eXIf", turned, sizeof turned - 1);
    end_with_rows(file, "\0abc", 4);
    if (_i == 1)
        append_chunk(g_byte_array_set_size(file, file->len - CHUNK_FRAME_NBYTES), "eXIf", turned,
                     sizeof turned - 1);
    ck_assert_int_eq(header_of(file).orientation, 6);
}
END_TEST

START_TEST(a_profile_is_inflated_unless_it_is_too_large)
{
    size_t nbytes = (const size_t[]){500, 100000, MAX_ICC_NBYTES, MAX_ICC_NBYTES + 1}[_i];
    g_autofree char *profile = g_strnfill(nbytes, 'p');
    store_big_endian((uint8_t *)profile, nbytes);
    g_autoptr(GByteArray) data =
        g_byte_array_prepend(zlib_stream_of(profile, nbytes, 1, Z_RLE), (const uint8_t *)"name\0", 6);
    g_autoptr(GByteArray) file = begin_png(recipe_of_kind(1, 1, 1), &(uint64_t){0});
    append_chunk(file, "iCCP", data->data, data->len);
    append_chunk(file, "cICP", "\14\15\0\1", 4);
    end_with_rows(file, "\0abc", 4);

    struct image_header header = header_of(file);
    struct colour_description colours = {0};
    ck_assert(header.has_profile &&
              format_traits(FORMAT_PNG)
                  ->reader->read_colours(&header, MAX_ICC_NBYTES, &colours, &(struct error){0}));
    ck_assert(colours.has_cicp && memcmp(colours.cicp, "\14\15\0\1", 4) == 0);
    ck_assert_uint_eq(colours.icc_nbytes, nbytes <= MAX_ICC_NBYTES ? nbytes : 0);
    ck_assert(!colours.icc || memcmp(colours.icc, profile, nbytes) == 0);
    buffer_release(colours.icc);
}
END_TEST

START_TEST(a_file_cut_anywhere_after_its_last_pixel_is_whole)
{
    uint64_t state = _i;
    struct recipe recipe = recipe_of_kind(_i, 5 + 20 * _i, 30);
    recipe.interlaced = _i % 3 == 1;
    g_autoptr(GByteArray) file = random_png(recipe, &state);
    struct image_header header = header_of(file);
    g_autoptr(GByteArray) pixels = read_with_libpng(&header).pixels;
    for (int cut = 0; cut < CHUNK_FRAME_NBYTES + 4 + ZLIB_TAIL_NBYTES; cut++)
        expect_pixels(g_byte_array_set_size(file, file->len - 1), pixels->data, pixels->len);
}
END_TEST

/* A frame of one row on a canvas of 3 by 2. */
static void append_frame_control(GByteArray *file, int width, int left, int top)
{
    uint8_t fields[FCTL_NBYTES] = {[7] = width, [11] = 1, [15] = left, [19] = top};
    append_chunk(file, "fcTL", fields, sizeof fields);
}

static GByteArray *apng_with_hidden_image(int left, bool animated)
{
    GByteArray *file = begin_png((struct recipe){3, 2, TYPE_GREY, .depth = 8}, &(uint64_t){0});
    if (animated)
        append_chunk(file, "acTL", "\0\0\0\1\0\0\0\0", 8);
    end_with_rows(file, "\0aaa\0aaa", 8);
    append_frame_control(g_byte_array_set_size(file, file->len - CHUNK_FRAME_NBYTES), 2, left, 1);
    g_autoptr(GByteArray) stream = zlib_stream_of("\0bc", 3, 6, Z_DEFAULT_STRATEGY);
    for (guint i = 0; i < stream->len; i++)
        append_chunk(file, "fdAT", (uint8_t[]){0, 0, 0, i + 1, stream->data[i]}, 5);
    append_chunk(file, "IEND", "", 0);
    return file;
}

START_TEST(an_apng_gives_its_first_frame_and_not_its_hidden_image)
{
    g_autoptr(GByteArray) file = apng_with_hidden_image(1, true);
    expect_pixels(file, (const uint32_t[]){0, 0, 0, 0, 0xff626262, 0xff636363}, 24);
    ck_assert(!header_of(file).opaque);

    g_autoptr(GByteArray) still = apng_with_hidden_image(1, false);
    ck_assert(header_of(still).opaque);
    g_autoptr(GByteArray) outside = apng_with_hidden_image(2, true);
    ck_assert_ptr_nonnull(strstr(refusal_of(outside->data, outside->len).detail, "frame"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_kind_is_read_fast_and_as_libpng_does_at_every_width, 0, KIND_COUNT);
    tcase_add_test(tests, images_large_enough_to_stream_are_read_fast_and_as_libpng_does);
    tcase_add_loop_test(tests, a_damaged_file_is_judged_as_libpng_does, 0, KIND_COUNT);
    tcase_add_test(tests, sixteen_bits_come_in_native_order_and_only_the_exact_colour_is_clear);
    tcase_add_loop_test(tests, an_untidy_file_gives_the_pixels_of_a_clean_one, 0, UNTIDINESS_COUNT);
    tcase_add_test(tests, a_file_cut_anywhere_before_its_pixels_end_is_called_truncated);
    tcase_add_loop_test(tests, a_long_surplus_is_not_read_to_its_end, 0, 4);
    tcase_add_test(tests, apples_variant_is_named);
    tcase_add_test(tests, a_cancelled_request_stops_the_reading);
    tcase_add_loop_test(tests, orientation_is_found_before_or_after_the_pixels, 0, 2);
    tcase_add_loop_test(tests, a_profile_is_inflated_unless_it_is_too_large, 0, 4);
    tcase_add_loop_test(tests, a_file_cut_anywhere_after_its_last_pixel_is_whole, 0, KIND_COUNT);
    tcase_add_test(tests, an_apng_gives_its_first_frame_and_not_its_hidden_image);
}
