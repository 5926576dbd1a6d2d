#include "tests/support/made_png.h"

#include <zlib.h>

#include "core/codec/png/careful_reader.h"
#include "core/codec/png/fast_reader.h"
#include "core/runtime/buffer.h"
#include "tests/support/suite.h"

static const struct deadline never;

struct recipe recipe_of_kind(int kind, int width, int height)
{
    static const int kinds[KIND_COUNT][2] = {
        {TYPE_RGBA, 8},        {TYPE_RGB, 8},     {TYPE_GREY_ALPHA, 8}, {TYPE_RGBA, 16},   {TYPE_RGB, 16},
        {TYPE_GREY_ALPHA, 16}, {TYPE_GREY, 1},    {TYPE_GREY, 2},       {TYPE_GREY, 4},    {TYPE_GREY, 8},
        {TYPE_GREY, 16},       {TYPE_PALETTE, 1}, {TYPE_PALETTE, 2},    {TYPE_PALETTE, 4}, {TYPE_PALETTE, 8}};
    return (struct recipe){width, height, kinds[kind][0], .depth = kinds[kind][1]};
}

static int channels_of(struct recipe recipe)
{
    return (const int[]){1, 0, 3, 1, 2, 0, 4}[recipe.type];
}

static void append_number(GByteArray *file, uint32_t number)
{
    g_byte_array_append(file, (const uint8_t *)&(uint32_t){htobe32(number)}, sizeof number);
}

void append_chunk(GByteArray *file, const char *name, const void *data, size_t nbytes)
{
    append_number(file, nbytes);
    g_byte_array_append(file, (const uint8_t *)name, 4);
    g_byte_array_append(file, data, nbytes);
    append_number(file, crc32(0, file->data + file->len - nbytes - 4, nbytes + 4));
}

GByteArray *begin_png(struct recipe recipe, uint64_t *state)
{
    GByteArray *file = g_byte_array_append(g_byte_array_new(), (const uint8_t *)SIGNATURE, SIGNATURE_NBYTES);
    uint8_t fields[IHDR_NBYTES] = {[8] = recipe.depth, [9] = recipe.type, [12] = recipe.interlaced};
    store_big_endian(fields, recipe.width);
    store_big_endian(fields + 4, recipe.height);
    append_chunk(file, "IHDR", fields, sizeof fields);

    uint8_t noise[3 * 256];
    for (int i = 0; i < COUNT_OF(noise); i++)
        noise[i] = random_bits(state);
    if (recipe.type == TYPE_PALETTE) {
        int colours = random_between(state, 1, 1 << recipe.depth);
        append_chunk(file, "PLTE", noise, 3 * colours);
        if (recipe.transparency)
            append_chunk(file, "tRNS", noise + 1, random_between(state, 1, colours));
    } else if (recipe.transparency && channels_of(recipe) % 2 == 1) {
        /* Near black, which sparse rows often hit. */
        append_chunk(file, "tRNS", (const uint8_t[6]){0, noise[0] & 1}, 2 * channels_of(recipe));
    }
    return file;
}

static void append_row(GByteArray *rows, int nbytes, int filter, int rarity, uint64_t *state)
{
    uint8_t *row = g_byte_array_set_size(rows, rows->len + 1 + nbytes)->data;
    row += rows->len - 1 - nbytes;
    memset(row, 0, 1 + nbytes);
    row[0] = filter <= ROW_PAETH
                 ? filter
                 : random_between(state, ROW_NONE, filter == ROW_PAETH + 1 ? ROW_UP : ROW_PAETH);
    for (int i = random_between(state, 1, rarity); i <= nbytes; i += random_between(state, 1, rarity))
        row[i] = random_bits(state) % 2 ? 1 : random_bits(state);
}

GByteArray *random_rows(struct recipe recipe, uint64_t *state)
{
    static const int passes[8][4] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                     {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    int filter = random_between(state, ROW_NONE, ROW_PAETH + 5);
    int rarity = (const int[]){1, 1, 30, 3000}[random_between(state, 0, 3)];
    GByteArray *rows = g_byte_array_new();
    for (int pass = recipe.interlaced; pass < (recipe.interlaced ? 8 : 1); pass++) {
        int width = DIVIDE_UP(recipe.width - passes[pass][0], passes[pass][2]);
        for (int y = passes[pass][1]; y < recipe.height && width > 0; y += passes[pass][3])
            append_row(rows, DIVIDE_UP(width * channels_of(recipe) * recipe.depth, 8), filter, rarity, state);
    }
    return rows;
}

GByteArray *zlib_stream_of(const void *bytes, size_t nbytes, int level, int strategy)
{
    z_stream stream = {.next_in = (uint8_t *)bytes, .avail_in = nbytes};
    g_assert_true(deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS, 7, strategy) == Z_OK);
    GByteArray *result = g_byte_array_set_size(g_byte_array_new(), deflateBound(&stream, nbytes) + 16);
    stream.next_out = result->data;
    stream.avail_out = result->len;
    g_assert_true(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    deflateEnd(&stream);
    return g_byte_array_set_size(result, stream.total_out);
}

void end_png(GByteArray *file, const GByteArray *stream, size_t piece_nbytes)
{
    for (size_t offset = 0; offset < stream->len; offset += piece_nbytes)
        append_chunk(file, "IDAT", stream->data + offset, MIN(piece_nbytes, stream->len - offset));
    append_chunk(file, "IEND", "", 0);
}

GByteArray *random_png(struct recipe recipe, uint64_t *state)
{
    GByteArray *file = begin_png(recipe, state);
    g_autoptr(GByteArray) rows = random_rows(recipe, state);
    int level = random_between(state, 0, 3), strategy = random_between(state, Z_DEFAULT_STRATEGY, Z_FIXED);
    g_autoptr(GByteArray) stream = zlib_stream_of(rows->data, rows->len, level, strategy);
    end_png(file, stream, 1 + (stream->len >> random_between(state, 0, 8)));
    return file;
}

void mend_crcs(uint8_t *bytes, size_t nbytes)
{
    for (size_t offset = SIGNATURE_NBYTES; offset + CHUNK_FRAME_NBYTES <= nbytes;) {
        size_t length = load_big_endian(bytes + offset), end = offset + CHUNK_FRAME_NBYTES + length;
        if (end <= nbytes)
            store_big_endian(bytes + end - 4, crc32(0, bytes + offset + 4, length + 4));
        offset = end;
    }
}

static struct picture picture_for(const struct image_header *header, uint32_t row_mask)
{
    struct picture picture =
        picture_shaped(header->depth == 16 ? PIXELS_RGBA16 : PIXELS_RGBA8, header->width, header->height);
    picture.row_mask = row_mask;
    picture.pixels = buffer_acquire(picture_nbytes(&picture));
    g_assert_nonnull(picture.pixels);
    memset(picture.pixels, 0xa5, picture_nbytes(&picture));
    return picture;
}

static void keep_rows(struct reading *reading, const struct picture *picture, int top, int bottom)
{
    for (int y = top; y < bottom; y++)
        g_byte_array_append(reading->pixels, picture_row(picture, y),
                            picture->width * (picture->format == PIXELS_RGBA16 ? 8 : 4));
}

struct reading read_as_usual(const struct image_header *header, int rows_at_once)
{
    struct decode_plan plan = decode_plan(header, 1);
    struct picture picture = picture_for(header, plan.streams ? 63 : ALL_ROWS);
    struct reading reading = {.pixels = g_byte_array_new()};
    struct decoder *decoder = decoder_open(header, &plan, &never, &reading.error);
    reading.succeeded = decoder != NULL;
    for (int top = 0, bottom; top < plan.height && reading.succeeded; top = bottom) {
        bottom = plan.streams ? MIN(top + rows_at_once, plan.height) : plan.height;
        reading.succeeded = decoder_read(decoder, &picture, top, bottom, &reading.error);
        keep_rows(&reading, &picture, top, bottom);
    }
    decoder_close(decoder);
    buffer_release(picture.pixels);
    return reading;
}

struct reading read_with_libpng(const struct image_header *header)
{
    struct picture picture = picture_for(header, ALL_ROWS);
    struct reading reading = {.pixels = g_byte_array_new()};
    struct careful_reader *reader = careful_reader_open(header, &never);
    reading.succeeded = careful_reader_read(reader, &picture, 0, header->height, &reading.error);
    keep_rows(&reading, &picture, 0, header->height);
    careful_reader_close(reader);
    buffer_release(picture.pixels);
    return reading;
}

bool fast_reader_finishes(const struct image_header *header)
{
    struct contents contents;
    struct error error;
    if (!contents_read(header->bytes, header->nbytes, &contents, &error) ||
        fast_reader_nbytes(&contents) == 0)
        return false;
    struct picture picture = picture_for(header, ALL_ROWS);
    struct fast_reader *reader = fast_reader_open(&contents, &never);
    bool finished = fast_reader_read(reader, &picture, 0, header->height);
    fast_reader_close(reader);
    buffer_release(picture.pixels);
    return finished;
}

/* zlib refuses some faults in a Huffman code that leave the data in no doubt, as its checksum shows. */
static bool is_only_an_odd_code(const struct error *error)
{
    static const char *const complaints[] = {
        "invalid code lengths set",  "invalid literal/lengths set",
        "invalid distances set",     "too many length or distance symbols",
        "invalid bit length repeat", "invalid literal/length code",
        "invalid distance code"};
    for (int i = 0; i < COUNT_OF(complaints); i++)
        if (strstr(error->detail, complaints[i]))
            return true;
    return false;
}

static bool has_transparency(const struct image_header *header, const GByteArray *pixels)
{
    size_t pixel_nbytes = header->depth == 16 ? 8 : 4;
    for (size_t i = pixel_nbytes - 1; i < pixels->len; i += pixel_nbytes)
        if (pixels->data[i] != 0xff)
            return true;
    return false;
}

const char *readers_disagreement(const uint8_t *bytes, size_t nbytes, int rows_at_once)
{
    struct image_header header;
    struct error error;
    if (!image_read_header(bytes, nbytes, &header, &error) || header.format != FORMAT_PNG ||
        (double)header.width * header.height > 1 << 20)
        return NULL;
    struct contents contents;
    contents_read(bytes, nbytes, &contents, &error);
    struct reading got = read_as_usual(&header, rows_at_once), want = read_with_libpng(&header);
    g_autoptr(GByteArray) got_pixels = got.pixels;
    g_autoptr(GByteArray) wanted_pixels = want.pixels;
    /* libpng knows neither frames nor files that end with their last pixel. */
    if (contents.first_frame.data || (contents.cut && !want.succeeded))
        return NULL;
    if (!want.succeeded)
        return got.succeeded && !is_only_an_odd_code(&want.error) ? "only libpng refuses it" : NULL;
    if (!got.succeeded)
        return "only libpng reads it";
    if (header.opaque && has_transparency(&header, got_pixels))
        return "it is not opaque, as its header says";
    return memcmp(got_pixels->data, wanted_pixels->data, wanted_pixels->len) == 0 ? NULL
                                                                                  : "the pixels differ";
}
