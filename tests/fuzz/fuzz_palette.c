/* Any pixels, through the quantiser and both palette writers, and back through the readers. */
#include <string.h>

#include "core/codec/codec.h"
#include "core/simd/isa.h"
#include "tests/fuzz/require.h"

enum { OPTIONS_NBYTES = 4 };

static const struct deadline never;

static struct picture picture_of(int width, int height)
{
    struct picture picture = picture_shaped(PIXELS_RGBA8, width, height);
    picture.pixels = aligned_alloc(64, picture_nbytes(&picture));
    return picture;
}

static struct encoded encode(const struct encoding *encoding, const struct picture *picture)
{
    struct error error;
    struct encode_plan plan;
    struct encoded file;
    REQUIRE(encode_plan(encoding, &plan, &error));
    struct encoder *encoder = encoder_open(encoding, &never, &error);
    for (int top = 0; top < picture->height; top += plan.strip_rows)
        REQUIRE(encoder_write(encoder, picture, top, MIN(top + plan.strip_rows, picture->height), &error));
    REQUIRE(encoder_finish(encoder, &file, &error) && file.piece_count == 1);
    encoder_close(encoder);
    return file;
}

static void decode(const struct encoded *file, const struct picture *picture)
{
    struct error error;
    struct image_header header;
    REQUIRE(image_read_header(file->pieces->iov_base, file->nbytes, &header, &error));
    REQUIRE(header.width == picture->width && header.height == picture->height);
    struct decode_plan plan = decode_plan(&header, 1);
    struct decoder *decoder = decoder_open(&header, &plan, &never, &error);
    REQUIRE(decoder && decoder_read(decoder, picture, 0, picture->height, &error));
    decoder_close(decoder);
}

static void compare(const struct picture *given, const struct picture *got, int colours, bool is_gif)
{
    for (int y = 0; y < given->height; y++) {
        const uint32_t *from = (uint32_t *)picture_row(given, y), *to = (uint32_t *)picture_row(got, y);
        for (int x = 0; x < given->width; x++) {
            uint32_t alpha = is_gif ? (from[x] >> 31) * 255 : from[x] >> 24;
            REQUIRE(alpha % 255 != 0 || to[x] >> 24 == alpha);
            REQUIRE(is_gif || given->width * given->height > colours || to[x] == from[x]);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < OPTIONS_NBYTES + 4UL * (size > 0 ? data[0] + 1 : 1))
        return 0;
    enum isa isa = size % ISA_COUNT;
    isa_choose(isa_supported(isa) ? isa : ISA_PORTABLE);
    int width = data[0] + 1, height = (int)((size - OPTIONS_NBYTES) / 4 / width);
    struct picture given = picture_of(width, height), got = picture_of(width, height);
    for (int y = 0; y < height; y++)
        memcpy(picture_row(&given, y), data + OPTIONS_NBYTES + 4L * width * y, 4L * width);
    bool is_gif = data[3] & 1;
    struct encoding encoding = {{is_gif ? FORMAT_GIF : FORMAT_PNG, .effort = data[3] >> 1 & 1, .depth = 8,
                                 .colours = MAX(data[1] + 1, 2), .dither = data[2] / 255.0},
                                width,
                                height,
                                .opaque = false};
    struct encoded file = encode(&encoding, &given);
    decode(&file, &got);
    compare(&given, &got, encoding.options.colours, is_gif);
    encoded_free(&file);
    free(given.pixels);
    free(got.pixels);
    return 0;
}
