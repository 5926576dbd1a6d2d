#include <math.h>

#include <png.h>
#include <zlib.h>

#include "core/codec/huffman.h"
#include "core/runtime/buffer.h"
#include "core/simd/isa.h"
#include "tests/support/made_png.h"
#include "tests/support/suite.h"

enum subject {
    NOISE,
    FLAT,
    CLEAR,
    PHOTOGRAPH,
    LETTERS,
    TILES,
    SPECKS,
    SOFT_SHADOW,
    SLANT,
    RINGS,
    SUBJECT_COUNT
};

static uint16_t sample_of(enum subject subject, int x, int y, int channel, uint64_t *state)
{
    uint64_t letter = (uint64_t)x / 9 + y / 14 * 1000;
    switch (subject) {
    case NOISE:
        return random_bits(state);
    case FLAT:
        return 0x1234 * (channel + 1);
    case PHOTOGRAPH:
        return (uint16_t)(32000 + 25000 * sin(x * 0.03 + channel) * cos(y * 0.05) + 900 * random_unit(state));
    case LETTERS:
        letter = random_bits(&letter) % 12 * 1000 + x % 9 * 14 + y % 14;
        return y % 14 > 9 || random_bits(&letter) % 3 ? 0xf0f0 : random_bits(&letter) % 8 * 0x2020;
    case TILES:
        return random_bits(&(uint64_t){x % 37 * 400 + y % 5 * 4 + channel});
    case SOFT_SHADOW:
        return channel < 3 ? 0 : (uint16_t)(65535 * exp(-pow(hypot(x - 200, y - 80) / 110, 3)));
    case SLANT:
        return (uint16_t)(int)(9000 + (x * 0.866 + y * 0.5) * (channel == 0 ? 29 : channel));
    case RINGS:
        return (uint16_t)(int)(9000 + hypot(x - 500, y - 70) * (30 - 10 * channel));
    case SPECKS:
        return random_bits(state) % 400 == 0 ? random_bits(state) : 0;
    default:
        return 0;
    }
}

/* What lies between the rows is `litter`. */
static struct picture draw(enum subject subject, const struct encoding *encoding, int litter)
{
    struct picture picture = picture_shaped(encoding->options.depth == 16 ? PIXELS_RGBA16 : PIXELS_RGBA8,
                                            encoding->width, encoding->height);
    picture.pixels = memset(buffer_acquire(picture_nbytes(&picture)), litter, picture_nbytes(&picture));
    uint64_t state = encoding->width;
    for (int y = 0; y < picture.height; y++) {
        for (int i = 0; i < picture.width * 4; i++) {
            uint16_t sample =
                encoding->opaque && i % 4 == 3 ? 0xffff : sample_of(subject, i / 4, y, i % 4, &state);
            if (picture.format == PIXELS_RGBA16)
                ((uint16_t *)picture_row(&picture, y))[i] = sample;
            else
                picture_row(&picture, y)[i] = sample >> 8;
        }
    }
    return picture;
}

static GByteArray *write_png(const struct encoding *encoding, const struct picture *picture, bool backwards)
{
    struct deadline never = {0};
    struct error error;
    struct encode_plan plan;
    ck_assert(encode_plan(encoding, &plan, &error));
    struct encoder *encoder = encoder_open(encoding, &never, &error);
    int count = DIVIDE_UP(picture->height, plan.strip_rows);
    for (int i = 0; i < count; i++) {
        int top = (backwards ? count - 1 - i : i) * plan.strip_rows;
        ck_assert(encoder_write(encoder, picture, top, MIN(top + plan.strip_rows, picture->height), &error));
    }
    struct encoded encoded;
    ck_assert(encoder_finish(encoder, &encoded, &error));
    encoder_close(encoder);

    GByteArray *file = g_byte_array_new();
    for (int i = 0; i < encoded.piece_count; i++)
        g_byte_array_append(file, encoded.pieces[i].iov_base, encoded.pieces[i].iov_len);
    ck_assert(file->len == encoded.nbytes && encoded.held_nbytes <= plan.working_nbytes);
    encoded_free(&encoded);
    return file;
}

/* libpng lets a flaw at the very end pass. */
static bool zlib_finds_it_flawless(const GByteArray *file, size_t inflated_nbytes)
{
    g_autoptr(GByteArray) stream = g_byte_array_new();
    const uint8_t *chunk = file->data + SIGNATURE_NBYTES;
    for (uint32_t nbytes; memcmp(chunk + 4, "IEND", 4) != 0; chunk += CHUNK_FRAME_NBYTES + nbytes) {
        nbytes = load_big_endian(chunk);
        if (crc32(0, chunk + 4, nbytes + 4) != load_big_endian(chunk + CHUNK_HEAD_NBYTES + nbytes))
            return false;
        if (memcmp(chunk + 4, "IDAT", 4) == 0)
            g_byte_array_append(stream, chunk + CHUNK_HEAD_NBYTES, nbytes);
    }
    g_autofree uint8_t *inflated = g_malloc(inflated_nbytes);
    uLong got_nbytes = inflated_nbytes, used_nbytes = stream->len;
    return uncompress2(inflated, &got_nbytes, stream->data, &used_nbytes) == Z_OK &&
           got_nbytes == inflated_nbytes && used_nbytes == stream->len &&
           chunk + CHUNK_FRAME_NBYTES == file->data + file->len &&
           memcmp(chunk, "\0\0\0\0IEND\xae\x42\x60\x82", CHUNK_FRAME_NBYTES) == 0;
}

static bool reads_back(const GByteArray *file, const struct encoding *encoding, const struct picture *picture)
{
    struct image_header header;
    if (!image_read_header(file->data, file->len, &header, &(struct error){0}) ||
        header.opaque != encoding->opaque)
        return false;
    struct reading reading = read_with_libpng(&header);
    g_autoptr(GByteArray) pixels = reading.pixels;
    size_t row_nbytes = (size_t)picture->width * encoding->options.depth / 2;
    bool same = reading.succeeded && pixels->len == row_nbytes * picture->height;
    for (int y = 0; y < picture->height && same; y++)
        same = memcmp(pixels->data + y * row_nbytes, picture_row(picture, y), row_nbytes) == 0;
    return same &&
           zlib_finds_it_flawless(file, (1 + row_nbytes / 4 * (encoding->opaque ? 3 : 4)) * picture->height);
}

static struct encoding encoding_for(int width, int height, int variant, enum effort effort)
{
    return (struct encoding){
        {FORMAT_PNG, .effort = effort, .depth = variant & 2 ? 16 : 8}, width, height, .opaque = variant & 1};
}

static void expect_round_trip(enum subject subject, struct encoding encoding)
{
    struct picture picture = draw(subject, &encoding, 0xa5);
    for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
        isa_choose(isa);
        g_autoptr(GByteArray) file = write_png(&encoding, &picture, false);
        ck_assert_msg(reads_back(file, &encoding, &picture), "%d by %d, depth %d, opaque %d, on %s",
                      encoding.width, encoding.height, encoding.options.depth, encoding.opaque,
                      isa_names[isa]);
    }
    buffer_release(picture.pixels);
}

START_TEST(libpng_and_zlib_read_back_every_width)
{
    for (int width = 1; width <= 70; width++)
        for (int variant = 0; variant < 4; variant++)
            expect_round_trip(_i, encoding_for(width, 1 + width * 7 % 19, variant,
                                               width % 10 == 1 ? EFFORT_SMALL : EFFORT_FAST));
}
END_TEST

START_TEST(libpng_and_zlib_read_back_joined_strips)
{
    expect_round_trip(_i, encoding_for(1, 70000, _i, EFFORT_FAST));
    expect_round_trip(_i, encoding_for(11000, 9, _i + 1, EFFORT_FAST));
    expect_round_trip(_i, encoding_for(701, 200, _i + 2, EFFORT_FAST));
    expect_round_trip(_i, encoding_for(333, 400, 2 + _i % 2, EFFORT_SMALL));
}
END_TEST

START_TEST(a_run_of_any_length_is_read_back)
{
    for (int width = 80; width < 280; width++)
        expect_round_trip(FLAT, encoding_for(width, 1 + width % 3, 1, EFFORT_FAST));
}
END_TEST

START_TEST(the_file_depends_on_neither_the_order_of_strips_nor_stray_bytes)
{
    struct encoding encoding = encoding_for(1001, 150, _i % 2, EFFORT_FAST);
    struct picture one = draw(_i, &encoding, 0), other = draw(_i, &encoding, 0xf0);
    g_autoptr(GByteArray) forwards = write_png(&encoding, &one, false);
    g_autoptr(GByteArray) backwards = write_png(&encoding, &other, true);
    ck_assert(forwards->len == backwards->len && memcmp(forwards->data, backwards->data, forwards->len) == 0);
    buffer_release(one.pixels);
    buffer_release(other.pixels);
}
END_TEST

static size_t libpng_default_nbytes(const struct picture *picture)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = picture->width,
                       .height = picture->height,
                       .format = PNG_FORMAT_RGBA};
    png_alloc_size_t nbytes = 0;
    ck_assert(
        png_image_write_to_memory(&image, NULL, &nbytes, false, picture->pixels, (int)picture->stride, NULL));
    return nbytes;
}

START_TEST(small_is_no_larger_than_libpngs_default_and_fast_is_not_far_off)
{
    /* One strip: each further one begins without history, which costs a tiny file much. */
    enum { FRAMING_NBYTES = 64 };
    struct encoding fast = encoding_for(400, 160, 0, EFFORT_FAST),
                    small = encoding_for(400, 160, 0, EFFORT_SMALL);
    struct picture picture = draw(_i, &fast, 0);
    g_autoptr(GByteArray) fast_file = write_png(&fast, &picture, false);
    g_autoptr(GByteArray) small_file = write_png(&small, &picture, false);
    size_t usual_nbytes = libpng_default_nbytes(&picture);
    ck_assert_uint_le(small_file->len, usual_nbytes + FRAMING_NBYTES);
    ck_assert_uint_le(fast_file->len, usual_nbytes * 5 / 4 + FRAMING_NBYTES);
    buffer_release(picture.pixels);
}
END_TEST

START_TEST(a_gradient_is_about_as_small_as_zlib_makes_its_plain_rows)
{
    struct encoding encoding = encoding_for(1000, 64, 1, EFFORT_FAST);
    struct picture picture = draw(_i, &encoding, 0);
    g_autoptr(GByteArray) rows = g_byte_array_new();
    for (int y = 0; y < picture.height; y++) {
        g_byte_array_append(rows, &(uint8_t){ROW_NONE}, 1);
        for (long x = 0; x < picture.width; x++)
            g_byte_array_append(rows, picture_row(&picture, y) + 4 * x, 3);
    }
    uLong zlib_nbytes = compressBound(rows->len);
    uint8_t *deflated = g_malloc(zlib_nbytes);
    ck_assert(compress(deflated, &zlib_nbytes, rows->data, rows->len) == Z_OK);
    g_free(deflated);

    g_autoptr(GByteArray) file = write_png(&encoding, &picture, false);
    ck_assert_uint_le(file->len, zlib_nbytes * 115 / 100);
    buffer_release(picture.pixels);
}
END_TEST

START_TEST(a_code_is_complete_and_within_its_limit_however_lopsided_the_counts)
{
    uint64_t state = 0;
    for (int round = 0; round < 2000; round++) {
        int most_bits = round % 2 ? 7 : 14, count = round % 2 ? 19 : MOST_SYMBOLS, rarity = 1 + round % 40;
        uint32_t counts[MOST_SYMBOLS];
        for (int i = 0; i < count; i++)
            counts[i] =
                random_bits(&state) % rarity ? 0 : random_bits(&state) >> random_between(&state, 10, 31);
        struct huffman_code code;
        huffman_build(counts, count, most_bits, &code);
        int filled = 0;
        bool fits = true;
        for (int i = 0; i < count; i++) {
            fits &= code.lengths[i] <= most_bits && (counts[i] == 0 || code.lengths[i] > 0);
            filled += code.lengths[i] ? 1 << (15 - code.lengths[i]) : 0;
        }
        ck_assert_msg(fits && filled == 1 << 15, "round %d", round);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, libpng_and_zlib_read_back_every_width, 0, SUBJECT_COUNT);
    tcase_add_loop_test(tests, libpng_and_zlib_read_back_joined_strips, 0, SUBJECT_COUNT);
    tcase_add_test(tests, a_run_of_any_length_is_read_back);
    tcase_add_loop_test(tests, the_file_depends_on_neither_the_order_of_strips_nor_stray_bytes, 0,
                        SUBJECT_COUNT);
    tcase_add_loop_test(tests, small_is_no_larger_than_libpngs_default_and_fast_is_not_far_off, 0,
                        SUBJECT_COUNT);
    tcase_add_loop_test(tests, a_gradient_is_about_as_small_as_zlib_makes_its_plain_rows, SLANT, RINGS + 1);
    tcase_add_test(tests, a_code_is_complete_and_within_its_limit_however_lopsided_the_counts);
}
