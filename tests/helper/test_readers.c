/* The confined formats, through the real helper. draw-files.py made the files. */
#include <glob.h>

#include "core/codec/confined/protocol.h"
#include "core/codec/confined/runs.h"
#include "tests/support/drawing.h"
#include "tests/support/image_files.h"
#include "tests/support/processes.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#define FILES "tests/helper/files/"

static GString *read_file(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t nbytes;
    ck_assert_msg(g_file_get_contents(path, &bytes, &nbytes, NULL), "%s", path);
    return g_string_new_len(bytes, (gssize)nbytes);
}

static const char *base64_of(const void *bytes, size_t nbytes)
{
    g_autofree char *base64 = g_base64_encode(bytes, nbytes);
    return text_of("%s", base64);
}

static const char *file_as_base64(const char *path)
{
    g_autoptr(GString) file = read_file(path);
    return base64_of(file->str, file->len);
}

static void for_each(const char *pattern, void (*check)(const char *path))
{
    glob_t paths;
    ck_assert_int_eq(glob(pattern, 0, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        check(paths.gl_pathv[i]);
    globfree(&paths);
}

static void expect_quarters(struct bitmap got, const char *name)
{
    static const int colours[4][4] = {
        {200, 40, 40, 255}, {40, 160, 60, 255}, {40, 60, 200, 128}, {240, 220, 60, 255}};
    ck_assert_msg(got.width * 5 == got.height * 6, "%s is %d x %d", name, got.width, got.height);
    bool lossy = strstr(name, "heic") || strstr(name, "avif") || strstr(name, "jxl") || strstr(name, "565");
    for (int i = 0; i < 4; i++) {
        const int *colour = colours[i];
        const uint8_t *pixel =
            bitmap_at(got, got.width * (1 + i % 2 * 2) / 4, got.height * (1 + i / 2 * 2) / 4);
        int grey = (colour[0] * 299 + colour[1] * 587 + colour[2] * 114) / 1000;
        for (int channel = 0; channel < 4; channel++) {
            int want = channel == 3           ? (strstr(name, "opaque") ? 255 : colour[3])
                       : strstr(name, "grey") ? grey
                                              : colour[channel];
            ck_assert_msg(abs(pixel[channel] - want) <= (lossy ? 5 : 2),
                          "%s: quarter %d has %d in channel %d, not %d", name, i, pixel[channel], channel,
                          want);
        }
    }
}

static struct bitmap draw_file(const char *path, const char *keys)
{
    struct attempt attempt =
        attempt_scene(text_of("{'layers':[{'image':'%s'%s}]}", file_as_base64(path), keys));
    ck_assert_msg(attempt.error.status == STATUS_OK, "%s: %s", path, attempt.error.detail);
    return attempt.picture;
}

static void check_quarters(const char *path)
{
    expect_quarters(draw_file(path, ""), path);
}

START_TEST(every_kind_of_file_is_upright_with_its_colours_and_alpha)
{
    for_each(FILES "quarters/*", check_quarters);
}
END_TEST

static void check_both_jobs(const char *path)
{
    g_autoptr(GString) file = read_file(path);
    struct image_header header = image_header_of(file);
    if (header.format == FORMAT_SVG)
        return;
    ck_assert_msg(header.confined.ticket, "%s did not come with its description", path);
    struct picture early = image_decode_described(&header), later = image_decode_described(&header);
    ck_assert_msg(memcmp(early.pixels, later.pixels, picture_nbytes(&early)) == 0, "%s differs", path);
    image_free(&early);
    image_free(&later);
}

START_TEST(a_small_picture_comes_with_its_description_and_is_the_same_from_a_job_of_its_own)
{
    for_each(FILES "quarters/*", check_both_jobs);
}
END_TEST

START_TEST(a_photograph_is_shrunk_as_it_is_decoded)
{
    const char *path = _i ? FILES "quarters/opaque-grid.avif" : FILES "quarters/opaque.heic";
    g_autoptr(GString) file = read_file(path);
    struct image_header header = image_header_of(file);
    ck_assert_double_eq(decode_plan(&header, 0.15).scale, 0.25);
    expect_quarters(draw_file(path, ",'width':18"), path);
    expect_quarters(draw_file(path, ",'width':36"), path);
}
END_TEST

static void check_blocks(const char *path)
{
    expect_alike(draw_file(path, ""), draw_file(text_of("%s.png", path), ""), 2, path);
}

START_TEST(compressed_blocks_are_decoded_as_mesa_does)
{
    for_each(FILES "blocks/*.dds", check_blocks);
}
END_TEST

/* Some lose only metadata or a smaller icon with their second half, and must then be whole. */
static void check_half(const char *path)
{
    g_autoptr(GString) file = read_file(path);
    struct attempt attempt =
        attempt_scene(text_of("{'layers':[{'image':'%s'}]}", base64_of(file->str, file->len * 3 / 5)));
    if (attempt.error.status == STATUS_OK)
        expect_quarters(attempt.picture, path);
    else
        ck_assert_msg(attempt.error.status == STATUS_BAD_IMAGE && !strstr(attempt.error.detail, "crashed"),
                      "%s: %s", path, attempt.error.detail);
}

START_TEST(a_truncated_file_is_refused)
{
    for_each(FILES "quarters/*", check_half);
}
END_TEST

START_TEST(any_format_is_a_mask)
{
    static const char *const names[] = {"phone.heic", "rows.exr", "units.svg", "associated.tif",
                                        "opaque.hdr"};
    struct bitmap got = DRAW_LAYERS(24, 20, "{'fill':'white','mask':{'image':'%s'}}",
                                    file_as_base64(text_of(FILES "quarters/%s", names[_i])));
    ck_assert_int_le(abs(bitmap_at(got, 6, 15)[3] - (strstr(names[_i], "opaque") ? 66 : 128)), 2);
}
END_TEST

START_TEST(floats_keep_their_range_only_on_an_hdr_canvas)
{
    static const char file[] = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x83";
    static const char scene[] = "{'canvas':{'blending':'linear'%s},'layers':[{'image':'%s','opacity':0.125},{"
                                "'fill':'black','blend':'destination-over'}]}";
    const char *base64 = base64_of(file, sizeof file - 1);
    EXPECT_PIXEL(DRAW(scene, ",'range':'hdr'", base64), 0, 0, 187.5, 137, 99, 255);
    EXPECT_PIXEL(DRAW(scene, "", base64), 0, 0, 99, 99, 99, 255);
}
END_TEST

static const char *svg_of(const char *size, const char *inside)
{
    const char *markup = text_of("<svg xmlns='http://www.w3.org/2000/svg' %s>%s</svg>", size, inside);
    return base64_of(markup, strlen(markup));
}

START_TEST(svg_is_drawn_at_the_size_and_in_the_part_that_is_shown)
{
    static const char *const endings[] = {"'width':400,'height':30,'fit':'fill'}]",
                                          "'width':100}],'output':{'scale':4}",
                                          "'crop':{'x':20000,'width':10000,'height':1000},'width':400}]",
                                          "'width':8000,'x':-3800}],'canvas':{'width':400,'height':30}"};
    const char *half = svg_of("viewBox='0 0 50000 50000'", "<rect width='25000' height='50000' fill='red'/>");
    struct bitmap got = DRAW("{'layers':[{'image':'%s',%s}", half, endings[_i]);
    EXPECT_PIXEL(got, 199, 9, 255, 0, 0, 255);
    EXPECT_PIXEL(got, 200, 9, 0, 0, 0, 0);
}
END_TEST

START_TEST(an_svg_has_the_size_that_it_states)
{
    static const struct {
        const char *attributes;
        int width, height;
    } cases[] = {
        {"width='30px' stroke-width='9' height='20' viewBox='0 0 5 5'", 30, 20},
        {"id=' width=\"7\"' width='30' height='20'", 30, 20},
        {"viewBox='3 4 30 20'", 30, 20},
        {"viewBox='0,0,30,20' width = '60'", 60, 40},
        {"viewBox='0 0 1 0.5'", 300, 150},
        {"viewBox='0 0 3000000 1000000'", 300, 100},
        {"width='2em' height='10.6'", 32, 11},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct bitmap got = DRAW("{'layers':[{'image':'%s'}]}", svg_of(cases[i].attributes, ""));
        ck_assert_msg(got.width == cases[i].width && got.height == cases[i].height, "%s",
                      cases[i].attributes);
    }
}
END_TEST

START_TEST(svg_has_fonts_filters_and_data_images_but_no_files)
{
    const char *size = "width='100' height='40'";
    double text =
        covered_area(DRAW("{'layers':[{'image':'%s'}]}",
                          svg_of(size, "<text y='30' font-size='30' font-family='Noto Sans'>l</text>")));
    ck_assert_double_eq_tol(text, 60, 8);
    const char *flood = "<filter id='f'><feFlood flood-color='red'/><feGaussianBlur "
                        "stdDeviation='1'/></filter><rect width='99' height='40' filter='url(#f)'/>";
    g_autofree char *embedding = g_strconcat("<image width='40' height='40' href='data:image/png;base64,",
                                             png_of(bitmap_filled(4, 4, 255, 0, 0, 255)), "'/>", NULL);
    EXPECT_PIXEL(DRAW("{'layers':[{'image':'%s'}]}", svg_of(size, flood)), 20, 20, 255, 0, 0, 255);
    EXPECT_PIXEL(DRAW("{'layers':[{'image':'%s'}]}", svg_of(size, embedding)), 20, 20, 255, 0, 0, 255);
    scratch_write_png("red.png", SOLID_RED);
    const char *link = text_of("<image width='40' height='40' href='file://%s'/>", scratch_path("red.png"));
    ck_assert_double_eq(covered_area(DRAW("{'layers':[{'image':'%s'}]}", svg_of(size, link))), 0);
}
END_TEST

START_TEST(svg_casts_drop_shadows)
{
    static const char *const shadows[] = {
        "<feDropShadow dx='20' dy=\"0\"\n stdDeviation='0' flood-color='#4080c0' flood-opacity='.5'/>",
        "<feDropShadow in = 'SourceGraphic' dx='20' style='flood-color:#4080c0;flood-opacity:.5' result='a' "
        "></feDropShadow>"
        "<feFlood/><feOffset in='a'/>",
        "<feOffset dx='-3'/><s:feDropShadow xmlns:s='http://www.w3.org/2000/svg' dx='20' class='c'/>"};
    const char *inside =
        text_of("<style>.c{flood-color:#4080c0;flood-opacity:.5}</style><filter id='f' width='3'>%s</filter>"
                "<rect width='30' height='40' fill='red' filter='url(#f)'/>",
                shadows[_i]);
    struct bitmap got = DRAW("{'layers':[{'image':'%s'}]}", svg_of("width='70' height='40'", inside));
    EXPECT_PIXEL(got, 25, 20, 255, 0, 0, 255);
    EXPECT_PIXEL(got, 60, 20, 0, 0, 0, 0);
    for (int channel = 0; channel < 4; channel++)
        ck_assert_int_le(abs(bitmap_at(got, 38, 20)[channel] - (int[]){64, 128, 192, 128}[channel]), 4);
}
END_TEST

START_TEST(runs_carry_any_row_and_are_packed_in_place)
{
    enum { MOST = 90 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        uint32_t memory[2 + MOST], *row = memory + 2, want[MOST], got[MOST], pixel = 0;
        size_t width = 1 + (size_t)round % MOST;
        for (size_t x = 0; x < width; x++) {
            if (g_rand_int_range(random, 0, 1 + round % 23) == 0)
                pixel = g_rand_int(random) | 0xff000000;
            row[x] = pixel;
            want[x] = __builtin_bswap32(pixel << 8 | pixel >> 24);
        }
        size_t count = (size_t)(pack_row(memory, row, width) - memory);
        ck_assert(count <= longest_packed_row(width) && unpack_row(memory, count - 1, got, width) == 0 &&
                  unpack_row(memory, count, got, width) == count && memcmp(got, want, 4 * width) == 0);
    }
}
END_TEST

START_TEST(a_psd_without_a_merged_picture_is_told_how_to_be_saved)
{
    static const char file[] = "8BPS\0\1\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\1\0\10\0\1\0\0\0\0"
                               "\0\0\0\22"
                               "8BIM\4\41\0\0\0\0\0\6\0\0\0\1\0\0"
                               "\0\0\0\0\0\0\377";
    struct error error =
        attempt_scene(text_of("{'layers':[{'image':'%s'}]}", base64_of(file, sizeof file - 1))).error;
    ck_assert_msg(error.status == STATUS_UNSUPPORTED_FORMAT &&
                      strstr(error.detail, "Maximize Compatibility on") &&
                      strstr(error.detail, "export a PNG."),
                  "%s", error.detail);
}
END_TEST

/* The other tests' files are small, and so come with their descriptions. */
static void check_second_job(const char *path)
{
    g_autoptr(GString) file = read_file(path);
    struct image_header header = image_header_of(file);
    struct decode_plan plan = decode_plan(&header, 1);
    if (!header.confined.ticket || plan.format == PIXELS_FLOAT)
        return;
    struct picture pictures[2];
    struct deadline never = {0};
    struct error error;
    for (int i = 0; i < 2; i++) {
        pictures[i] = image_blank(plan.format, plan.width, plan.height);
        struct decoder *decoder = decoder_open(&header, &plan, &never, &error);
        ck_assert_msg(decoder && decoder_read(decoder, &pictures[i], 0, plan.height, &error), "%s", path);
        decoder_close(decoder);
    }
    for (int y = 0; y < plan.height; y++)
        ck_assert_msg(memcmp(picture_row(&pictures[0], y), picture_row(&pictures[1], y),
                             4 * sample_nbytes_of(plan.format) * plan.width) == 0,
                      "%s", path);
    image_free(&pictures[0]);
    image_free(&pictures[1]);
}

START_TEST(a_small_picture_takes_one_job_and_is_the_same_from_two)
{
    g_autoptr(GString) file = read_file(FILES "quarters/runs.tga");
    ck_assert(image_header_of(file).confined.ticket);
    for_each(FILES "quarters/*", check_second_job);
}
END_TEST

START_TEST(an_svg_has_memory_for_all_its_nested_groups)
{
    const char *inside = "<rect width='9' height='9' fill='red'/>";
    for (int i = 0; i < 20; i++)
        inside = text_of("<g opacity='.999'>%s</g>", inside);
    struct bitmap got = DRAW("{'layers':[{'image':'%s','width':1000}]}", svg_of("viewBox='0 0 9 9'", inside));
    ck_assert_int_ge(bitmap_at(got, 9, 9)[3], 240);
}
END_TEST

START_TEST(svg_may_be_given_as_text)
{
    ck_assert_int_eq(DRAW("{'layers':[{'image':{'svg':' <svg/>'}}]}").width, 300);
    struct error error = attempt_scene("{'layers':[{'image':{'svg':'<svg><g></svg>'}}]}").error;
    ck_assert(error.status == STATUS_BAD_IMAGE && strstr(error.detail, "line 1"));
}
END_TEST

START_TEST(avif_keeps_alpha_and_has_a_default_quality_of_its_own)
{
    struct picture picture = image_shaded(67, 45, 2);
    for (int x = 0; x < picture.width; x++)
        image_pixel(&picture, x, 0)[3] = image_pixel(&picture, x, 1)[3] = 0;
    g_autoptr(GString) usual = image_encode(&picture, (struct file_options){FORMAT_AVIF, 80, .depth = 8});
    g_autoptr(GString) at_50 =
        image_encode(&picture, (struct file_options){FORMAT_AVIF, 50, true, .depth = 8});
    g_autoptr(GString) at_80 =
        image_encode(&picture, (struct file_options){FORMAT_AVIF, 80, true, .depth = 8});
    ck_assert(g_string_equal(usual, at_50) && at_80->len > at_50->len);
    struct picture back = image_decode(usual);
    ck_assert_double_le(image_rms_difference(&picture, &back), 3);
    image_free(&back);
    image_free(&picture);
}
END_TEST

START_TEST(a_large_lossless_webp_comes_back_exact_from_the_helper)
{
    struct picture picture = image_blank(PIXELS_RGBA8, 2100, 2000);
    for (int y = 0; y < picture.height; y++)
        memset(picture_row(&picture, y), y % 3 * 100, picture.stride);
    image_pixel(&picture, 5, 0)[0] = 77;
    g_autoptr(GString) file =
        image_encode(&picture, (struct file_options){FORMAT_WEBP, .lossless = true, .depth = 8});
    ck_assert_int_ne(child_of(getpid()), 0);
    struct picture back = image_decode(file);
    ck_assert_double_eq(image_rms_difference(&picture, &back), 0);
    image_free(&back);
    image_free(&picture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_create, scratch_remove);
    tcase_add_test(tests, every_kind_of_file_is_upright_with_its_colours_and_alpha);
    tcase_add_loop_test(tests, a_photograph_is_shrunk_as_it_is_decoded, 0, 2);
    tcase_add_test(tests, compressed_blocks_are_decoded_as_mesa_does);
    tcase_add_test(tests, a_truncated_file_is_refused);
    tcase_add_loop_test(tests, any_format_is_a_mask, 0, 5);
    tcase_add_test(tests, floats_keep_their_range_only_on_an_hdr_canvas);
    tcase_add_loop_test(tests, svg_is_drawn_at_the_size_and_in_the_part_that_is_shown, 0, 4);
    tcase_add_test(tests, an_svg_has_the_size_that_it_states);
    tcase_add_test(tests, svg_has_fonts_filters_and_data_images_but_no_files);
    tcase_add_loop_test(tests, svg_casts_drop_shadows, 0, 3);
    tcase_add_test(tests, runs_carry_any_row_and_are_packed_in_place);
    tcase_add_test(tests, a_small_picture_comes_with_its_description_and_is_the_same_from_a_job_of_its_own);
    tcase_add_test(tests, a_psd_without_a_merged_picture_is_told_how_to_be_saved);
    tcase_add_test(tests, a_small_picture_takes_one_job_and_is_the_same_from_two);
    tcase_add_test(tests, an_svg_has_memory_for_all_its_nested_groups);
    tcase_add_test(tests, svg_may_be_given_as_text);
    tcase_add_test(tests, avif_keeps_alpha_and_has_a_default_quality_of_its_own);
    tcase_add_test(tests, a_large_lossless_webp_comes_back_exact_from_the_helper);
}
