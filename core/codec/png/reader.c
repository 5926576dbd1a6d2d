/* PNG in: the fast reader for as long as the file is flawless, and libpng from there on. */
#include <stdlib.h>

#include "core/codec/png/careful_reader.h"
#include "core/codec/png/extract.h"
#include "core/codec/png/fast_reader.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

struct switching_decoder {
    struct decoder base;
    struct image_header header; /* Of the extracted file, if there is one. */
    struct extracted_png extracted;
    const struct deadline *deadline;
    struct contents contents;
    struct fast_reader *fast;
    struct careful_reader *careful;
};

static bool recognises(const uint8_t *bytes, size_t nbytes)
{
    return nbytes >= SIGNATURE_NBYTES && memcmp(bytes, SIGNATURE, SIGNATURE_NBYTES) == 0;
}

static bool read_header(struct image_header *header, struct error *error)
{
    struct contents contents;
    if (!contents_read(header->bytes, header->nbytes, &contents, error))
        return false;
    header->width = contents.width;
    header->height = contents.height;
    header->depth = contents.depth;
    header->opaque = contents.channels % 2 == 1 && !contents.transparency.data &&
                     frame_fills_png(&contents, contents.first_frame);
    header->model = contents.type == TYPE_GREY || contents.type == TYPE_GREY_ALPHA ? MODEL_GREY : MODEL_RGB;
    header->has_profile = contents.profile.data || contents.cicp.data;
    if (contents.exif.data)
        header->orientation = exif_orientation(contents.exif.data, contents.exif.nbytes);
    return true;
}

/* A header has no room for them, so they are read again; that cannot fail where it once did not. */
static struct contents contents_of(const struct image_header *header)
{
    struct contents contents;
    struct error unused;
    contents_read(header->bytes, header->nbytes, &contents, &unused);
    return contents;
}

static bool read_colours(const struct image_header *header, size_t most_nbytes,
                         struct colour_description *colours, struct error *error)
{
    struct contents contents = contents_of(header);
    return contents_colours(&contents, most_nbytes, colours, error);
}

static bool needs_extracting(const struct contents *contents)
{
    return contents->cut || contents->first_frame.data;
}

static struct decode_plan plan_decoding(const struct image_header *header, double wanted_scale)
{
    (void)wanted_scale;
    struct contents contents = contents_of(header);
    bool extracted = needs_extracting(&contents);
    size_t fast_nbytes = extracted ? 0 : fast_reader_nbytes(&contents);
    /* The extracted file is held, and may be joined and inflated whole. */
    size_t extracted_nbytes = extracted ? 3 * buffer_footprint(extract_nbytes(&contents)) : 0;
    double pixels = (double)header->width * header->height * (header->depth == 16 ? 2 : 1);
    double fast_seconds = pixels * COST_PNG_READ_PIXEL +
                          (double)(extracted ? header->nbytes : contents.stream_nbytes) * COST_PNG_READ_BYTE;
    return (struct decode_plan){
        .scale = 1,
        .width = header->width,
        .height = header->height,
        .format = header->depth == 16 ? PIXELS_RGBA16 : PIXELS_RGBA8,
        .streams = !contents.interlaced && frame_fills_png(&contents, contents.first_frame),
        .working_nbytes = MAX(fast_nbytes, careful_reader_nbytes(header)) + extracted_nbytes,
        .seconds = fast_nbytes ? fast_seconds : COST_LIBPNG_FACTOR * fast_seconds};
}

static void close_decoder(struct decoder *base)
{
    struct switching_decoder *decoder = (struct switching_decoder *)base;
    fast_reader_close(decoder->fast);
    careful_reader_close(decoder->careful);
    buffer_release(decoder->extracted.bytes);
    free(decoder);
}

static bool switch_to_extracted(struct switching_decoder *decoder, struct error *error)
{
    struct extracted_png *extracted = &decoder->extracted;
    if (!extract_png(&decoder->header, &decoder->contents, decoder->contents.first_frame, decoder->deadline,
                     extracted, error) ||
        !image_read_header(extracted->bytes, extracted->nbytes, &decoder->header, error))
        return false;
    decoder->contents = contents_of(&decoder->header);
    return true;
}

static struct decoder *open_decoder(const struct image_header *header, const struct decode_plan *plan,
                                    const struct deadline *deadline, struct error *error)
{
    (void)plan;
    struct switching_decoder *decoder = malloc(sizeof *decoder);
    if (!decoder) {
        fail_memory(error);
        return NULL;
    }
    *decoder =
        (struct switching_decoder){.header = *header, .deadline = deadline, .contents = contents_of(header)};
    if (needs_extracting(&decoder->contents) && !switch_to_extracted(decoder, error)) {
        close_decoder(&decoder->base);
        return NULL;
    }
    /* Short of memory for this, libpng may yet manage with less. */
    if (fast_reader_nbytes(&decoder->contents) > 0)
        decoder->fast = fast_reader_open(&decoder->contents, deadline);
    return &decoder->base;
}

static bool read_image(struct switching_decoder *decoder, const struct picture *picture, int top, int bottom,
                       struct error *error)
{
    if (decoder->fast && fast_reader_read(decoder->fast, picture, top, bottom))
        return true;
    fast_reader_close(decoder->fast);
    decoder->fast = NULL;
    if (!decoder->careful)
        decoder->careful = careful_reader_open(&decoder->header, decoder->deadline);
    return decoder->careful ? careful_reader_read(decoder->careful, picture, top, bottom, error)
                            : fail_memory(error);
}

/* A small frame is decoded into the canvas's corner, where rows are aligned, and then moved to its place. */
static void place_frame(const struct switching_decoder *decoder, const struct picture *canvas)
{
    size_t pixel_nbytes = canvas->format == PIXELS_RGBA16 ? 8 : 4;
    size_t left = decoder->extracted.left * pixel_nbytes, nbytes = decoder->header.width * pixel_nbytes;
    for (int y = canvas->height - 1; y >= 0; y--) {
        uint8_t *row = picture_row(canvas, y);
        int frame_y = y - decoder->extracted.top;
        size_t kept = frame_y >= 0 && frame_y < decoder->header.height ? nbytes : 0;
        if (kept > 0)
            memmove(row + left, picture_row(canvas, frame_y), kept);
        memset(row, 0, left);
        memset(row + left + kept, 0, canvas->stride - left - kept);
    }
}

static bool read_rows(struct decoder *base, const struct picture *picture, int top, int bottom,
                      struct error *error)
{
    struct switching_decoder *decoder = (struct switching_decoder *)base;
    if (!read_image(decoder, picture, top, MIN(bottom, decoder->header.height), error))
        return false;
    if (decoder->header.width < picture->width || decoder->header.height < picture->height)
        place_frame(decoder, picture);
    return true;
}

const struct format_reader reader_for_png = {recognises,   read_header, read_colours,          plan_decoding,
                                             open_decoder, read_rows,   .close = close_decoder};
