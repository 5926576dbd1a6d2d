/*
 * libwebp compresses a whole picture at once, so strips are only converted and gathered. It can be stopped
 * only from its progress hook, which it never calls for the alpha of a lossy picture. That plane is therefore
 * compressed here as the lossless image that it is, and the chunks are joined afterwards.
 */
#include <stdlib.h>
#include <string.h>
#include <webp/encode.h>

#include "core/codec/confined/write.h"
#include "core/codec/webp/mask.h"
#include "core/codec/webp/riff.h"
#include "core/codec/webp/yuv.h"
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

/* By [lossless][effort]. For lossless data, which alpha is too, libwebp's `quality` is a kind of effort. */
static const struct webp_method {
    int method, lossless_quality;
    int nbytes_per_pixel, alpha_nbytes_per_pixel; /* For noise. */
    double seconds_per_pixel, alpha_seconds_per_pixel;
} methods[2][2] = {
    {[EFFORT_FAST] = {2, 16, 20, 28, COST_WEBP_FAST_PIXEL, COST_WEBP_FAST_ALPHA},
     [EFFORT_SMALL] = {5, 40, 36, 20, COST_WEBP_SMALL_PIXEL, COST_WEBP_SMALL_ALPHA}},
    {[EFFORT_FAST] = {1, 30, 44, 0, COST_WEBP_LOSSLESS_FAST_PIXEL, 0},
     [EFFORT_SMALL] = {4, 75, 56, 0, COST_WEBP_LOSSLESS_SMALL_PIXEL, 0}},
};

struct webp_encoder {
    struct encoder base;
    struct encoding encoding;
    const struct deadline *deadline;
    WebPPicture lossy;       /* Y, U and V; and A, which is not compressed from here. */
    WebPPicture lossless;    /* ARGB: the whole picture, or the alpha of a lossy one as green. */
    atomic_bool translucent; /* A lossy picture has alpha to store. */
};

static const struct webp_method *method_of(const struct encoding *encoding)
{
    return &methods[encoding->options.lossless][encoding->options.effort];
}

static bool plan(const struct encoding *encoding, struct encode_plan *result, struct error *error)
{
    (void)error;
    size_t pixels = (size_t)encoding->width * encoding->height;
    const struct webp_method *method = method_of(encoding);
    int nbytes_per_pixel = method->nbytes_per_pixel + (encoding->opaque ? 0 : method->alpha_nbytes_per_pixel);
    *result = (struct encode_plan){
        .strip_rows = STRIP_ROWS,
        .working_nbytes =
            (2 << 20) + pixels * nbytes_per_pixel + 3 * (size_t)YUV_STEP_PIXELS * encoding->height,
        .seconds = (double)pixels *
                   (method->seconds_per_pixel + (encoding->opaque ? 0 : method->alpha_seconds_per_pixel)),
    };
    return true;
}

static bool allocate_lossless(WebPPicture *picture)
{
    picture->use_argb = true;
    picture->argb_stride = picture->width;
    picture->argb = buffer_acquire((size_t)picture->width * picture->height * sizeof *picture->argb);
    return picture->argb;
}

static bool allocate_lossy(WebPPicture *picture, bool opaque)
{
    picture->y_stride = picture->a_stride = ROUND_UP(picture->width, YUV_STEP_PIXELS);
    picture->uv_stride = picture->y_stride / 2;
    size_t luma_nbytes = (size_t)picture->y_stride * ROUND_UP(picture->height, 2);
    picture->y = buffer_acquire(luma_nbytes / 2 * (opaque ? 3 : 5));
    if (!picture->y)
        return false;
    picture->u = picture->y + luma_nbytes;
    picture->v = picture->u + luma_nbytes / 4;
    picture->a = opaque ? NULL : picture->v + luma_nbytes / 4;
    return true;
}

static bool allocate_pictures(struct webp_encoder *encoder)
{
    const struct encoding *encoding = &encoder->encoding;
    if (!WebPPictureInit(&encoder->lossy))
        return false;
    encoder->lossy.width = encoding->width;
    encoder->lossy.height = encoding->height;
    encoder->lossless = encoder->lossy;
    if (encoding->options.lossless)
        return allocate_lossless(&encoder->lossless);
    return allocate_lossy(&encoder->lossy, encoding->opaque) &&
           (encoding->opaque || allocate_lossless(&encoder->lossless));
}

static void close_encoder(struct encoder *base)
{
    struct webp_encoder *encoder = (struct webp_encoder *)base;
    buffer_release(encoder->lossy.y);
    buffer_release(encoder->lossless.argb);
    free(encoder);
}

static struct encoder *open_encoder(const struct encoding *encoding, const struct deadline *deadline,
                                    struct error *error)
{
    struct webp_encoder *encoder = malloc(sizeof *encoder);
    if (encoder) {
        *encoder = (struct webp_encoder){.encoding = *encoding, .deadline = deadline};
        if (allocate_pictures(encoder))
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

static void gather_lossy(struct webp_encoder *encoder, const struct picture *picture, int top, int bottom)
{
    WebPPicture strip;
    WebPPictureView(&encoder->lossy, 0, top, encoder->lossy.width, bottom - top, &strip);
    bool translucent = false;
    for (int y = top; y < bottom; y += 2) {
        size_t stride = strip.y_stride, offset = (y - top) * stride;
        struct yuv_rows rows = {
            .pixels = {picture_row(picture, y), picture_row(picture, MIN(y + 1, bottom - 1))},
            .luma = {strip.y + offset, strip.y + offset + stride},
            .blue = strip.u + offset / 4,
            .red = strip.v + offset / 4,
            .width = strip.width};
        for (int i = 0; i < 2 && strip.a; i++)
            rows.alpha[i] = strip.a + offset + i * stride;
        translucent |= ISA_CHOSEN(yuv_kernels)->convert(&rows);
    }
    if (translucent)
        encoder->translucent = true;
    /* Flattening the colour of clear pixels saves bytes, but premultiplied ones may hold light. */
    if (translucent && !encoder->encoding.options.premultiplied)
        WebPCleanupTransparentArea(&strip);
}

static bool write_strip(struct encoder *base, const struct picture *picture, int top, int bottom,
                        struct error *error)
{
    struct webp_encoder *encoder = (struct webp_encoder *)base;
    if (encoder->lossless.argb)
        gather_lossless(encoder, picture, top, bottom);
    if (encoder->lossy.y)
        gather_lossy(encoder, picture, top, bottom);
    return deadline_check(encoder->deadline, error);
}

static int on_progress(int percent, const WebPPicture *picture)
{
    (void)percent;
    return deadline_check(picture->user_data, &(struct error){0});
}

static bool fail_with_code(struct error *error, WebPEncodingError code)
{
    if (code == VP8_ENC_ERROR_PARTITION0_OVERFLOW || code == VP8_ENC_ERROR_PARTITION_OVERFLOW)
        return fail(error, STATUS_BAD_SCENE,
                    "The picture has more detail than a WebP can hold; lower its quality or size.");
    return fail_memory(error);
}

static int lossless_quality(const struct encoding *encoding)
{
    bool large = (size_t)encoding->width * encoding->height > MOST_THOROUGH_PIXELS;
    return MIN(method_of(encoding)->lossless_quality, large ? HIGHEST_QUICK_QUALITY : 100);
}

static bool compress(const struct webp_encoder *encoder, WebPPicture picture, WebPMemoryWriter *output,
                     struct error *error)
{
    const struct encoding *encoding = &encoder->encoding;
    WebPConfig config;
    if (!WebPConfigInit(&config))
        return fail_memory(error);
    config.lossless = picture.use_argb;
    config.method = method_of(encoding)->method;
    config.quality = (float)(config.lossless ? lossless_quality(encoding) : encoding->options.quality);
    config.exact = true;

    picture.a = NULL;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = output;
    picture.progress_hook = on_progress;
    picture.user_data = (void *)encoder->deadline;
    /* The deadline is asked first, since libwebp may report a stop as a lack of memory. */
    return WebPEncode(&config, &picture) ||
           (deadline_check(encoder->deadline, error) && fail_with_code(error, picture.error_code));
}

/* An ALPH chunk is a byte that names its coding, and then a lossless image without its header, whose odd
 * length leaves the chunk an even one. */
static bool join_with_alpha(const struct encoding *encoding, const WebPMemoryWriter *colour,
                            const uint8_t *alpha, size_t data_nbytes, struct encoded *file)
{
    enum { LOSSLESS_UNFILTERED = 1 };
    size_t alpha_nbytes = 1 + data_nbytes;
    size_t nbytes = colour->size + 2UL * CHUNK_HEAD_NBYTES + FEATURES_NBYTES + alpha_nbytes;
    uint8_t *to = encoded_allocate(file, FORMAT_WEBP, nbytes);
    if (!to)
        return false;
    to = put_features(to, nbytes, HAS_ALPHA, encoding->width, encoding->height);
    to = put_number(put_chunk_head(to, "ALPH", alpha_nbytes), LOSSLESS_UNFILTERED, 1);
    to = mempcpy(to, alpha, data_nbytes);
    memcpy(to, colour->mem + RIFF_HEAD_NBYTES, colour->size - RIFF_HEAD_NBYTES);
    return true;
}

static bool join_with_mask(const struct webp_encoder *encoder, const WebPMemoryWriter *colour,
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

static bool add_alpha(const struct webp_encoder *encoder, const WebPMemoryWriter *colour,
                      struct encoded *file, struct error *error)
{
    if (encoder->encoding.is_masked)
        return join_with_mask(encoder, colour, file) || fail_memory(error);
    /* libwebp pads its file to an even length. */
    size_t skipped = RIFF_HEAD_NBYTES + CHUNK_HEAD_NBYTES + LOSSLESS_HEAD_NBYTES;
    WebPMemoryWriter alpha;
    WebPMemoryWriterInit(&alpha);
    bool ok = compress(encoder, encoder->lossless, &alpha, error) &&
              (join_with_alpha(&encoder->encoding, colour, alpha.mem + skipped, alpha.size - skipped, file) ||
               fail_memory(error));
    WebPMemoryWriterClear(&alpha);
    return ok;
}

static bool finish(struct encoder *base, struct encoded *file, struct error *error)
{
    const struct webp_encoder *encoder = (struct webp_encoder *)base;
    WebPMemoryWriter colour;
    WebPMemoryWriterInit(&colour);
    bool ok = compress(encoder, encoder->lossy.y ? encoder->lossy : encoder->lossless, &colour, error) &&
              (encoder->translucent
                   ? add_alpha(encoder, &colour, file, error)
                   : encoded_copy(file, FORMAT_WEBP, colour.mem, colour.size) || fail_memory(error));
    WebPMemoryWriterClear(&colour);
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
