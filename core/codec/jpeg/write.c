/*
 * Each strip is turned into tokens. At the end, codes are fitted to them all,
 * and the strips are joined by restart markers, across which nothing is predicted.
 */
#include <stdlib.h>
#include <string.h>

#include "core/codec/codec.h"
#include "core/codec/jpeg/header.h"
#include "core/codec/jpeg/progressive.h"
#include "core/codec/jpeg/sink.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

enum {
    STRIP_PIXELS = 48 << 10, /* Enough to fill the kernel's vectors, and to outweigh a restart. */
    LEAST_STRIP_ROWS = 16,
    SUBSAMPLED_QUALITY = 90, /* Above it, chroma keeps its full resolution. */
    MARKER_NBYTES = 2,
};

struct coded_strip {
    uint32_t *tokens; /* In the end, their codes. */
    size_t token_count, nbytes;
};

struct jpeg_encoder {
    struct encoder base;
    struct encoding encoding;
    const struct deadline *deadline;
    const struct symbol_kernels *kernels;
    struct quantisation quantisation;
    pthread_mutex_t counts_lock;
    uint64_t counts[ALL_SYMBOLS];
    struct fitted_codes fitted;
    int strip_rows, strip_count;
    struct coded_strip strips[];
};

static bool is_subsampled(const struct encoding *encoding)
{
    return encoding->options.quality <= SUBSAMPLED_QUALITY;
}

/* In all channels of so many rows, padded to whole MCUs. */
static size_t samples_in(const struct encoding *encoding, int rows)
{
    size_t pixels = (size_t)ROUND_UP(encoding->width, 2 * DCTSIZE) * ROUND_UP(rows, 2 * DCTSIZE);
    return is_subsampled(encoding) ? pixels * 3 / 2 : pixels * 3;
}

static size_t tokens_nbytes(const struct encoding *encoding, int rows)
{
    return (samples_in(encoding, rows) + SPARE_TOKENS) * sizeof(uint32_t);
}

static int strip_rows_of(const struct encoding *encoding)
{
    int rows = LEAST_STRIP_ROWS;
    while (rows < 256 && 2 * rows * encoding->width <= STRIP_PIXELS)
        rows *= 2;
    return rows;
}

static bool plan(const struct encoding *encoding, struct encode_plan *result, struct error *error)
{
    (void)error;
    int strip_rows = strip_rows_of(encoding);
    size_t samples = samples_in(encoding, encoding->height);
    size_t strip_nbytes = buffer_footprint(tokens_nbytes(encoding, MIN(strip_rows, encoding->height)));
    *result = (struct encode_plan){
        .strip_rows = strip_rows,
        /* As for noise: the tokens, and the file. The tokens are gone before it is made progressive. */
        .working_nbytes = (64 << 10) + strip_nbytes * DIVIDE_UP(encoding->height, strip_rows) +
                          samples * (is_subsampled(encoding) ? 1 : 2),
        .seconds = (double)samples * (encoding->options.effort == EFFORT_SMALL ? COST_JPEG_SMALL_SAMPLE
                                                                               : COST_JPEG_FAST_SAMPLE),
    };
    return true;
}

/* libjpeg's tables, so that a quality means what it does elsewhere. */
static void take_quantisation(j_compress_ptr compressor)
{
    struct jpeg_encoder *encoder = compressor->client_data;
    jpeg_set_quality(compressor, encoder->encoding.options.quality, TRUE);
    encoder->quantisation.subsampled = is_subsampled(&encoder->encoding);
    for (int table = 0; table < 2; table++)
        for (int i = 0; i < DCTSIZE2; i++)
            encoder->quantisation.steps[table][i] = (uint8_t)compressor->quant_tbl_ptrs[table]->quantval[i];
}

static struct encoder *open_encoder(const struct encoding *encoding, const struct deadline *deadline,
                                    struct error *error)
{
    int strip_rows = strip_rows_of(encoding), strip_count = DIVIDE_UP(encoding->height, strip_rows);
    struct jpeg_encoder *encoder = calloc(1, sizeof *encoder + strip_count * sizeof(struct coded_strip));
    if (!encoder) {
        fail_memory(error);
        return NULL;
    }
    encoder->encoding = *encoding;
    encoder->deadline = deadline;
    encoder->kernels = ISA_CHOSEN(symbol_kernels);
    encoder->strip_rows = strip_rows;
    encoder->strip_count = strip_count;
    if (!sink_run(&(struct jpeg_sink){0}, take_quantisation, encoder, deadline, error)) {
        free(encoder);
        return NULL;
    }
    pthread_mutex_init(&encoder->counts_lock, NULL);
    return &encoder->base;
}

static void count_symbols(struct jpeg_encoder *encoder, const struct coded_strip *strip)
{
    /* Neighbours are often the same symbol, and one counter would make each wait for the last. */
    uint32_t counts[2][ALL_SYMBOLS] = {0};
    size_t i = 0;
    for (; i + 1 < strip->token_count; i += 2) {
        counts[0][strip->tokens[i] & 0xffff]++;
        counts[1][strip->tokens[i + 1] & 0xffff]++;
    }
    if (i < strip->token_count)
        counts[0][strip->tokens[i] & 0xffff]++;
    pthread_mutex_lock(&encoder->counts_lock);
    for (int symbol = 0; symbol < ALL_SYMBOLS; symbol++)
        encoder->counts[symbol] += counts[0][symbol] + counts[1][symbol];
    pthread_mutex_unlock(&encoder->counts_lock);
}

static bool write_strip(struct encoder *base, const struct picture *picture, int top, int bottom,
                        struct error *error)
{
    struct jpeg_encoder *encoder = (struct jpeg_encoder *)base;
    struct coded_strip *strip = &encoder->strips[top / encoder->strip_rows];
    if (!deadline_check(encoder->deadline, error))
        return false;
    strip->tokens = buffer_acquire(tokens_nbytes(&encoder->encoding, bottom - top));
    if (!strip->tokens)
        return fail_memory(error);
    strip->token_count =
        encoder->kernels->tokenise(&encoder->quantisation, picture, top, bottom, strip->tokens);
    count_symbols(encoder, strip);
    return true;
}

static struct jpeg_layout layout_of(const struct jpeg_encoder *encoder)
{
    int side = mcu_side(&encoder->quantisation), width = encoder->encoding.width;
    return (struct jpeg_layout){width, encoder->encoding.height,
                                encoder->strip_count > 1 ? encoder->strip_rows / side * DIVIDE_UP(width, side)
                                                         : 0};
}

/* In the file, a zero follows each 0xff that is no marker. */
static size_t stuffed_nbytes(const struct coded_strip *strip)
{
    const uint8_t *at = (const uint8_t *)strip->tokens, *end = at + strip->nbytes;
    size_t nbytes = strip->nbytes;
    for (; (at = memchr(at, 0xff, (size_t)(end - at))); at++)
        nbytes++;
    return nbytes;
}

static uint8_t *copy_stuffed(uint8_t *to, const struct coded_strip *strip)
{
    const uint8_t *at = (const uint8_t *)strip->tokens, *end = at + strip->nbytes;
    for (const uint8_t *escape; (escape = memchr(at, 0xff, (size_t)(end - at))); at = escape + 1) {
        to = mempcpy(to, at, (size_t)(escape + 1 - at));
        *to++ = 0;
    }
    return mempcpy(to, at, (size_t)(end - at));
}

static bool join_strips(struct jpeg_encoder *encoder, struct encoded *file, struct error *error)
{
    uint8_t header[MAX_HEADER_NBYTES];
    size_t header_nbytes =
        (size_t)(put_jpeg_header(header, layout_of(encoder), &encoder->quantisation, &encoder->fitted) -
                 header);
    size_t nbytes = header_nbytes;
    for (int i = 0; i < encoder->strip_count; i++) {
        struct coded_strip *strip = &encoder->strips[i];
        strip->nbytes = encoder->kernels->encode(strip->tokens, strip->token_count, encoder->fitted.codes);
        nbytes += stuffed_nbytes(strip) + MARKER_NBYTES;
    }
    uint8_t *to = encoded_allocate(file, FORMAT_JPEG, nbytes);
    if (!to)
        return fail_memory(error);
    to = mempcpy(to, header, header_nbytes);
    for (int i = 0; i < encoder->strip_count; i++) {
        to = copy_stuffed(to, &encoder->strips[i]);
        *to++ = 0xff;
        *to++ = i + 1 < encoder->strip_count ? JPEG_RST0 + i % 8 : JPEG_EOI;
    }
    return true;
}

static void release_strips(struct jpeg_encoder *encoder)
{
    while (encoder->strip_count > 0)
        buffer_release(encoder->strips[--encoder->strip_count].tokens);
}

static bool finish(struct encoder *base, struct encoded *file, struct error *error)
{
    struct jpeg_encoder *encoder = (struct jpeg_encoder *)base;
    fit_codes(encoder->counts, &encoder->fitted);
    if (!join_strips(encoder, file, error))
        return false;
    release_strips(encoder);
    return encoder->encoding.options.effort == EFFORT_FAST ||
           make_progressive(file, encoder->deadline, error);
}

static void close_encoder(struct encoder *base)
{
    struct jpeg_encoder *encoder = (struct jpeg_encoder *)base;
    release_strips(encoder);
    pthread_mutex_destroy(&encoder->counts_lock);
    free(encoder);
}

const struct format_writer writer_for_jpeg = {
    .plan = plan,
    .open = open_encoder,
    .write = write_strip,
    .finish = finish,
    .close = close_encoder,
};
