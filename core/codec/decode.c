#include "core/codec/codec.h"
#include "core/codec/foreign.h"
#include "core/runtime/buffer.h"

static bool fail_unrecognised(const uint8_t *bytes, size_t nbytes, struct error *error)
{
    struct format_list read = format_list(FORMAT_IS_READ, FORMAT_TITLES);
    if (nbytes == 0)
        return fail(error, STATUS_BAD_IMAGE, "The image is empty; send %s.", read.text);
    const char *name = foreign_format_name(bytes, nbytes);
    if (name)
        return fail(error, STATUS_UNSUPPORTED_FORMAT, "The file is %s, which is not supported; send %s.",
                    name, read.text);
    return fail(error, STATUS_UNSUPPORTED_FORMAT, "The file is in no known image format; send %s.",
                read.text);
}

bool image_read_header(const uint8_t *bytes, size_t nbytes, struct image_header *header, struct error *error)
{
    for (enum image_format format = 0; format < FORMAT_COUNT; format++) {
        const struct format_reader *reader = format_traits(format)->reader;
        if (reader && reader->recognises(bytes, nbytes)) {
            *header =
                (struct image_header){.bytes = bytes, .nbytes = nbytes, .format = format, .orientation = 1};
            return reader->read_header(header, error);
        }
    }
    return fail_unrecognised(bytes, nbytes, error);
}

bool colours_allocate_profile(struct colour_description *colours, size_t nbytes, size_t most_nbytes,
                              struct error *error)
{
    if (nbytes == 0 || nbytes > MAX_ICC_NBYTES)
        return true;
    colours->icc_nbytes = MIN(nbytes, most_nbytes);
    colours->unread_nbytes = nbytes - colours->icc_nbytes;
    colours->icc = buffer_acquire(colours->icc_nbytes);
    return colours->icc || fail_memory(error);
}

bool shrinking_is_hidden(int divisor, double wanted_scale)
{
    /* Averaging softens and aliases the finest detail left, which this much more shrinking removes. */
    return wanted_scale * divisor * 1.5 <= 1;
}

struct decode_plan decode_plan(const struct image_header *header, double wanted_scale)
{
    return format_traits(header->format)->reader->plan(header, wanted_scale);
}

struct decoder *decoder_open(const struct image_header *header, const struct decode_plan *plan,
                             const struct deadline *deadline, struct error *error)
{
    const struct format_reader *reader = format_traits(header->format)->reader;
    struct decoder *decoder = reader->open(header, plan, deadline, error);
    if (decoder)
        decoder->reader = reader;
    return decoder;
}

bool decoder_read(struct decoder *decoder, const struct picture *picture, int top, int bottom,
                  struct error *error)
{
    return decoder->reader->read(decoder, picture, top, bottom, error);
}

void decoder_close(struct decoder *decoder)
{
    if (decoder)
        decoder->reader->close(decoder);
}
