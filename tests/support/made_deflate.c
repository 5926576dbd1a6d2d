#include "tests/support/made_deflate.h"

#include <zlib.h>

#include "core/codec/png/inflater.h"
#include "tests/support/made_png.h"
#include "tests/support/suite.h"

enum { MOST_NBYTES = 1 << 20 };

static size_t random_size(int most_bits, uint64_t *state)
{
    return random_between(state, 1, 1 << random_between(state, 0, most_bits));
}

/* Lopsided, so that the rarer literals, lengths and distances have the longest words. */
static GByteArray *random_repeats(size_t nbytes, uint64_t *state)
{
    GByteArray *bytes = g_byte_array_set_size(g_byte_array_new(), nbytes);
    int literals_a_repeat = (int)random_size(6, state);
    for (size_t i = 0; i < nbytes;) {
        size_t distance = random_size(15, state), length = random_size(9, state);
        if (distance > i || random_bits(state) % literals_a_repeat)
            bytes->data[i++] = 7 * __builtin_ctzll(random_bits(state) | 1 << 30) + random_bits(state) % 2;
        else
            for (size_t end = MIN(i + length, nbytes); i < end; i++)
                bytes->data[i] = bytes->data[i - distance];
    }
    return bytes;
}

GByteArray *random_deflate(const uint8_t *bytes, size_t nbytes, uint64_t *state)
{
    int width = (int)random_size(10, state), height = (int)random_size(8, state);
    g_autoptr(GByteArray) plain = random_bits(state) % 2
                                      ? random_repeats((size_t)width * height, state)
                                      : random_rows(recipe_of_kind(0, width, height), state);
    g_byte_array_append(plain, bytes, nbytes);
    GByteArray *deflated = g_byte_array_set_size(g_byte_array_new(), 2 * plain->len + 4096);
    z_stream stream = {.next_in = plain->data, .next_out = deflated->data, .avail_out = deflated->len};
    deflateInit2(&stream, 1, Z_DEFLATED, -MAX_WBITS, random_between(state, 1, 9), Z_DEFAULT_STRATEGY);
    for (int parts = random_between(state, 1, 5); parts > 0; parts--) {
        int level = random_between(state, 0, 5);
        deflateParams(&stream, level, random_between(state, Z_DEFAULT_STRATEGY, Z_FIXED));
        stream.avail_in = (plain->len - stream.total_in) / parts;
        deflate(&stream, parts == 1 ? Z_FINISH : random_between(state, Z_PARTIAL_FLUSH, Z_FULL_FLUSH));
    }
    g_byte_array_set_size(deflated, stream.total_out);
    g_assert_true(deflateEnd(&stream) == Z_OK);
    return deflated;
}

void damage_deflate(GByteArray *stream, uint64_t *state)
{
    /* Mostly near the start, where a block's codes are. */
    for (int flips = random_between(state, 1, 3); flips > 0; flips--) {
        size_t bit = random_size(20, state) - 1;
        stream->data[bit / 8 % stream->len] ^= 1 << bit % 8;
    }
    if (random_bits(state) % 8 == 0)
        g_byte_array_set_size(stream, 1 + random_bits(state) % stream->len);
}

/* Returns whether the stream is flawless. `output` gets what comes before any flaw. */
static bool inflate_with_zlib(const uint8_t *bytes, size_t nbytes, GByteArray *output)
{
    g_byte_array_set_size(output, MOST_NBYTES);
    z_stream stream = {
        .next_in = (uint8_t *)bytes, .avail_in = nbytes, .next_out = output->data, .avail_out = output->len};
    g_assert_true(inflateInit2(&stream, -MAX_WBITS) == Z_OK);
    bool flawless = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_in == 0;
    g_byte_array_set_size(output, stream.total_out);
    inflateEnd(&stream);
    return flawless;
}

static GByteArray *chunks_of(const uint8_t *bytes, size_t nbytes, uint32_t adler, uint64_t *state)
{
    g_autoptr(GByteArray) stream = g_byte_array_append(g_byte_array_new(), (const uint8_t *)ZLIB_HEAD, 2);
    uint8_t tail[ZLIB_TAIL_NBYTES];
    store_big_endian(tail, adler);
    g_byte_array_append(g_byte_array_append(stream, bytes, nbytes), tail, sizeof tail);
    GByteArray *chunks = g_byte_array_new();
    end_png(chunks, stream, nbytes / 256 + random_size(17, state));
    return chunks;
}

static const char *compare_inflated(struct inflater *inflater, size_t step_nbytes, const GByteArray *want,
                                    bool flawless, uint64_t *state)
{
    for (size_t offset = 0, nbytes; offset < want->len; offset += nbytes) {
        nbytes = random_between(state, 1, (int)MIN(step_nbytes, want->len - offset));
        const uint8_t *got = inflater_next(inflater, nbytes);
        if (!got)
            return flawless ? "A flawless stream was refused." : NULL;
        if (memcmp(got, want->data + offset, nbytes) != 0)
            return "The bytes differ.";
    }
    return inflater_finish(inflater) == flawless ? NULL : "The verdicts differ.";
}

const char *inflaters_disagreement(const uint8_t *stream, size_t nbytes, uint64_t *state)
{
    g_autoptr(GByteArray) want = g_byte_array_new();
    bool flawless = inflate_with_zlib(stream, nbytes, want);
    uint32_t adler = adler32(1, want->data, want->len);
    g_autoptr(GByteArray) chunks = chunks_of(stream, nbytes, adler, state);
    struct contents contents = {
        .first_data = {chunks->data + CHUNK_HEAD_NBYTES, load_big_endian(chunks->data)},
        .stream_nbytes = ZLIB_HEAD_NBYTES + nbytes + ZLIB_TAIL_NBYTES,
        .stream_head = 0x7801,
        .stream_tail = adler};
    struct inflater_shape shape = {want->len, want->len / 64 + random_size(18, state)};
    if (inflater_nbytes(&contents, shape) == 0)
        return flawless ? "A flawless stream was not begun." : NULL;
    struct deadline never = {0};
    struct inflater *inflater = inflater_open(&contents, shape, &never);
    const char *wrong = compare_inflated(inflater, shape.step_nbytes, want, flawless, state);
    inflater_close(inflater);
    return wrong;
}
