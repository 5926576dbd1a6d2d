#include <stdlib.h>
#include <string.h>
#include <webp/decode.h>

#include "core/codec/codec.h"

/* libwebp cannot be interrupted, so it is given the file in pieces: at most this large, and worth on
 * average at most this many pixels. */
enum { NBYTES_BETWEEN_CHECKS = 512 << 10, PIXELS_BETWEEN_CHECKS = 1 << 20 };

enum { RIFF_HEAD_NBYTES = 12, CHUNK_HEAD_NBYTES = 8, FRAME_HEAD_NBYTES = 16, LOSSY = 1 };

struct span {
    const uint8_t *bytes;
    size_t nbytes;
};

/* Points into the file's bytes. */
struct webp_contents {
    int width, height;
    struct span profile, exif;
    struct span frame; /* The still image, or an animation's first. */
    int frame_left, frame_top;
    WebPBitstreamFeatures features; /* Of the frame. */
};

struct webp_decoder {
    struct decoder base;
    struct webp_contents contents;
    const struct decode_plan *plan;
    const struct deadline *deadline;
};

static bool recognises(const uint8_t *bytes, size_t nbytes)
{
    return nbytes >= RIFF_HEAD_NBYTES && memcmp(bytes, "RIFF", 4) == 0 && memcmp(bytes + 8, "WEBP", 4) == 0;
}

static bool fail_with_status(struct error *error, VP8StatusCode status)
{
    if (status == VP8_STATUS_OUT_OF_MEMORY)
        return fail_memory(error);
    if (status == VP8_STATUS_SUSPENDED || status == VP8_STATUS_NOT_ENOUGH_DATA)
        return fail(error, STATUS_BAD_IMAGE, "The WebP is truncated; send the whole file.");
    return fail(error, STATUS_BAD_IMAGE, "The WebP is damaged; send an intact file.");
}

static uint32_t little_endian(const uint8_t *bytes, int nbytes)
{
    uint32_t value = 0;
    while (nbytes-- > 0)
        value = value << 8 | bytes[nbytes];
    return value;
}

static void note_chunk(struct webp_contents *contents, const uint8_t *name, struct span body)
{
    if (memcmp(name, "ICCP", 4) == 0 && body.nbytes <= MAX_ICC_NBYTES) {
        contents->profile = body;
    } else if (memcmp(name, "EXIF", 4) == 0) {
        contents->exif = body;
    } else if (memcmp(name, "ANMF", 4) == 0 && !contents->frame.bytes && body.nbytes >= FRAME_HEAD_NBYTES) {
        contents->frame = (struct span){body.bytes + FRAME_HEAD_NBYTES, body.nbytes - FRAME_HEAD_NBYTES};
        contents->frame_left = 2 * (int)little_endian(body.bytes, 3);
        contents->frame_top = 2 * (int)little_endian(body.bytes + 3, 3);
    }
}

/* libwebpdemux would allocate for every chunk, and refuses a file whose flags or later frames are wrong. */
static void walk_chunks(const struct image_header *header, struct webp_contents *contents)
{
    for (size_t at = RIFF_HEAD_NBYTES; at + CHUNK_HEAD_NBYTES <= header->nbytes;) {
        const uint8_t *chunk = header->bytes + at;
        size_t nbytes = little_endian(chunk + 4, 4);
        at += CHUNK_HEAD_NBYTES;
        note_chunk(contents, chunk, (struct span){header->bytes + at, MIN(nbytes, header->nbytes - at)});
        at += ROUND_UP(nbytes, 2);
    }
}

static VP8StatusCode read_contents(const struct image_header *header, struct webp_contents *contents)
{
    *contents = (struct webp_contents){0};
    VP8StatusCode status = WebPGetFeatures(header->bytes, header->nbytes, &contents->features);
    if (status != VP8_STATUS_OK)
        return status;
    contents->width = contents->features.width;
    contents->height = contents->features.height;
    walk_chunks(header, contents);
    if (!contents->features.has_animation) {
        contents->frame = (struct span){header->bytes, header->nbytes};
        contents->frame_left = contents->frame_top = 0;
        return VP8_STATUS_OK;
    }
    if (!contents->frame.bytes)
        return VP8_STATUS_NOT_ENOUGH_DATA;
    status = WebPGetFeatures(contents->frame.bytes, contents->frame.nbytes, &contents->features);
    bool inside = contents->frame_left + contents->features.width <= contents->width &&
                  contents->frame_top + contents->features.height <= contents->height;
    return status == VP8_STATUS_OK && !inside ? VP8_STATUS_BITSTREAM_ERROR : status;
}

static bool frame_fills_canvas(const struct webp_contents *contents)
{
    return contents->features.width == contents->width && contents->features.height == contents->height;
}

static bool read_header(struct image_header *header, struct error *error)
{
    struct webp_contents contents;
    VP8StatusCode status = read_contents(header, &contents);
    if (status != VP8_STATUS_OK)
        return fail_with_status(error, status);
    header->width = contents.width;
    header->height = contents.height;
    header->depth = 8;
    header->orientation = exif_orientation(contents.exif.bytes, contents.exif.nbytes);
    /* Lossless data always holds alpha; the bit that says otherwise is only a hint. */
    header->opaque =
        contents.features.format == LOSSY && !contents.features.has_alpha && frame_fills_canvas(&contents);
    header->has_profile = contents.profile.nbytes > 0;
    return true;
}

static bool read_colours(const struct image_header *header, size_t most_nbytes,
                         struct colour_description *colours, struct error *error)
{
    struct webp_contents contents;
    read_contents(header, &contents);
    if (!colours_allocate_profile(colours, contents.profile.nbytes, most_nbytes, error))
        return false;
    if (colours->icc)
        memcpy(colours->icc, contents.profile.bytes, colours->icc_nbytes);
    return true;
}

/* libwebp stretches the image over whole pixels, so only a divisor of both sides leaves it in place. */
static int shrink_divisor(const struct image_header *header, double wanted_scale)
{
    for (int divisor = 16; divisor > 1; divisor--) {
        if (header->width % divisor == 0 && header->height % divisor == 0 &&
            shrinking_is_hidden(divisor, wanted_scale))
            return divisor;
    }
    return 1;
}

static struct decode_plan plan(const struct image_header *header, double wanted_scale)
{
    struct webp_contents contents;
    read_contents(header, &contents);
    bool plain = header->opaque;
    int divisor = plain ? shrink_divisor(header, wanted_scale) : 1;
    size_t pixels = (size_t)header->width * header->height;
    return (struct decode_plan){
        .scale = 1.0 / divisor,
        .width = header->width / divisor,
        .height = header->height / divisor,
        .format = PIXELS_RGBA8,
        /* Lossless data, which alpha is too, is unpacked whole, beside its transforms and Huffman tables. */
        .working_nbytes =
            (256 << 10) + (size_t)header->width * 128 + header->nbytes + (plain ? 0 : pixels * 6),
        .seconds = (double)pixels * 3e-9 + (double)contents.frame.nbytes * (plain ? 40e-9 : 15e-9),
    };
}

static struct decoder *open_decoder(const struct image_header *header, const struct decode_plan *planned,
                                    const struct deadline *deadline, struct error *error)
{
    struct webp_decoder *decoder = malloc(sizeof *decoder);
    if (!decoder) {
        fail_memory(error);
        return NULL;
    }
    read_contents(header, &decoder->contents);
    decoder->plan = planned;
    decoder->deadline = deadline;
    return &decoder->base;
}

static bool feed(const struct webp_decoder *decoder, WebPDecoderConfig *config, struct error *error)
{
    const struct webp_contents *contents = &decoder->contents;
    WebPIDecoder *incremental = WebPIDecode(NULL, 0, config);
    if (!incremental)
        return fail_memory(error);
    size_t pieces = MAX(DIVIDE_UP((size_t)contents->width * contents->height, PIXELS_BETWEEN_CHECKS),
                        DIVIDE_UP(contents->frame.nbytes, NBYTES_BETWEEN_CHECKS));
    VP8StatusCode status = VP8_STATUS_SUSPENDED;
    bool in_time = true;
    for (size_t piece = 1; piece <= pieces && status == VP8_STATUS_SUSPENDED && in_time; piece++) {
        in_time = deadline_check(decoder->deadline, error);
        if (in_time)
            status = WebPIUpdate(incremental, contents->frame.bytes, contents->frame.nbytes * piece / pieces);
    }
    WebPIDelete(incremental);
    return in_time && (status == VP8_STATUS_OK || fail_with_status(error, status));
}

static bool read_rows(struct decoder *base, const struct picture *picture, int top, int bottom,
                      struct error *error)
{
    const struct webp_decoder *decoder = (struct webp_decoder *)base;
    const struct webp_contents *contents = &decoder->contents;
    size_t nbytes = picture->stride * (size_t)(bottom - top);
    if (!frame_fills_canvas(contents))
        memset(picture->pixels, 0, nbytes);

    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return fail_memory(error);
    size_t offset = picture->stride * contents->frame_top + 4 * (size_t)contents->frame_left;
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = true;
    config.output.u.RGBA = (WebPRGBABuffer){picture->pixels + offset, (int)picture->stride, nbytes - offset};
    config.options.use_scaling = decoder->plan->scale < 1;
    config.options.scaled_width = decoder->plan->width;
    config.options.scaled_height = decoder->plan->height;
    return feed(decoder, &config, error);
}

static void close_decoder(struct decoder *decoder)
{
    free(decoder);
}

const struct format_reader reader_for_webp = {
    .recognises = recognises,
    .read_header = read_header,
    .read_colours = read_colours,
    .plan = plan,
    .open = open_decoder,
    .read = read_rows,
    .close = close_decoder,
};
