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

/* FORMAT_COUNT if there is none. */
static enum image_format recognise(const uint8_t *bytes, size_t nbytes)
{
    enum image_format format = 0;
    while (format < FORMAT_COUNT &&
           !(format_has(format, FORMAT_IS_READ) && format_traits(format)->reader->recognises(bytes, nbytes)))
        format++;
    return format;
}

bool image_read_header_until(const uint8_t *bytes, size_t nbytes, const struct deadline *deadline,
                             struct image_header *header, struct error *error)
{
    enum image_format format = recognise(bytes, nbytes);
    if (format == FORMAT_COUNT)
        return fail_unrecognised(bytes, nbytes, error);
    *header = (struct image_header){.bytes = bytes, .nbytes = nbytes, .format = format, .orientation = 1};
    const struct format_reader *reader = format_traits(format)->reader;
    return reader->ask_header ? reader->ask_header(header, deadline, error)
                              : reader->read_header(header, error);
}

bool image_read_header(const uint8_t *bytes, size_t nbytes, struct image_header *header, struct error *error)
{
    return image_read_header_until(bytes, nbytes, &(struct deadline){.at = seconds_now() + 10}, header,
                                   error);
}

bool image_looks_sound(const uint8_t *bytes, size_t nbytes)
{
    enum image_format format = recognise(bytes, nbytes);
    return format < FORMAT_COUNT &&
           (format_has(format, FORMAT_IS_CONFINED) ||
            image_read_header(bytes, nbytes, &(struct image_header){0}, &(struct error){0}));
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

struct decode_plan decode_plan_view(const struct image_header *header, struct view view, int width,
                                    int height)
{
    return format_traits(header->format)->reader->plan_view(header, view, width, height);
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
