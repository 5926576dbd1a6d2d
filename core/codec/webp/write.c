/* libwebp compresses a whole picture at once, so strips are only gathered. */
#include <stdlib.h>
#include <string.h>
#include <webp/encode.h>

#include "core/codec/codec.h"
#include "core/runtime/buffer.h"

enum { STRIP_ROWS = 32 };

/* By [lossless][effort]. For lossless data libwebp's `quality` is one more kind of effort. */
static const struct method {
    int method, lossless_quality;
    int nbytes_per_pixel, alpha_nbytes_per_pixel; /* For noise. Lossy alpha is a lossless image of its own. */
    double seconds_per_pixel;
} methods[2][2] = {
    {[EFFORT_FAST] = {2, 0, 20, 28, 50e-9}, [EFFORT_SMALL] = {5, 0, 36, 20, 120e-9}},
    {[EFFORT_FAST] = {1, 30, 44, 0, 200e-9}, [EFFORT_SMALL] = {4, 75, 56, 0, 450e-9}},
};

struct webp_encoder {
    struct encoder base;
    struct encoding encoding;
    const struct deadline *deadline;
    struct error *error; /* While finishing. */
    uint32_t *argb;
};

static const struct method *method_of(const struct encoding *encoding)
{
    return &methods[encoding->options.lossless][encoding->options.effort];
}

static bool plan(const struct encoding *encoding, struct encode_plan *result, struct error *error)
{
    if (MAX(encoding->width, encoding->height) > WEBP_MAX_DIMENSION)
        return fail(error, STATUS_BAD_SCENE, "A WebP cannot be %d x %d; its sides are at most %d pixels.",
                    encoding->width, encoding->height, WEBP_MAX_DIMENSION);
    size_t pixels = (size_t)encoding->width * encoding->height;
    const struct method *method = method_of(encoding);
    int nbytes_per_pixel = method->nbytes_per_pixel + (encoding->opaque ? 0 : method->alpha_nbytes_per_pixel);
    *result = (struct encode_plan){
        .strip_rows = STRIP_ROWS,
        .working_nbytes = (2 << 20) + pixels * nbytes_per_pixel,
        .seconds = (double)pixels * method->seconds_per_pixel,
    };
    return true;
}

static struct encoder *open_encoder(const struct encoding *encoding, const struct deadline *deadline,
                                    struct error *error)
{
    struct webp_encoder *encoder = malloc(sizeof *encoder);
    uint32_t *argb = buffer_acquire((size_t)encoding->width * encoding->height * sizeof *argb);
    if (!encoder || !argb) {
        free(encoder);
        buffer_release(argb);
        fail_memory(error);
        return NULL;
    }
    *encoder = (struct webp_encoder){.encoding = *encoding, .deadline = deadline, .argb = argb};
    return &encoder->base;
}

static bool write_strip(struct encoder *base, const struct picture *picture, int top, int bottom,
                        struct error *error)
{
    const struct webp_encoder *encoder = (struct webp_encoder *)base;
    int width = encoder->encoding.width;
    for (int y = top; y < bottom; y++) {
        const uint32_t *from = (const uint32_t *)picture_row(picture, y);
        uint32_t *to = encoder->argb + (size_t)y * width;
        for (int x = 0; x < width; x++)
            to[x] = __builtin_bswap32(from[x] << 8 | from[x] >> 24);
    }
    return deadline_check(encoder->deadline, error);
}

static int on_progress(int percent, const WebPPicture *picture)
{
    (void)percent;
    const struct webp_encoder *encoder = picture->user_data;
    return deadline_check(encoder->deadline, encoder->error);
}

static bool fail_with_code(struct error *error, WebPEncodingError code)
{
    if (code == VP8_ENC_ERROR_USER_ABORT)
        return false;
    if (code == VP8_ENC_ERROR_PARTITION0_OVERFLOW || code == VP8_ENC_ERROR_PARTITION_OVERFLOW)
        return fail(error, STATUS_BAD_SCENE,
                    "The picture has more detail than a WebP can hold; lower its quality or size.");
    return fail_memory(error);
}

static bool compress(struct webp_encoder *encoder, WebPMemoryWriter *output, struct error *error)
{
    const struct encoding *encoding = &encoder->encoding;
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        return fail_memory(error);
    config.lossless = encoding->options.lossless;
    config.method = method_of(encoding)->method;
    config.quality =
        (float)(config.lossless ? method_of(encoding)->lossless_quality : encoding->options.quality);
    /* Otherwise libwebp replaces the colour of clear pixels. */
    config.exact = config.lossless || encoding->options.premultiplied;

    picture.use_argb = true;
    picture.width = picture.argb_stride = encoding->width;
    picture.height = encoding->height;
    picture.argb = encoder->argb;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = output;
    picture.progress_hook = on_progress;
    picture.user_data = encoder;
    encoder->error = error;
    bool ok = WebPEncode(&config, &picture) || fail_with_code(error, picture.error_code);
    WebPPictureFree(&picture);
    return ok;
}

static bool finish(struct encoder *base, struct encoded *file, struct error *error)
{
    WebPMemoryWriter output;
    WebPMemoryWriterInit(&output);
    bool ok = compress((struct webp_encoder *)base, &output, error);
    uint8_t *to = ok ? encoded_allocate(file, FORMAT_WEBP, output.size) : NULL;
    if (to)
        memcpy(to, output.mem, output.size);
    WebPMemoryWriterClear(&output);
    return ok && (to || fail_memory(error));
}

static void close_encoder(struct encoder *base)
{
    buffer_release(((struct webp_encoder *)base)->argb);
    free(base);
}

const struct format_writer writer_for_webp = {
    .plan = plan,
    .open = open_encoder,
    .write = write_strip,
    .finish = finish,
    .close = close_encoder,
};
