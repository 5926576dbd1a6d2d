#include <gif_lib.h>
#include <math.h>

#include "core/codec/gif/frame.h"
#include "core/runtime/buffer.h"
#include "core/simd/isa.h"
#include "tests/support/drawing.h"
#include "tests/support/image_files.h"
#include "tests/support/suite.h"

static const struct deadline never;

static uint32_t *pixel_at(const struct picture *picture, int i)
{
    return (uint32_t *)image_pixel(picture, i % picture->width, i / picture->width);
}

static struct picture picture_with_colours(int width, int height, int count, uint32_t set_bits)
{
    struct picture picture = image_blank(PIXELS_RGBA8, width, height);
    uint64_t seed = count;
    for (int i = 0; i < width * height; i++)
        *pixel_at(&picture, i) = random_between(&seed, 1, count) * 0x9e3779b1U | set_bits;
    return picture;
}

static struct picture written_and_read(const struct picture *picture, enum image_format format, int colours,
                                       double dither)
{
    GString *file = image_encode(
        picture, (struct file_options){format, .depth = 8, .colours = colours, .dither = dither});
    struct picture got = image_decode(file);
    file_free(file);
    return got;
}

static struct indexed_picture quantised(const struct picture *picture, int colours, double dither)
{
    struct indexed_picture indexed;
    struct palette_source source = {picture, .area = rect_at(0, 0, picture->width, picture->height)};
    ck_assert(quantise(&source, colours, dither, &never, &indexed, &(struct error){0}));
    ck_assert_int_le(indexed.palette.count, colours);
    return indexed;
}

static const int colour_counts[] = {1, 2, 3, 4, 5, 16, 17, 200, 256};

START_TEST(a_picture_with_no_more_colours_comes_back_exact)
{
    for (int width = 1; width < 400; width = 3 * width + 1) {
        for (int gif = 0; gif < 2; gif++) {
            struct picture picture = picture_with_colours(width, 70, colour_counts[_i], gif ? 0xff000000 : 0);
            struct picture got =
                written_and_read(&picture, gif ? FORMAT_GIF : FORMAT_PNG, MAX(colour_counts[_i], 2), 1);
            ck_assert_double_eq(image_rms_difference(&got, &picture), 0);
            image_free(&got);
            image_free(&picture);
        }
    }
}
END_TEST

START_TEST(strips_of_a_large_picture_join_up)
{
    struct picture picture = picture_with_colours(1500, 600 + _i, 17, 0);
    struct picture got = written_and_read(&picture, FORMAT_PNG, 256, 1);
    ck_assert_double_eq(image_rms_difference(&got, &picture), 0);
    image_free(&got);
    image_free(&picture);
}
END_TEST

static int squared_distance(uint32_t a, uint32_t b)
{
    int sum = 0;
    for (int shift = 0; shift < 32; shift += 8)
        sum += (int)pow((int)(a >> shift & 255) - (int)(b >> shift & 255), 2);
    return sum;
}

START_TEST(without_dithering_each_pixel_takes_its_nearest_colour)
{
    struct picture picture = image_shaded(37 + 40 * _i, 45, 30 * _i);
    for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
        isa_choose(isa);
        struct indexed_picture got = quantised(&picture, 61, 0);
        int farther = 0;
        for (int i = 0; i < picture.width * picture.height; i++) {
            int taken = squared_distance(*pixel_at(&picture, i), got.palette.colours[got.indices[i]]);
            for (int other = 0; other < got.palette.count; other++)
                farther += taken > squared_distance(*pixel_at(&picture, i), got.palette.colours[other]);
        }
        ck_assert_int_eq(farther, 0);
        buffer_release(got.indices);
    }
    image_free(&picture);
}
END_TEST

/* How far the mean of each column is from a grey ramp's, away from its two ends. */
static double banding(const struct picture *ramp, double dither)
{
    struct indexed_picture got = quantised(ramp, 8, dither);
    double sum = 0;
    for (int x = 32; x < 224; x++) {
        double mean = 0;
        for (int y = 0; y < ramp->height; y++)
            mean += (got.palette.colours[got.indices[y * 256 + x]] & 255) / (double)ramp->height;
        sum += fabs(mean - x);
    }
    buffer_release(got.indices);
    return sum / 192;
}

START_TEST(dithering_hides_the_steps_of_a_gradient)
{
    struct picture ramp = image_blank(PIXELS_RGBA8, 256, 100);
    for (int i = 0; i < 256 * 100; i++)
        *pixel_at(&ramp, i) = 0xff000000 | i % 256 * 0x010101;
    for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
        isa_choose(isa);
        ck_assert_double_eq_tol(banding(&ramp, 0), 8, 0.5);
        ck_assert_double_lt(banding(&ramp, 1), 2);
    }
    image_free(&ramp);
}
END_TEST

START_TEST(opaque_stays_opaque_and_clear_stays_clear)
{
    struct picture picture = image_shaded(300, 60, 20);
    for (int i = 0; i < 300 * 60; i++)
        ((uint8_t *)pixel_at(&picture, i))[3] = CLAMP(i % 300 - 40, 0, 255);
    for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
        isa_choose(isa);
        struct picture png = written_and_read(&picture, FORMAT_PNG, 2 << _i, 1),
                       gif = written_and_read(&picture, FORMAT_GIF, 2 << _i, 1);
        int wrong = 0;
        for (int i = 0; i < 300 * 60; i++) {
            uint32_t alpha = *pixel_at(&picture, i) >> 24;
            wrong += alpha % 255 == 0 && *pixel_at(&png, i) >> 24 != alpha;
            wrong += *pixel_at(&gif, i) >> 24 != (alpha < 128 ? 0 : 255);
        }
        ck_assert_int_eq(wrong, 0);
        image_free(&png);
        image_free(&gif);
    }
    image_free(&picture);
}
END_TEST

START_TEST(a_flat_background_and_a_small_vivid_mark_keep_their_colours)
{
    struct picture picture = image_shaded(500, 400, 3);
    for (int i = 0; i < 500 * 200; i++)
        *pixel_at(&picture, i) = i % 500 < 12 && i / 500 < 12 ? 0xff00ff01 : 0xfff3f2f1;
    struct picture got = written_and_read(&picture, FORMAT_PNG, 128, 1);
    for (int y = 0; y < 200; y++)
        ck_assert_mem_eq(picture_row(&got, y), picture_row(&picture, y), 500UL * 4);
    ck_assert_double_lt(image_rms_difference(&got, &picture), 10);
    image_free(&got);
    image_free(&picture);
}
END_TEST

static int on_read(GifFileType *gif, GifByteType *to, int nbytes)
{
    const uint8_t **at = gif->UserData;
    memcpy(to, *at, nbytes);
    *at += nbytes;
    return nbytes;
}

START_TEST(a_later_frame_leaves_clear_pixels_alone_and_giflib_reads_it)
{
    struct picture after = image_shaded(200, 150, 40);
    for (int i = 0; i < 200 * 150; i++)
        *pixel_at(&after, i) *= i % 3 == 0;
    struct gif_frame frame = {
        {&after, .area = rect_at(7, 9, 180, 130)}, .most_colours = 256, .dither = 1, .centiseconds = 300};
    g_autofree uint8_t *bytes = g_malloc(GIF_OPENING_NBYTES + gif_frame_room(180, 130) + 1);
    *gif_put_frame(gif_put_opening(bytes, 200, 150), &frame, &never, &(struct error){0}) = GIF_TRAILER;

    const uint8_t *at = bytes;
    GifFileType *gif = DGifOpen((void *)&at, on_read, NULL);
    GraphicsControlBlock control;
    ck_assert(DGifSlurp(gif) && DGifSavedExtensionToGCB(gif, 0, &control));
    ck_assert(control.DelayTime == 300 && control.DisposalMode == DISPOSE_DO_NOT);
    ck_assert(gif->Image.Left == 7 && gif->Image.Top == 9 && gif->Image.Width == 180);
    int wrong = 0;
    for (int i = 0; i < 180 * 130; i++)
        wrong += (gif->SavedImages->RasterBits[i] != control.TransparentColor) !=
                 (((i / 180 + 9) * 200 + i % 180 + 7) % 3 == 0);
    ck_assert_int_eq(wrong, 0);
    DGifCloseFile(gif, NULL);
    image_free(&after);
}
END_TEST

START_TEST(helpers_change_no_pixel)
{
    const char *scene = "{'layers':[{'fill':{'linear':30,'stops':['red','#00f8']},'width':1000,'height':1100}"
                        "],'output':{'colors':20}}";
    test_renderer.pool = NULL;
    struct bitmap alone = draw_scene(scene);
    test_renderer.pool = pool_create(3);
    expect_alike(draw_scene(scene), alone, 0, "with helpers");
    pool_free(test_renderer.pool);
    test_renderer.pool = NULL;
}
END_TEST

START_TEST(cancelled_quantising_stops)
{
    struct picture picture = image_shaded(64, 64, 50);
    struct palette_source source = {&picture, .area = rect_at(0, 0, 64, 64)};
    struct error error;
    ck_assert(!quantise(&source, 16, 1, &(struct deadline){.cancelled = true}, &(struct indexed_picture){0},
                        &error));
    ck_assert_int_eq(error.status, STATUS_CANCELLED);
    image_free(&picture);
}
END_TEST

START_TEST(scenes_ask_for_palettes)
{
    const char *layers = "'layers':[{'fill':{'linear':90,'stops':['black','white']},'width':200,'height':2}]";
    struct bitmap two = DRAW("{%s,'output':{'colors':2,'dither':0}}", layers);
    for (int x = 0; x < 200; x++)
        ck_assert_double_eq_tol(bitmap_at(two, x, 1)[0], x < 100 ? 64 : 191, 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_picture_with_no_more_colours_comes_back_exact, 0, COUNT_OF(colour_counts));
    tcase_add_loop_test(tests, strips_of_a_large_picture_join_up, 0, 2);
    tcase_add_loop_test(tests, without_dithering_each_pixel_takes_its_nearest_colour, 0, 3);
    tcase_add_test(tests, dithering_hides_the_steps_of_a_gradient);
    tcase_add_loop_test(tests, opaque_stays_opaque_and_clear_stays_clear, 0, 8);
    tcase_add_test(tests, a_flat_background_and_a_small_vivid_mark_keep_their_colours);
    tcase_add_test(tests, a_later_frame_leaves_clear_pixels_alone_and_giflib_reads_it);
    tcase_add_test(tests, helpers_change_no_pixel);
    tcase_add_test(tests, cancelled_quantising_stops);
    tcase_add_test(tests, scenes_ask_for_palettes);
}
