/*
 * libjpeg turns each strip into blocks, which are kept as tokens. At the end, codes are fitted to them all,
 * and the strips are joined by restart markers, across which nothing is predicted.
 */
#include <stdlib.h>
#include <string.h>

#include "core/codec/jpeg/fitting.h"
#include "core/codec/jpeg/hooks.h"
#include "core/codec/jpeg/progressive.h"
#include "core/codec/jpeg/sink.h"
#include "core/codec/jpeg/write.h"
#include "core/runtime/buffer.h"

enum {
    STRIP_PIXELS = 48 << 10, /* Enough to outweigh setting a compressor up. */
    MAX_HEADER_NBYTES = 1024,
    MARKER_NBYTES = 2,
};

struct strip {
    uint32_t *tokens; /* In the end, their codes. */
    size_t token_count, nbytes;
};

struct jpeg_encoder {
    struct encoder base;
    struct encoding encoding;
    const struct deadline *deadline;
    const struct symbol_kernels *kernels;
    pthread_mutex_t counts_lock;
    uint64_t counts[ALL_SYMBOLS];
    struct fitted_codes fitted;
    int strip_rows, strip_count;
    struct strip strips[];
};

struct strip_job {
    const struct jpeg_encoder *encoder;
    const struct picture *picture;
    int top, bottom;
    struct token_list tokens;
};

static int strip_rows_of(const struct encoding *encoding)
{
    int rows = MCU_SIDE;
    while (rows < 256 && 2 * rows * encoding->width <= STRIP_PIXELS)
        rows *= 2;
    return rows;
}

static bool plan(const struct encoding *encoding, struct encode_plan *result, struct error *error)
{
    (void)error;
    int strip_rows = strip_rows_of(encoding);
    size_t samples = jpeg_samples_in(encoding, encoding->height);
    *result = (struct encode_plan){
        .strip_rows = strip_rows,
        .strip_nbytes =
            (32 << 10) + (size_t)encoding->width * 64 +
            buffer_footprint(jpeg_samples_in(encoding, MIN(strip_rows, encoding->height)) * sizeof(uint32_t)),
        /* As for noise: the tokens, and the file. The tokens are gone before it is made progressive. */
        .working_nbytes = (64 << 10) + samples * (sizeof(uint32_t) + (jpeg_is_subsampled(encoding) ? 1 : 2)),
        .seconds = (double)samples * (encoding->options.effort == EFFORT_SMALL ? 10e-9 : 1.3e-9),
    };
    return true;
}

static struct encoder *open_encoder(const struct encoding *encoding, const struct deadline *deadline,
                                    struct error *error)
{
    int strip_rows = strip_rows_of(encoding), strip_count = DIVIDE_UP(encoding->height, strip_rows);
    struct jpeg_encoder *encoder = calloc(1, sizeof *encoder + strip_count * sizeof(struct strip));
    if (!encoder) {
        fail_memory(error);
        return NULL;
    }
    encoder->encoding = *encoding;
    encoder->deadline = deadline;
    encoder->kernels = ISA_CHOSEN(symbol_kernels);
    pthread_mutex_init(&encoder->counts_lock, NULL);
    encoder->strip_rows = strip_rows;
    encoder->strip_count = strip_count;
    return &encoder->base;
}

static boolean on_mcu(j_compress_ptr compressor, JBLOCKROW *blocks)
{
    struct strip_job *job = compressor->client_data;
    job->encoder->kernels->add_blocks(&job->tokens, blocks, compressor->MCU_membership,
                                      compressor->blocks_in_MCU);
    return TRUE;
}

static void tokenise(j_compress_ptr compressor)
{
    const struct strip_job *job = compressor->client_data;
    jpeg_configure(compressor, &job->encoder->encoding, job->bottom - job->top);
    jpeg_start_compress(compressor, FALSE);
    jpeg_hook_encoder(compressor, on_mcu);
    jpeg_put_rows(compressor, job->picture, job->top, job->bottom);
}

static bool keep_tokens(struct jpeg_encoder *encoder, const struct strip_job *job, const uint32_t *tokens,
                        struct error *error)
{
    struct strip *strip = &encoder->strips[job->top / encoder->strip_rows];
    strip->token_count = (size_t)(job->tokens.end - tokens);
    strip->tokens = buffer_acquire((strip->token_count + 2) * sizeof *tokens);
    if (!strip->tokens)
        return fail_memory(error);
    memcpy(strip->tokens, tokens, strip->token_count * sizeof *tokens);
    pthread_mutex_lock(&encoder->counts_lock);
    for (int i = 0; i < ALL_SYMBOLS; i++)
        encoder->counts[i] += job->tokens.counts[i];
    pthread_mutex_unlock(&encoder->counts_lock);
    return true;
}

static bool write_strip(struct encoder *base, const struct picture *picture, int top, int bottom,
                        struct error *error)
{
    struct jpeg_encoder *encoder = (struct jpeg_encoder *)base;
    uint32_t *tokens = buffer_acquire(jpeg_samples_in(&encoder->encoding, bottom - top) * sizeof *tokens);
    if (!tokens)
        return fail_memory(error);
    struct strip_job job = {encoder, picture, top, bottom, {.end = tokens}};
    uint8_t unwanted_header[MAX_HEADER_NBYTES];
    struct jpeg_sink sink = {.bytes = unwanted_header, .capacity = sizeof unwanted_header};
    bool ok = sink_run(&sink, tokenise, &job, encoder->deadline, error) &&
              keep_tokens(encoder, &job, tokens, error);
    buffer_release(tokens);
    return ok;
}

static void write_header(j_compress_ptr compressor)
{
    const struct jpeg_encoder *encoder = compressor->client_data;
    jpeg_configure(compressor, &encoder->encoding, encoder->encoding.height);
    for (int i = 0; i < TABLE_COUNT; i++)
        *(i % 2 ? compressor->ac_huff_tbl_ptrs : compressor->dc_huff_tbl_ptrs)[i / 2] =
            encoder->fitted.tables[i];
    if (encoder->strip_count > 1)
        compressor->restart_in_rows =
            encoder->strip_rows / (DCTSIZE * compressor->comp_info[0].v_samp_factor);
    jpeg_start_compress(compressor, TRUE);
    /* libjpeg holds the rest of the header back until it is given rows, even none. */
    jpeg_write_scanlines(compressor, NULL, 0);
}

/* In the file, a zero follows each 0xff that is no marker. */
static size_t stuffed_nbytes(const struct strip *strip)
{
    const uint8_t *at = (const uint8_t *)strip->tokens, *end = at + strip->nbytes;
    size_t nbytes = strip->nbytes;
    for (; (at = memchr(at, 0xff, (size_t)(end - at))); at++)
        nbytes++;
    return nbytes;
}

static uint8_t *copy_stuffed(uint8_t *to, const struct strip *strip)
{
    const uint8_t *at = (const uint8_t *)strip->tokens, *end = at + strip->nbytes;
    for (const uint8_t *escape; (escape = memchr(at, 0xff, (size_t)(end - at))); at = escape + 1) {
        to = mempcpy(to, at, (size_t)(escape + 1 - at));
        *to++ = 0;
    }
    return mempcpy(to, at, (size_t)(end - at));
}

static bool join_strips(struct jpeg_encoder *encoder, const struct jpeg_sink *header, struct encoded *file,
                        struct error *error)
{
    size_t nbytes = header->nbytes;
    for (int i = 0; i < encoder->strip_count; i++) {
        struct strip *strip = &encoder->strips[i];
        strip->nbytes = encoder->kernels->encode(strip->tokens, strip->token_count, encoder->fitted.codes);
        nbytes += stuffed_nbytes(strip) + MARKER_NBYTES;
    }
    uint8_t *to = encoded_allocate(file, FORMAT_JPEG, nbytes);
    if (!to)
        return fail_memory(error);
    to = mempcpy(to, header->bytes, header->nbytes);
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
    uint8_t header_bytes[MAX_HEADER_NBYTES];
    struct jpeg_sink header = {.bytes = header_bytes, .capacity = sizeof header_bytes};
    if (!sink_run(&header, write_header, encoder, encoder->deadline, error) ||
        !join_strips(encoder, &header, file, error))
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

const struct format_writer jpeg_strip_writer = {
    .plan = plan,
    .open = open_encoder,
    .write = write_strip,
    .finish = finish,
    .close = close_encoder,
};
