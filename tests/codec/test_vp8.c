/* The lossy WebP encoder, held to libwebp's decoder and to its encoder. */
#include <math.h>
#include <webp/decode.h>
#include <webp/encode.h>

#include "core/codec/webp/vp8/vp8.h"
#include "core/runtime/buffer.h"
#include "tests/support/image_files.h"
#include "tests/support/suite.h"

static struct yuv_picture planes_of(const struct picture *picture, bool has_alpha)
{
    struct yuv_picture planes = yuv_shaped(picture->width, picture->height);
    yuv_place(&planes, g_malloc(yuv_nbytes(&planes, has_alpha)), has_alpha);
    ISA_CHOSEN(yuv_kernels)->convert(picture, &planes, 0, picture->height);
    return planes;
}

/* Squares of shading, of a flat colour, and of stripes at any angle, so that every mode has its turn. */
static struct yuv_picture patchwork(int width, int height, int noise)
{
    struct picture picture = image_shaded(width, height, noise);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int square = x / 24 + y / 24 * 7;
            double wave = sin(x * cos(square) + y * sin(square));
            for (int channel = 0; channel < 3 && square % 3; channel++)
                image_pixel(&picture, x, y)[channel] = square % 3 == 1
                                                           ? (uint8_t)(square * 90 * (channel + 1))
                                                           : (uint8_t)(128 + wave * (127 - 30 * channel));
        }
    }
    struct yuv_picture planes = planes_of(&picture, false);
    image_free(&picture);
    return planes;
}

struct outcome {
    size_t nbytes;
    double rms;
    int worst;
};

static struct outcome judge(const struct yuv_picture *want, const uint8_t *file, size_t nbytes)
{
    uint8_t *planes[3];
    int width, height, strides[2];
    planes[0] =
        WebPDecodeYUV(file, nbytes, &width, &height, &planes[1], &planes[2], &strides[0], &strides[1]);
    ck_assert(planes[0] && width == want->width && height == want->height);
    struct outcome outcome = {.nbytes = nbytes};
    for (int i = 0; i < 3; i++) {
        int shift = i > 0;
        for (int y = 0; y < (height + shift) >> shift; y++) {
            for (int x = 0; x < (width + shift) >> shift; x++) {
                int error = abs(planes[i][y * strides[shift] + x] - yuv_row(want, i, y)[x]);
                outcome.rms += error * error;
                outcome.worst = MAX(outcome.worst, error);
            }
        }
    }
    outcome.rms = sqrt(outcome.rms / (1.5 * width * height));
    WebPFree(planes[0]);
    return outcome;
}

static struct outcome ours(const struct yuv_picture *picture, int quality)
{
    struct iovec file;
    struct error error;
    ck_assert_msg(vp8_compress(picture, quality, false, &(struct deadline){0}, &file, &error), "%s",
                  error.detail);
    struct outcome outcome = judge(picture, file.iov_base, file.iov_len);
    buffer_release(file.iov_base);
    return outcome;
}

static struct outcome libwebps(const struct yuv_picture *planes, int quality)
{
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter file;
    ck_assert(WebPConfigPreset(&config, WEBP_PRESET_DEFAULT, (float)quality) && WebPPictureInit(&picture));
    WebPMemoryWriterInit(&file);
    picture.width = planes->width;
    picture.height = planes->height;
    picture.y = planes->planes[PLANE_Y];
    picture.u = planes->planes[PLANE_U];
    picture.v = planes->planes[PLANE_V];
    picture.y_stride = (int)planes->stride;
    picture.uv_stride = picture.y_stride / 2;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &file;
    ck_assert(WebPEncode(&config, &picture));
    struct outcome outcome = judge(planes, file.mem, file.size);
    WebPMemoryWriterClear(&file);
    return outcome;
}

/* A prediction that differed from the decoder's would be handed on from block to block, and grow. */
START_TEST(at_the_highest_quality_no_sample_strays_whatever_the_size)
{
    uint64_t seed = _i;
    isa_choose(isa_supported(_i) ? _i : 0);
    for (int round = 0; round < 40; round++) {
        int most = round == 0 ? 700 : round % 2 ? 20 : 90;
        struct yuv_picture picture =
            patchwork(random_between(&seed, round ? 1 : 600, most),
                      random_between(&seed, round ? 1 : 300, round ? 90 : 320), round % 4 * 80);
        int worst = ours(&picture, 100).worst;
        ck_assert_msg(worst <= 4, "%d by %d is out by %d", picture.width, picture.height, worst);
        g_free(picture.planes[0]);
    }
}
END_TEST

START_TEST(a_quality_gives_about_the_size_and_the_error_of_libwebps_default_method)
{
    isa_choose(isa_supported(_i) ? _i : 0);
    struct yuv_picture picture = patchwork(331, 203, 12);
    for (int quality = 0; quality <= 100; quality += 20) {
        struct outcome got = ours(&picture, quality), want = libwebps(&picture, quality);
        ck_assert_msg((double)got.nbytes < 1.15 * (double)want.nbytes && got.rms < 1.15 * want.rms,
                      "at %d, %zu bytes against %zu, and %.2f against %.2f", quality, got.nbytes, want.nbytes,
                      got.rms, want.rms);
    }
    g_free(picture.planes[0]);
}
END_TEST

START_TEST(the_largest_levels_are_coded)
{
    struct picture picture = image_blank(PIXELS_RGBA8, 96, 64);
    for (int y = 0; y < picture.height; y++)
        for (int x = 0; x < picture.width; x++)
            memset(image_pixel(&picture, x, y), ((x >> _i) + (y >> _i)) % 2 * 255, 4);
    struct yuv_picture planes = planes_of(&picture, false);
    ck_assert_int_le(ours(&planes, 100).worst, 4);
    g_free(planes.planes[0]);
    image_free(&picture);
}
END_TEST

START_TEST(a_deadline_stops_it)
{
    struct yuv_picture picture = patchwork(64, 64, 0);
    struct error error;
    ck_assert(!vp8_compress(&picture, 80, false, &(struct deadline){.at = seconds_now() - 1},
                            &(struct iovec){0}, &error));
    ck_assert_int_eq(error.status, STATUS_TIMEOUT);
    g_free(picture.planes[0]);
}
END_TEST

/* BT.601 has red at 81, 90 and 240. What lies past the last column is not red. */
START_TEST(hidden_pixels_and_those_past_the_edge_tint_no_chroma)
{
    isa_choose(isa_supported(_i) ? _i : 0);
    struct picture picture = image_blank(PIXELS_RGBA8, 35, 3);
    for (int y = 0; y < picture.height; y++)
        for (int x = 0; x < picture.width; x++)
            memcpy(image_pixel(&picture, x, y), x % 2 || y % 2 ? "\0\xff\0\0" : "\xff\0\0\x80", 4);
    struct yuv_picture planes = planes_of(&picture, true);
    for (int y = 0; y < 2; y++) {
        for (long x = 0; x < 18; x++) {
            const uint8_t got[] = {yuv_row(&planes, PLANE_Y, 2 * y)[2 * x], yuv_row(&planes, PLANE_U, y)[x],
                                   yuv_row(&planes, PLANE_V, y)[x],
                                   yuv_row(&planes, PLANE_ALPHA, 2 * y)[2 * x]};
            ck_assert_mem_eq(got, ((uint8_t[]){81, 90, 240, 128}), sizeof got);
        }
    }
    g_free(planes.planes[0]);
    image_free(&picture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, at_the_highest_quality_no_sample_strays_whatever_the_size, 0, ISA_COUNT);
    tcase_add_loop_test(tests, a_quality_gives_about_the_size_and_the_error_of_libwebps_default_method, 0,
                        ISA_COUNT);
    tcase_add_loop_test(tests, the_largest_levels_are_coded, 0, 5);
    tcase_add_test(tests, a_deadline_stops_it);
    tcase_add_loop_test(tests, hidden_pixels_and_those_past_the_edge_tint_no_chroma, 0, ISA_COUNT);
}
