/*
 * A WebP is compressed whole, so strips are only converted and gathered. libwebp compresses what is lossless,
 * which includes the alpha of a lossy picture; the colour of that is vp8.h's.
 */
#include <stdlib.h>
#include <string.h>
#include <webp/encode.h>

#include "core/codec/confined/write.h"
#include "core/codec/webp/mask.h"
#include "core/codec/webp/riff.h"
#include "core/codec/webp/vp8/vp8.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

enum {
    STRIP_ROWS = 32,
    /* From quality 25 on, lossless coding has a pass of up to 60 ns a pixel that never calls the hook. */
    MOST_THOROUGH_PIXELS = 2 << 20,
    MOST_UNCONFINED_PIXELS = 4 << 20,
    HIGHEST_QUICK_QUALITY = 24,
    LOSSLESS_HEAD_NBYTES = 5,
};

/* By [lossless][effort]. For lossless data, libwebp's `quality` is a kind of effort. */
static const struct webp_method {
    int method, lossless_quality;
    int nbytes_per_pixel; /* For noise. */
    double seconds_per_pixel;
} methods[2][2] = {
    {[EFFORT_FAST] = {2, 16, 44, COST_WEBP_FAST_ALPHA}, [EFFORT_SMALL] = {5, 40, 52, COST_WEBP_SMALL_ALPHA}},
    {[EFFORT_FAST] = {1, 30, 44, COST_WEBP_LOSSLESS_FAST_PIXEL},
     [EFFORT_SMALL] = {4, 75, 56, COST_WEBP_LOSSLESS_SMALL_PIXEL}},
};

struct webp_encoder {
    struct encoder base;
    struct encoding encoding;
    const struct deadline *deadline;
    struct yuv_picture lossy;
    WebPPicture lossless;    /* ARGB: the whole picture, or the alpha of a lossy one as green. */
    atomic_bool translucent; /* A lossy picture has alpha to store. */
};

static const struct webp_method *method_of(const struct encoding *encoding)
{
    return &methods[encoding->options.lossless][encoding->options.effort];
}

static bool has_lossless_part(const struct encoding *encoding)
{
    return encoding->options.lossless || !encoding->opaque;
}

static bool plan(const struct encoding *encoding, struct encode_plan *result, struct error *error)
{
    (void)error;
    size_t pixels = (size_t)encoding->width * encoding->height;
    *result = (struct encode_plan){.strip_rows = STRIP_ROWS};
    if (has_lossless_part(encoding)) {
        result->working_nbytes = (2 << 20) + pixels * method_of(encoding)->nbytes_per_pixel;
        result->seconds = (double)pixels * method_of(encoding)->seconds_per_pixel;
    }
    if (!encoding->options.lossless) {
        struct yuv_picture planes = yuv_shaped(encoding->width, encoding->height);
        /* The colour is compressed first, and its working memory is then free for alpha's. */
        result->working_nbytes =
            MAX(result->working_nbytes, vp8_working_nbytes(encoding->width, encoding->height) +
                                            (encoding->opaque ? 0 : buffer_footprint(4 * pixels))) +
            buffer_footprint(yuv_nbytes(&planes, !encoding->opaque));
        result->seconds += COST_WEBP_LOSSY_FILE + (double)pixels * COST_WEBP_LOSSY_PIXEL;
    }
    return true;
}

static bool allocate_lossless(WebPPicture *picture, const struct encoding *encoding)
{
    if (!WebPPictureInit(picture))
        return false;
    picture->use_argb = true;
    picture->width = picture->argb_stride = encoding->width;
    picture->height = encoding->height;
    picture->argb = buffer_acquire((size_t)picture->width * picture->height * sizeof *picture->argb);
    return picture->argb;
}

static bool allocate_lossy(struct yuv_picture *picture, const struct encoding *encoding)
{
    *picture = yuv_shaped(encoding->width, encoding->height);
    uint8_t *memory = buffer_acquire(yuv_nbytes(picture, !encoding->opaque));
    if (memory)
        yuv_place(picture, memory, !encoding->opaque);
    return memory;
}

static void close_encoder(struct encoder *base)
{
    struct webp_encoder *encoder = (struct webp_encoder *)base;
    buffer_release(encoder->lossy.planes[PLANE_Y]);
    buffer_release(encoder->lossless.argb);
    free(encoder);
}

static struct encoder *open_encoder(const struct encoding *encoding, const struct deadline *deadline,
                                    struct error *error)
{
    struct webp_encoder *encoder = malloc(sizeof *encoder);
    if (encoder) {
        *encoder = (struct webp_encoder){.encoding = *encoding, .deadline = deadline};
        if ((encoding->options.lossless || allocate_lossy(&encoder->lossy, encoding)) &&
            (!has_lossless_part(encoding) || allocate_lossless(&encoder->lossless, encoding)))
            return &encoder->base;
        close_encoder(&encoder->base);
    }
    fail_memory(error);
    return NULL;
}

static void gather_lossless(const struct webp_encoder *encoder, const struct picture *picture, int top,
                            int bottom)
{
    int width = encoder->encoding.width;
    bool only_alpha = !encoder->encoding.options.lossless;
    for (int y = top; y < bottom; y++) {
        const uint32_t *from = (const uint32_t *)picture_row(picture, y);
        uint32_t *to = encoder->lossless.argb + (size_t)y * width;
        for (int x = 0; x < width; x++)
            to[x] = only_alpha ? 0xff000000 | from[x] >> 24 << 8
                               : __builtin_bswap32(from[x] << 8 | from[x] >> 24);
    }
}

static void flatten_hidden_colour(const struct yuv_picture *planes, int top, int bottom)
{
    WebPPicture strip;
    if (!WebPPictureInit(&strip))
        return;
    strip.width = planes->width;
    strip.height = bottom - top;
    strip.y = yuv_row(planes, PLANE_Y, top);
    strip.u = yuv_row(planes, PLANE_U, top / 2);
    strip.v = yuv_row(planes, PLANE_V, top / 2);
    strip.a = yuv_row(planes, PLANE_ALPHA, top);
    strip.y_stride = strip.a_stride = (int)planes->stride;
    strip.uv_stride = strip.y_stride / 2;
    WebPCleanupTransparentArea(&strip);
}

static void gather_lossy(struct webp_encoder *encoder, const struct picture *picture, int top, int bottom)
{
    if (!ISA_CHOSEN(yuv_kernels)->convert(picture, &encoder->lossy, top, bottom))
        return;
    encoder->translucent = true;
    /* Flattening the colour of clear pixels saves bytes, but premultiplied ones may hold light. */
    if (!encoder->encoding.options.premultiplied)
        flatten_hidden_colour(&encoder->lossy, top, bottom);
}

static bool write_strip(struct encoder *base, const struct picture *picture, int top, int bottom,
                        struct error *error)
{
    struct webp_encoder *encoder = (struct webp_encoder *)base;
    if (encoder->lossless.argb)
        gather_lossless(encoder, picture, top, bottom);
    if (!encoder->encoding.options.lossless)
        gather_lossy(encoder, picture, top, bottom);
    return deadline_check(encoder->deadline, error);
}

static int on_progress(int percent, const WebPPicture *picture)
{
    (void)percent;
    return deadline_check(picture->user_data, &(struct error){0});
}

static int lossless_quality(const struct encoding *encoding)
{
    bool large = (size_t)encoding->width * encoding->height > MOST_THOROUGH_PIXELS;
    return MIN(method_of(encoding)->lossless_quality, large ? HIGHEST_QUICK_QUALITY : 100);
}

static bool compress_lossless(const struct webp_encoder *encoder, WebPMemoryWriter *output,
                              struct error *error)
{
    const struct encoding *encoding = &encoder->encoding;
    WebPConfig config;
    if (!WebPConfigInit(&config))
        return fail_memory(error);
    config.lossless = true;
    config.method = method_of(encoding)->method;
    config.quality = (float)lossless_quality(encoding);
    config.exact = true;

    WebPPicture picture = encoder->lossless;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = output;
    picture.progress_hook = on_progress;
    picture.user_data = (void *)encoder->deadline;
    /* The deadline is asked first, since libwebp may report a stop as a lack of memory. */
    return WebPEncode(&config, &picture) || (deadline_check(encoder->deadline, error) && fail_memory(error));
}

/* An ALPH chunk is a byte that names its coding, and then a lossless image without its header, whose odd
 * length leaves the chunk an even one. */
static bool join_with_alpha(const struct encoding *encoding, const struct iovec *colour, const uint8_t *alpha,
                            size_t data_nbytes, struct encoded *file)
{
    enum { LOSSLESS_UNFILTERED = 1 };
    size_t alpha_nbytes = 1 + data_nbytes;
    size_t nbytes = colour->iov_len + 2UL * CHUNK_HEAD_NBYTES + FEATURES_NBYTES + alpha_nbytes;
    uint8_t *to = encoded_allocate(file, FORMAT_WEBP, nbytes);
    if (!to)
        return false;
    to = put_features(to, nbytes, HAS_ALPHA, encoding->width, encoding->height);
    to = put_number(put_chunk_head(to, "ALPH", alpha_nbytes), LOSSLESS_UNFILTERED, 1);
    to = mempcpy(to, alpha, data_nbytes);
    memcpy(to, (uint8_t *)colour->iov_base + RIFF_HEAD_NBYTES, colour->iov_len - RIFF_HEAD_NBYTES);
    return true;
}

static bool join_with_mask(const struct webp_encoder *encoder, const struct iovec *colour,
                           struct encoded *file)
{
    size_t width = encoder->encoding.width, count = width * encoder->encoding.height;
    uint8_t *mask = buffer_acquire(mask_room(count));
    if (!mask)
        return false;
    uint8_t *end = mask_pack(mask, encoder->lossless.argb, width, count);
    *end = 0;
    bool ok = join_with_alpha(&encoder->encoding, colour, mask, (size_t)(end - mask) | 1, file);
    buffer_release(mask);
    return ok;
}

static bool add_alpha(const struct webp_encoder *encoder, const struct iovec *colour, struct encoded *file,
                      struct error *error)
{
    if (encoder->encoding.is_masked)
        return join_with_mask(encoder, colour, file) || fail_memory(error);
    /* libwebp pads its file to an even length. */
    size_t skipped = RIFF_HEAD_NBYTES + CHUNK_HEAD_NBYTES + LOSSLESS_HEAD_NBYTES;
    WebPMemoryWriter alpha;
    WebPMemoryWriterInit(&alpha);
    bool ok = compress_lossless(encoder, &alpha, error) &&
              (join_with_alpha(&encoder->encoding, colour, alpha.mem + skipped, alpha.size - skipped, file) ||
               fail_memory(error));
    WebPMemoryWriterClear(&alpha);
    return ok;
}

static bool finish_lossy(const struct webp_encoder *encoder, struct encoded *file, struct error *error)
{
    struct iovec colour;
    if (!vp8_compress(&encoder->lossy, encoder->encoding.options.quality, encoder->encoding.is_steady,
                      encoder->deadline, &colour, error))
        return false;
    bool ok = encoder->translucent
                  ? add_alpha(encoder, &colour, file, error)
                  : encoded_copy(file, FORMAT_WEBP, colour.iov_base, colour.iov_len) || fail_memory(error);
    buffer_release(colour.iov_base);
    return ok;
}

static bool finish(struct encoder *base, struct encoded *file, struct error *error)
{
    const struct webp_encoder *encoder = (struct webp_encoder *)base;
    if (!encoder->encoding.options.lossless)
        return finish_lossy(encoder, file, error);
    WebPMemoryWriter output;
    WebPMemoryWriterInit(&output);
    bool ok = compress_lossless(encoder, &output, error) &&
              (encoded_copy(file, FORMAT_WEBP, output.mem, output.size) || fail_memory(error));
    WebPMemoryWriterClear(&output);
    return ok;
}

static struct confined_method confined_method_of(const struct encoding *encoding)
{
    const struct webp_method *method = method_of(encoding);
    /* The helper's limit counts what libwebp allocates for the worst case, touched or not. */
    return (struct confined_method){method->method, lossless_quality(encoding), method->nbytes_per_pixel + 16,
                                    method->seconds_per_pixel};
}

static bool plan_confined(const struct encoding *encoding, struct encode_plan *result, struct error *error)
{
    (void)error;
    *result = confined_plan(encoding, confined_method_of(encoding));
    return true;
}

static bool finish_confined(struct encoder *base, struct encoded *file, struct error *error)
{
    return confined_finish(base, confined_method_of(&((struct gathering_encoder *)base)->encoding), file,
                           error);
}

extern const struct format_writer writer_for_webp;

/* In a large lossless picture, even the quick passes run for too long between calls of the hook. */
static const struct format_writer *choose(const struct encoding *encoding)
{
    static const struct format_writer confined = {plan_confined, gathering_open, gathering_write,
                                                  finish_confined, .close = gathering_close};
    bool large = (size_t)encoding->width * encoding->height > MOST_UNCONFINED_PIXELS;
    return encoding->options.lossless && large ? &confined : &writer_for_webp;
}

const struct format_writer writer_for_webp = {
    .choose = choose,
    .plan = plan,
    .open = open_encoder,
    .write = write_strip,
    .finish = finish,
    .close = close_encoder,
};
