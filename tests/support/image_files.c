#include "tests/support/image_files.h"

#include <math.h>
#include <setjmp.h>

#include "tests/support/suite.h"

enum { BLOCK_ROWS = 16 };

static const struct deadline never;

struct picture image_blank(enum pixel_format format, int width, int height)
{
    struct picture picture = picture_shaped(format, width, height);
    picture.pixels = aligned_alloc(64, picture_nbytes(&picture));
    ck_assert_ptr_nonnull(picture.pixels);
    memset(picture.pixels, 0x5a, picture_nbytes(&picture));
    return picture;
}

struct picture image_shaded(int width, int height, int noise)
{
    struct picture picture = image_blank(PIXELS_RGBA8, width, height);
    uint64_t seed = (uint64_t)width * height;
    for (int y = 0; y < height; y++) {
        for (int i = 0; i < 4 * width; i++) {
            int x = i / 4, channel = i % 4;
            double level = 128 + 100 * sin(x / (19.0 + 7 * channel) + y / (41.0 - 9 * channel));
            level += random_between(&seed, -noise, noise);
            picture_row(&picture, y)[i] = channel == 3 ? 255 : (uint8_t)CLAMP(level, 0, 255);
        }
    }
    return picture;
}

void image_free(struct picture *picture)
{
    free(picture->pixels);
    picture->pixels = NULL;
}

double image_rms_difference(const struct picture *a, const struct picture *b)
{
    ck_assert(a->width == b->width && a->height == b->height);
    double sum = 0;
    for (int y = 0; y < a->height; y++) {
        for (int i = 0; i < 4 * a->width; i++) {
            int difference = picture_row(a, y)[i] - picture_row(b, y)[i];
            sum += difference * difference;
        }
    }
    return sqrt(sum / (4.0 * a->width * a->height));
}

static struct picture decode_planned(const struct image_header *header, double wanted_scale, bool as_planes,
                                     struct error *error)
{
    struct decode_plan plan = decode_plan(header, wanted_scale);
    plan.format = as_planes && is_planar(plan.planes) ? plan.planes : plan.format;
    int step = plan.streams ? BLOCK_ROWS : plan.height;
    struct picture whole = image_blank(plan.format, plan.width, plan.height);
    struct picture ring = image_blank(plan.format, plan.width, plan.streams ? 2 * step : step);
    ring.height = plan.height;
    ring.row_mask = plan.streams ? 2U * BLOCK_ROWS - 1 : ALL_ROWS;
    struct decoder *decoder = decoder_open(header, &plan, &never, error);
    bool ok = decoder != NULL;
    for (int top = 0; top < plan.height && ok; top += step) {
        int bottom = MIN(top + step, plan.height);
        ok = decoder_read(decoder, &ring, top, bottom, error);
        memcpy(picture_row(&whole, top), picture_row(&ring, top), ring.stride * (bottom - top));
    }
    decoder_close(decoder);
    image_free(&ring);
    if (!ok)
        image_free(&whole);
    return whole;
}

static struct picture decode_copy(const GString *file, double wanted_scale, bool as_planes,
                                  struct error *error)
{
    uint8_t *copy = g_memdup2(file->str, file->len);
    struct image_header header;
    struct picture picture = {0};
    if (image_read_header(copy, file->len, &header, error))
        picture = decode_planned(&header, wanted_scale, as_planes, error);
    g_free(copy);
    return picture;
}

struct picture image_try_decode(const GString *file, double wanted_scale, struct error *error)
{
    return decode_copy(file, wanted_scale, false, error);
}

struct picture image_try_decode_planes(const GString *file, double wanted_scale, struct error *error)
{
    return decode_copy(file, wanted_scale, true, error);
}

struct picture image_decode(const GString *file)
{
    struct error error;
    struct picture picture = image_try_decode(file, 1, &error);
    ck_assert_msg(picture.pixels, "%s", error.detail);
    return picture;
}

struct picture image_decode_described(const struct image_header *header)
{
    struct error error;
    struct picture picture = decode_planned(header, 1, false, &error);
    ck_assert_msg(picture.pixels, "%s", error.detail);
    return picture;
}

struct image_header image_header_of(const GString *file)
{
    struct image_header header;
    struct error error;
    ck_assert_msg(image_read_header((const uint8_t *)file->str, file->len, &header, &error), "%s",
                  error.detail);
    return header;
}

void image_expect_refusal(const GString *file, enum status status, const char *words)
{
    struct error error;
    struct picture picture = image_try_decode(file, 1, &error);
    bool read = picture.pixels != NULL;
    image_free(&picture);
    ck_assert_msg(!read, "%zu bytes were read, though \"%s\" was expected", file->len, words);
    ck_assert_msg(error.status == status && strstr(error.detail, words), "%zu bytes: %s", file->len,
                  error.detail);
}

GString *image_encode(const struct picture *picture, struct file_options options)
{
    struct encoding encoding = {.options = options, .width = picture->width, .height = picture->height};
    struct encode_plan plan;
    struct error error;
    ck_assert(encode_plan(&encoding, &plan, &error));
    struct encoder *encoder = encoder_open(&encoding, &never, &error);
    ck_assert_ptr_nonnull(encoder);
    for (int top = (picture->height - 1) / plan.strip_rows * plan.strip_rows; top >= 0;
         top -= plan.strip_rows)
        ck_assert(encoder_write(encoder, picture, top, MIN(top + plan.strip_rows, picture->height), &error));
    struct encoded encoded;
    ck_assert_msg(encoder_finish(encoder, &encoded, &error), "%s", error.detail);
    encoder_close(encoder);

    GString *file = g_string_new("");
    for (int i = 0; i < encoded.piece_count; i++)
        g_string_append_len(file, encoded.pieces[i].iov_base, (gssize)encoded.pieces[i].iov_len);
    ck_assert_uint_eq(file->len, encoded.nbytes);
    ck_assert_uint_le(encoded.held_nbytes, plan.working_nbytes);
    encoded_free(&encoded);
    return file;
}

static void follow_recipe(j_compress_ptr compressor, const struct jpeg_recipe *recipe)
{
    static const jpeg_scan_info scans[] = {
        {1, {0}, 0, 63, 0, 0}, {1, {1}, 0, 63, 0, 0}, {1, {2}, 0, 63, 0, 0}};
    compressor->input_components = 4;
    compressor->in_color_space =
        recipe->space == JCS_CMYK || recipe->space == JCS_YCCK ? JCS_CMYK : JCS_EXT_RGBX;
    jpeg_set_defaults(compressor);
    jpeg_set_colorspace(compressor, recipe->space ? recipe->space : JCS_YCbCr);
    jpeg_set_quality(compressor, recipe->quality ? recipe->quality : 90, TRUE);
    compressor->comp_info[0].h_samp_factor = MAX(recipe->across, 1);
    compressor->comp_info[0].v_samp_factor = MAX(recipe->down, 1);
    compressor->restart_interval = recipe->restart_interval;
    compressor->optimize_coding = recipe->optimised;
    compressor->arith_code = recipe->arithmetic;
    if (recipe->progressive)
        jpeg_simple_progression(compressor);
    if (recipe->scan_per_channel) {
        compressor->scan_info = scans;
        compressor->num_scans = COUNT_OF(scans);
    }
}

GString *jpeg_file(const struct picture *picture, struct jpeg_recipe recipe)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct compressor = {.err = jpeg_std_error(&errors)};
    uint8_t *bytes = NULL;
    unsigned long nbytes = 0;
    jpeg_create_compress(&compressor);
    jpeg_mem_dest(&compressor, &bytes, &nbytes);
    compressor.image_width = picture->width;
    compressor.image_height = picture->height;
    follow_recipe(&compressor, &recipe);
    jpeg_start_compress(&compressor, TRUE);
    if (recipe.profile)
        jpeg_write_icc_profile(&compressor, (const JOCTET *)recipe.profile->str, recipe.profile->len);
    for (int y = 0; y < picture->height; y++)
        jpeg_write_scanlines(&compressor, &(JSAMPROW){picture_row(picture, y)}, 1);
    jpeg_finish_compress(&compressor);
    jpeg_destroy_compress(&compressor);
    GString *file = g_string_new_len((const char *)bytes, (gssize)nbytes);
    free(bytes);
    return file;
}

static void on_error(j_common_ptr decompressor)
{
    longjmp(decompressor->client_data, 1);
}

static void stay_quiet(j_common_ptr decompressor)
{
    (void)decompressor;
}

static bool read_with_libjpeg(j_decompress_ptr decompressor, int divisor, struct picture *picture)
{
    if (setjmp(decompressor->client_data))
        return false;
    jpeg_read_header(decompressor, TRUE);
    decompressor->out_color_space = decompressor->num_components == 4 ? JCS_CMYK : JCS_EXT_RGBA;
    decompressor->scale_denom = divisor;
    jpeg_start_decompress(decompressor);
    *picture = image_blank(PIXELS_RGBA8, (int)decompressor->output_width, (int)decompressor->output_height);
    for (int y = 0; y < picture->height; y++)
        jpeg_read_scanlines(decompressor, &(JSAMPROW){picture_row(picture, y)}, 1);
    return true;
}

struct picture jpeg_pixels(const GString *file, int divisor)
{
    jmp_buf escape;
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct decompressor = {.err = jpeg_std_error(&errors), .client_data = escape};
    errors.error_exit = on_error;
    errors.output_message = stay_quiet;
    jpeg_create_decompress(&decompressor);
    jpeg_mem_src(&decompressor, (const uint8_t *)file->str, file->len);
    struct picture picture = {0};
    if (!read_with_libjpeg(&decompressor, divisor, &picture))
        image_free(&picture);
    jpeg_destroy_decompress(&decompressor);
    return picture;
}

GString *exif_block(int orientation, bool big_endian)
{
    static const char big[] = "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\0\0\0\0\0\0\0";
    static const char little[] = "II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\0\0\0\0\0\0\0\0";
    GString *block = g_string_new_len(big_endian ? big : little, sizeof big - 1);
    block->str[big_endian ? 19 : 18] = (char)orientation;
    return block;
}
