/* PNG in: the fast reader for as long as the file is flawless, and libpng from there on. */
#include <stdlib.h>

#include "core/codec/png/careful_reader.h"
#include "core/codec/png/fast_reader.h"

struct switching_decoder {
    struct decoder base;
    const struct image_header *header;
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
    header->opaque = contents.channels % 2 == 1 && !contents.transparency.data;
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

static bool read_colours(const struct image_header *header, struct colour_description *colours,
                         struct error *error)
{
    struct contents contents = contents_of(header);
    return contents_colours(&contents, colours, error);
}

static struct decode_plan plan_decoding(const struct image_header *header, double wanted_scale)
{
    (void)wanted_scale;
    struct contents contents = contents_of(header);
    size_t fast_nbytes = fast_reader_nbytes(&contents);
    double pixels = (double)header->width * header->height * (header->depth == 16 ? 2 : 1);
    double fast_seconds = pixels * 0.8e-9 + (double)contents.stream_nbytes * 3e-9;
    return (struct decode_plan){.scale = 1,
                                .width = header->width,
                                .height = header->height,
                                .format = header->depth == 16 ? PIXELS_RGBA16 : PIXELS_RGBA8,
                                .streams = !contents.interlaced,
                                .working_nbytes = MAX(fast_nbytes, careful_reader_nbytes(header)),
                                .seconds = fast_nbytes ? fast_seconds : 5 * fast_seconds};
}

static void close_decoder(struct decoder *base)
{
    struct switching_decoder *decoder = (struct switching_decoder *)base;
    fast_reader_close(decoder->fast);
    careful_reader_close(decoder->careful);
    free(decoder);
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
        (struct switching_decoder){.header = header, .deadline = deadline, .contents = contents_of(header)};
    /* Short of memory for this, libpng may yet manage with less. */
    if (fast_reader_nbytes(&decoder->contents) > 0)
        decoder->fast = fast_reader_open(&decoder->contents, deadline);
    return &decoder->base;
}

static bool read_rows(struct decoder *base, const struct picture *picture, int top, int bottom,
                      struct error *error)
{
    struct switching_decoder *decoder = (struct switching_decoder *)base;
    if (decoder->fast && fast_reader_read(decoder->fast, picture, top, bottom))
        return true;
    fast_reader_close(decoder->fast);
    decoder->fast = NULL;
    if (!decoder->careful)
        decoder->careful = careful_reader_open(decoder->header, decoder->deadline);
    return decoder->careful ? careful_reader_read(decoder->careful, picture, top, bottom, error)
                            : fail_memory(error);
}

const struct format_reader reader_for_png = {recognises,   read_header, read_colours, plan_decoding,
                                             open_decoder, read_rows,   close_decoder};
