#include <math.h>

#include "core/codec/jpeg/hooks.h"
#include "core/simd/isa.h"
#include "tests/support/image_files.h"
#include "tests/support/suite.h"

static const struct jpeg_recipe recipes[] = {
    {.across = 2, .down = 2},
    {.across = 2, .down = 1, .optimised = true},
    {.across = 1, .down = 2, .restart_interval = 1},
    {.across = 4, .down = 2, .restart_interval = 7},
    {.quality = 100, .optimised = true},
    {.quality = 30},
    {.space = JCS_GRAYSCALE, .across = 2, .down = 2},
    {.space = JCS_RGB},
    {.space = JCS_CMYK},
    {.space = JCS_YCCK, .across = 2, .down = 2},
    {.progressive = true, .across = 2, .down = 2},
    {.progressive = true, .restart_interval = 5},
    {.scan_per_channel = true},
    {.arithmetic = true},
};

/* Large enough that even the smallest is not left to libjpeg. */
static GString *sample(struct jpeg_recipe recipe)
{
    struct picture picture = image_shaded(203, 117, 90);
    GString *file = jpeg_file(&picture, recipe);
    image_free(&picture);
    return file;
}

static void expect_same_pixels(struct picture got, struct picture want)
{
    ck_assert(got.pixels && want.pixels);
    ck_assert_double_eq(image_rms_difference(&got, &want), 0);
    image_free(&got);
    image_free(&want);
}

static gssize marker_offset(const GString *file, const char *marker, gssize from)
{
    const char *found = memmem(file->str + from, file->len - from, marker, 2);
    return found ? found - file->str : -1;
}

static void insert_segment(GString *file, int marker, const char *prefix, size_t prefix_nbytes,
                           const GString *body)
{
    size_t nbytes = 2 + prefix_nbytes + body->len;
    g_string_insert_len(file, 2, body->str, (gssize)body->len);
    g_string_insert_len(file, 2, prefix, (gssize)prefix_nbytes);
    g_string_insert_len(file, 2, (char[]){'\xff', (char)marker, (char)(nbytes >> 8), (char)nbytes}, 4);
}

START_TEST(every_kind_reads_as_libjpeg_does_at_every_scale)
{
    GString *file = sample(recipes[_i]);
    for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
        isa_choose(isa);
        for (int divisor = 1; divisor <= 8; divisor *= 2) {
            struct error error;
            expect_same_pixels(image_try_decode(file, 0.6 / divisor, &error), jpeg_pixels(file, divisor));
        }
    }
    file_free(file);
}
END_TEST

static const struct jpeg_recipe planar_recipes[] = {
    {.across = 2, .down = 2},
    {.across = 2, .down = 2, .restart_interval = 3, .quality = 30},
    {.quality = 100, .optimised = true}};

static void expect_planes_within_a_code(struct picture got, struct picture want)
{
    ck_assert(got.pixels && want.pixels && is_planar(got.format) && got.format == want.format);
    for (int i = 0; i < 3; i++) {
        struct picture ours = picture_plane(got, i), theirs = picture_plane(want, i);
        int worst = 0;
        for (int y = 0; y < ours.height; y++)
            for (int x = 0; x < ours.width; x++)
                worst = MAX(worst, abs(picture_row(&ours, y)[x] - picture_row(&theirs, y)[x]));
        ck_assert_msg(worst <= 1, "plane %d, %d wide, is out by %d", i, ours.width, worst);
    }
}

/* The widths end amid a batch of blocks, at its end, and just after. The noise passes black and white. */
START_TEST(planes_are_libjpegs_at_every_scale)
{
    struct picture picture = image_shaded((int[]){397, 256, 257}[_i % 3], 117 + _i, 200);
    GString *file = jpeg_file(&picture, planar_recipes[_i / 3]);
    for (int divisor = 1; divisor <= 8; divisor *= 2) {
        struct error error;
        jpeg_hooks_forgo(true);
        struct picture want = image_try_decode_planes(file, 0.6 / divisor, &error);
        jpeg_hooks_forgo(false);
        for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
            isa_choose(isa);
            struct picture got = image_try_decode_planes(file, 0.6 / divisor, &error);
            expect_planes_within_a_code(got, want);
            image_free(&got);
        }
        image_free(&want);
        GString cut = {file->str, file->len - 4 * divisor * divisor, 0};
        ck_assert_ptr_null(image_try_decode_planes(&cut, 0.6 / divisor, &error).pixels);
        ck_assert_ptr_nonnull(strstr(error.detail, "truncated"));
    }
    file_free(file);
    image_free(&picture);
}
END_TEST

START_TEST(damaged_data_is_refused_or_reads_as_libjpeg_does)
{
    GString *file = sample(recipes[_i]);
    int scan = (int)marker_offset(file, "\xff\xda", 0) + 14, read = 0;
    uint64_t seed = _i;
    for (int round = 0; round < 40; round++) {
        char *byte = &file->str[random_between(&seed, scan, (int)file->len - 3)], kept = *byte;
        *byte = (char)(round % 8 ? *byte ^ 1 << round % 8 : 0xff);
        struct error error;
        struct picture got = image_try_decode(file, 1, &error);
        read += got.pixels != NULL;
        if (got.pixels)
            expect_same_pixels(got, jpeg_pixels(file, 1));
        else
            ck_assert_int_eq(error.status, STATUS_BAD_IMAGE);
        *byte = kept;
    }
    ck_assert_int_gt(read, 0);
    file_free(file);
}
END_TEST

START_TEST(a_file_cut_anywhere_is_truncated)
{
    GString *file = sample(recipes[_i]), cut = *file;
    for (cut.len = 3; cut.len + 3 < file->len; cut.len += cut.len < 700 ? 13 : file->len / 23)
        image_expect_refusal(&cut, STATUS_BAD_IMAGE, "truncated");
    cut.len = file->len - 4;
    image_expect_refusal(&cut, STATUS_BAD_IMAGE, "truncated");
    /* Between two scans, and between two restart intervals, nothing is left half read. */
    const char *marker = recipes[_i].restart_interval ? "\xff\xd7" : "\xff\xda";
    for (gssize at = 0; (at = marker_offset(file, marker, at + 1)) > 0;) {
        cut.len = at;
        image_expect_refusal(&cut, STATUS_BAD_IMAGE, "truncated");
    }
    file_free(file);
}
END_TEST

START_TEST(harmless_untidiness_changes_nothing)
{
    GString *clean = sample(recipes[_i]), *file = g_string_new_len(clean->str, (gssize)clean->len);
    g_string_append(file, "a maker's data \xff\xd8\xff");
    expect_same_pixels(image_decode(file), image_decode(clean));
    g_string_insert(file, marker_offset(file, "\xff\xda", 0), "stray\xff\xff");
    if (recipes[_i].restart_interval)
        g_string_insert(file, marker_offset(file, "\xff\xd3", 0), "stray bytes here\xff\xff");
    expect_same_pixels(image_decode(file), image_decode(clean));
    if (!recipes[_i].arithmetic) {
        GString endless = {clean->str, clean->len - 2, 0};
        expect_same_pixels(image_decode(&endless), image_decode(clean));
    }
    file_free(file);
    file_free(clean);
}
END_TEST

START_TEST(a_cut_file_with_an_end_marker_is_damaged)
{
    GString *file = sample(recipes[0]);
    g_string_append(g_string_truncate(file, file->len / 2), "\xff\xd9");
    image_expect_refusal(file, STATUS_BAD_IMAGE, "damaged");
    file_free(file);
}
END_TEST

START_TEST(endless_scans_are_refused)
{
    GString *file = sample((struct jpeg_recipe){.progressive = true});
    gssize first = marker_offset(file, "\xff\xda", 0), second = marker_offset(file, "\xff\xc4", first);
    for (int i = 0; i < 200; i++)
        g_string_insert_len(file, second, file->str + first, second - first);
    image_expect_refusal(file, STATUS_BAD_IMAGE, "scans");
    file_free(file);
}
END_TEST

START_TEST(rare_kinds_are_named)
{
    GString *file = sample(recipes[0]);
    char *frame = file->str + marker_offset(file, "\xff\xc0", 0);
    frame[4] = 12;
    image_expect_refusal(file, STATUS_UNSUPPORTED_FORMAT, "12-bit");
    frame[1] = '\xc3';
    image_expect_refusal(file, STATUS_UNSUPPORTED_FORMAT, "lossless");
    file_free(file);
}
END_TEST

START_TEST(orientation_is_found_behind_other_metadata)
{
    GString *file = sample(recipes[0]), *exif = exif_block(6, true), *xmp = g_string_new("<x:xmpmeta/>");
    ck_assert_int_eq(image_header_of(file).orientation, 1);
    insert_segment(file, JPEG_APP0 + 1, "Exif\0", 6, exif);
    insert_segment(file, JPEG_APP0 + 1, "http://ns.adobe.com/xap/1.0/", 29, xmp);
    ck_assert_int_eq(image_header_of(file).orientation, 6);
    file_free(xmp);
    file_free(exif);
    file_free(file);
}
END_TEST

START_TEST(only_many_scans_need_memory_for_the_whole_image)
{
    GString *file = sample(recipes[_i]);
    const char *marker = recipes[_i].progressive  ? "\xff\xc2"
                         : recipes[_i].arithmetic ? "\xff\xc9"
                                                  : "\xff\xc0";
    memcpy(file->str + marker_offset(file, marker, 0) + 5, (uint8_t[]){0x0c, 0, 0x10, 0}, 4);
    struct image_header header = image_header_of(file);
    ck_assert(header.width == 4096 && header.height == 3072 && header.opaque);
    size_t nbytes = decode_plan(&header, 0.05).working_nbytes;
    if (recipes[_i].progressive || recipes[_i].scan_per_channel)
        ck_assert_uint_ge(nbytes, 4096UL * 3072 * 3);
    else
        ck_assert_uint_lt(nbytes, 1 << 20);
    file_free(file);
}
END_TEST

static const struct {
    int width, height, noise, quality;
} written[] = {{1, 1, 0, 80},    {1, 600, 20, 80},    {3001, 1, 20, 80},    {2100, 170, 8, 80},
               {333, 401, 0, 1}, {700, 129, 255, 90}, {450, 300, 255, 100}, {515, 257, 3, 91}};

static double error_of(const GString *file, const struct picture *source)
{
    struct picture decoded = jpeg_pixels(file, 1);
    double error = image_rms_difference(&decoded, source);
    image_free(&decoded);
    return error;
}

START_TEST(a_written_file_is_as_small_and_as_true_as_libjpegs_optimised_one)
{
    struct picture picture = image_shaded(written[_i].width, written[_i].height, written[_i].noise);
    int quality = written[_i].quality, sampling = quality > 90 ? 1 : 2;
    GString *want = jpeg_file(
        &picture,
        (struct jpeg_recipe){.quality = quality, .across = sampling, .down = sampling, .optimised = true});
    for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
        isa_choose(isa);
        GString *fast = image_encode(&picture, (struct file_options){FORMAT_JPEG, quality, .depth = 8});
        GString *small = image_encode(
            &picture, (struct file_options){FORMAT_JPEG, quality, .effort = EFFORT_SMALL, .depth = 8});
        ck_assert_double_le(error_of(fast, &picture), error_of(want, &picture) * 1.005);
        ck_assert_uint_le(fast->len, want->len + want->len / 100 + 32);
        expect_same_pixels(jpeg_pixels(small, 1), jpeg_pixels(fast, 1));
        ck_assert_uint_le(small->len, fast->len);
        file_free(small);
        file_free(fast);
    }
    file_free(want);
    image_free(&picture);
}
END_TEST

/* One cosine in a block leaves runs of every length before it, and the largest values that there are. */
START_TEST(every_frequency_is_written_in_its_place)
{
    struct picture picture = image_blank(PIXELS_RGBA8, 64 * 8, 16);
    for (int i = 0; i < picture.width * picture.height; i++) {
        int x = i % picture.width, y = i / picture.width, across = x / 8 % 8, down = x / 64;
        double wave = cos((2 * (x % 8) + 1) * across * M_PI / 16) * cos((2 * (y % 8) + 1) * down * M_PI / 16);
        memset(image_pixel(&picture, x, y), y < 8 ? (int)lround(128 + 120 * wave) : 255 * (wave < 0), 3);
        image_pixel(&picture, x, y)[3] = 255;
    }
    for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
        isa_choose(isa);
        GString *file = image_encode(&picture, (struct file_options){FORMAT_JPEG, _i ? 100 : 90, .depth = 8});
        ck_assert_double_lt(error_of(file, &picture), _i ? 0.4 : 2);
        file_free(file);
    }
    image_free(&picture);
}
END_TEST

START_TEST(more_effort_makes_a_photograph_progressive)
{
    struct picture picture = image_shaded(600, 400, 12);
    GString *file =
        image_encode(&picture, (struct file_options){FORMAT_JPEG, 80, .effort = EFFORT_SMALL, .depth = 8});
    ck_assert_int_gt(marker_offset(file, "\xff\xc2", 0), 0);
    file_free(file);
    image_free(&picture);
}
END_TEST

START_TEST(the_public_interface_alone_gives_the_same_pixels)
{
    struct picture picture = image_shaded(written[_i].width, written[_i].height, written[_i].noise);
    struct file_options options = {FORMAT_JPEG, written[_i].quality, .effort = _i % 2, .depth = 8};
    GString *file = image_encode(&picture, options);
    struct picture want = image_decode(file);
    jpeg_hooks_forgo(true);
    expect_same_pixels(image_decode(file), want);
    jpeg_hooks_forgo(false);
    file_free(file);
    image_free(&picture);
}
END_TEST

START_TEST(hooks_are_used_on_the_tested_version_alone)
{
    ck_assert_int_eq(jpeg_hooks_available(), LIBJPEG_TURBO_VERSION_NUMBER == 2001005);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_kind_reads_as_libjpeg_does_at_every_scale, 0, COUNT_OF(recipes));
    tcase_add_loop_test(tests, planes_are_libjpegs_at_every_scale, 0, 3 * COUNT_OF(planar_recipes));
    tcase_add_loop_test(tests, damaged_data_is_refused_or_reads_as_libjpeg_does, 0, COUNT_OF(recipes));
    tcase_add_loop_test(tests, a_file_cut_anywhere_is_truncated, 0, COUNT_OF(recipes));
    tcase_add_loop_test(tests, harmless_untidiness_changes_nothing, 0, COUNT_OF(recipes));
    tcase_add_test(tests, a_cut_file_with_an_end_marker_is_damaged);
    tcase_add_test(tests, endless_scans_are_refused);
    tcase_add_test(tests, rare_kinds_are_named);
    tcase_add_test(tests, orientation_is_found_behind_other_metadata);
    tcase_add_loop_test(tests, only_many_scans_need_memory_for_the_whole_image, 0, COUNT_OF(recipes));
    tcase_add_loop_test(tests, a_written_file_is_as_small_and_as_true_as_libjpegs_optimised_one, 0,
                        COUNT_OF(written));
    tcase_add_loop_test(tests, every_frequency_is_written_in_its_place, 0, 2);
    tcase_add_test(tests, more_effort_makes_a_photograph_progressive);
    tcase_add_loop_test(tests, the_public_interface_alone_gives_the_same_pixels, 0, COUNT_OF(written));
    tcase_add_test(tests, hooks_are_used_on_the_tested_version_alone);
}
