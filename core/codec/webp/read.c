#include <stdlib.h>
#include <string.h>
#include <webp/decode.h>

#include "core/codec/codec.h"
#include "core/codec/frames/list.h"
#include "core/codec/webp/riff.h"
#include "core/runtime/costs.h"

/* libwebp cannot be interrupted, so it is given the file in pieces: at most this large, and worth on
 * average at most this many pixels. */
enum { NBYTES_BETWEEN_CHECKS = 512 << 10, PIXELS_BETWEEN_CHECKS = 1 << 20 };

enum { LOSSY = 1 };

struct byte_span {
    const uint8_t *bytes;
    size_t nbytes;
};

/* Points into the file's bytes. */
struct webp_contents {
    int width, height;
    struct byte_span profile, exif;
    struct byte_span frame; /* The still image, or an animation's first. */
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

static void note_chunk(struct webp_contents *contents, const uint8_t *name, struct byte_span body)
{
    if (memcmp(name, "ICCP", 4) == 0 && body.nbytes <= MAX_ICC_NBYTES) {
        contents->profile = body;
    } else if (memcmp(name, "EXIF", 4) == 0) {
        contents->exif = body;
    } else if (memcmp(name, "ANMF", 4) == 0 && !contents->frame.bytes && body.nbytes >= FRAME_HEAD_NBYTES) {
        contents->frame = (struct byte_span){body.bytes + FRAME_HEAD_NBYTES, body.nbytes - FRAME_HEAD_NBYTES};
        contents->frame_left = 2 * (int)little_endian(body.bytes, 3);
        contents->frame_top = 2 * (int)little_endian(body.bytes + 3, 3);
    }
}

/*
 * Returns the head of the chunk at *offset, or NULL past the last. Its body is as much as the file has.
 * libwebpdemux would allocate for every chunk, and refuses a file whose flags or later frames are wrong.
 */
static const uint8_t *take_chunk(const struct image_header *header, size_t *offset, struct byte_span *body)
{
    if (*offset + CHUNK_HEAD_NBYTES > header->nbytes)
        return NULL;
    const uint8_t *head = header->bytes + *offset;
    size_t nbytes = little_endian(head + 4, 4);
    *offset += CHUNK_HEAD_NBYTES;
    *body = (struct byte_span){head + CHUNK_HEAD_NBYTES, MIN(nbytes, header->nbytes - *offset)};
    *offset += ROUND_UP(nbytes, 2);
    return head;
}

static void walk_chunks(const struct image_header *header, struct webp_contents *contents)
{
    size_t offset = RIFF_HEAD_NBYTES;
    struct byte_span body;
    for (const uint8_t *head; (head = take_chunk(header, &offset, &body));)
        note_chunk(contents, head, body);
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
        contents->frame = (struct byte_span){header->bytes, header->nbytes};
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

/* Lossless data, which alpha is too, is unpacked whole, beside its transforms and Huffman tables. */
static size_t decoding_nbytes(int width, int height, size_t file_nbytes, bool plain)
{
    return (256 << 10) + (size_t)width * 128 + file_nbytes + (plain ? 0 : (size_t)width * height * 6);
}

static double decoding_seconds(int width, int height, size_t nbytes, bool plain)
{
    return (double)width * height * COST_WEBP_READ_PIXEL +
           (double)nbytes * (plain ? COST_WEBP_READ_LOSSY_BYTE : COST_WEBP_READ_BYTE);
}

static struct decode_plan plan(const struct image_header *header, double wanted_scale)
{
    struct webp_contents contents;
    read_contents(header, &contents);
    bool plain = header->opaque;
    int divisor = plain ? shrink_divisor(header, wanted_scale) : 1;
    return (struct decode_plan){
        .scale = 1.0 / divisor,
        .width = header->width / divisor,
        .height = header->height / divisor,
        .format = PIXELS_RGBA8,
        .working_nbytes = decoding_nbytes(header->width, header->height, header->nbytes, plain),
        .seconds = decoding_seconds(header->width, header->height, contents.frame.nbytes, plain),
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

static bool feed(struct byte_span frame, size_t pixels, WebPDecoderConfig *config,
                 const struct deadline *deadline, struct error *error)
{
    WebPIDecoder *incremental = WebPIDecode(NULL, 0, config);
    if (!incremental)
        return fail_memory(error);
    size_t pieces =
        MAX(DIVIDE_UP(pixels, PIXELS_BETWEEN_CHECKS), DIVIDE_UP(frame.nbytes, NBYTES_BETWEEN_CHECKS));
    VP8StatusCode status = VP8_STATUS_SUSPENDED;
    bool in_time = true;
    for (size_t piece = 1; piece <= pieces && status == VP8_STATUS_SUSPENDED && in_time; piece++) {
        in_time = deadline_check(deadline, error);
        if (in_time)
            status = WebPIUpdate(incremental, frame.bytes, frame.nbytes * piece / pieces);
    }
    WebPIDelete(incremental);
    return in_time && (status == VP8_STATUS_OK || fail_with_status(error, status));
}

/* The image's first pixel goes `offset` bytes into the picture. */
static bool configure(WebPDecoderConfig *config, const struct picture *picture, size_t offset)
{
    if (!WebPInitDecoderConfig(config))
        return false;
    config->output.colorspace = MODE_RGBA;
    config->output.is_external_memory = true;
    config->output.u.RGBA = (WebPRGBABuffer){picture->pixels + offset, (int)picture->stride,
                                             picture->stride * picture->height - offset};
    return true;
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
    if (!configure(&config, picture,
                   picture->stride * contents->frame_top + 4 * (size_t)contents->frame_left))
        return fail_memory(error);
    config.options.use_scaling = decoder->plan->scale < 1;
    config.options.scaled_width = decoder->plan->width;
    config.options.scaled_height = decoder->plan->height;
    return feed(contents->frame, (size_t)contents->width * contents->height, &config, decoder->deadline,
                error);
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

static VP8StatusCode note_frame(const struct image_header *header, struct byte_span body,
                                struct frame_list *list)
{
    if (body.nbytes < FRAME_HEAD_NBYTES)
        return VP8_STATUS_BITSTREAM_ERROR;
    struct byte_span data = {body.bytes + FRAME_HEAD_NBYTES, body.nbytes - FRAME_HEAD_NBYTES};
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(data.bytes, data.nbytes, &features) != VP8_STATUS_OK)
        return VP8_STATUS_BITSTREAM_ERROR;
    struct rect area = rect_at(2 * (int)little_endian(body.bytes, 3),
                               2 * (int)little_endian(body.bytes + 3, 3), features.width, features.height);
    if (area.right > header->width || area.bottom > header->height)
        return VP8_STATUS_BITSTREAM_ERROR;
    bool plain = features.format == LOSSY && !features.has_alpha;
    frames_note(header, list,
                (struct file_frame){
                    .area = area,
                    .seconds = little_endian(body.bytes + 12, 3) / 1000.0,
                    .disposal = body.bytes[15] & IS_DISPOSED ? DISPOSAL_CLEAR : DISPOSAL_KEEP,
                    .blends = !(body.bytes[15] & REPLACES),
                    .opaque = plain,
                    .offset = (size_t)(data.bytes - header->bytes),
                    .nbytes = data.nbytes,
                    .working_nbytes = decoding_nbytes(features.width, features.height, data.nbytes, plain),
                    .work_seconds = decoding_seconds(features.width, features.height, data.nbytes, plain)});
    return VP8_STATUS_OK;
}

/* As in browsers, the canvas is clear whatever colour the file names for it. */
static bool walk_frames(const struct image_header *header, struct frame_list *list, struct error *error)
{
    size_t offset = RIFF_HEAD_NBYTES, end = CHUNK_HEAD_NBYTES + (size_t)little_endian(header->bytes + 4, 4);
    WebPBitstreamFeatures features;
    VP8StatusCode status = WebPGetFeatures(header->bytes, header->nbytes, &features);
    if (status != VP8_STATUS_OK || !features.has_animation)
        return true;
    bool follows_frames = false;
    struct byte_span body;
    for (const uint8_t *head;
         status == VP8_STATUS_OK && offset < end && (head = take_chunk(header, &offset, &body));) {
        bool is_frame = memcmp(head, "ANMF", 4) == 0;
        follows_frames = !is_frame && list->count > 0;
        if (is_frame)
            status = body.nbytes < little_endian(head + 4, 4) ? VP8_STATUS_NOT_ENOUGH_DATA
                                                              : note_frame(header, body, list);
        else if (memcmp(head, "ANIM", 4) == 0 && body.nbytes >= ANIMATION_NBYTES)
            list->loop = (int)little_endian(body.bytes + 4, 2);
    }
    /* A file that lacks only some of the metadata after its frames can still be played. */
    if (status == VP8_STATUS_OK && offset < end && !follows_frames)
        status = VP8_STATUS_NOT_ENOUGH_DATA;
    return status == VP8_STATUS_OK || fail_with_status(error, status);
}

static bool decode_frame(const struct image_header *header, const void *context,
                         const struct file_frame *frame, const struct picture *picture,
                         const struct deadline *deadline, struct error *error)
{
    (void)context;
    WebPDecoderConfig config;
    if (!configure(&config, picture, 0))
        return fail_memory(error);
    return feed((struct byte_span){header->bytes + frame->offset, frame->nbytes},
                (size_t)rect_pixels(frame->area), &config, deadline, error);
}

const struct frame_reader frame_reader_for_webp = {.walk = walk_frames, .decode = decode_frame};
