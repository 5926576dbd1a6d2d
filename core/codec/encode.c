#include <string.h>

#include "core/codec/codec.h"
#include "core/runtime/buffer.h"

static const struct format_writer *writer_for(const struct encoding *encoding)
{
    const struct format_writer *writer = format_traits(encoding->options.format)->writer;
    return writer->choose ? writer->choose(encoding) : writer;
}

bool encode_plan(const struct encoding *encoding, struct encode_plan *plan, struct error *error)
{
    const struct format_traits *traits = format_traits(encoding->options.format);
    if (MAX(encoding->width, encoding->height) > traits->longest_side)
        return fail(error, STATUS_BAD_SCENE, "%s cannot hold %d x %d; its sides are at most %d pixels.",
                    traits->title, encoding->width, encoding->height, traits->longest_side);
    return writer_for(encoding)->plan(encoding, plan, error);
}

static bool plan_if_suited(struct encoding *encoding, enum image_format format, struct encode_plan *plan,
                           struct error *error)
{
    const struct file_options *options = &encoding->options;
    unsigned needed = (encoding->opaque ? 0 : FORMAT_HAS_SOFT_ALPHA) |
                      (options->depth == 16 ? FORMAT_HAS_16_BITS : 0) |
                      (options->lossless ? FORMAT_HAS_LOSSLESS : 0);
    encoding->options.format = format;
    return format_has(format, needed) && encode_plan(encoding, plan, error);
}

bool encode_plan_automatic(struct encoding *encoding, struct encode_plan *plan, struct error *error)
{
    const struct format_order *preferred = &encoding->options.preferred;
    struct error too_large;
    for (int i = 0; i < preferred->count; i++)
        if (plan_if_suited(encoding, preferred->formats[i], plan, &too_large))
            return true;
    return plan_if_suited(encoding, FORMAT_JPEG, plan, &too_large) ||
           plan_if_suited(encoding, FORMAT_PNG, plan, error);
}

uint8_t *encoded_allocate(struct encoded *file, enum image_format format, size_t nbytes)
{
    struct iovec *piece = buffer_acquire(sizeof *piece + nbytes);
    if (!piece)
        return NULL;
    *piece = (struct iovec){piece + 1, nbytes};
    *file = (struct encoded){format, piece, 1, nbytes, piece, encoded_footprint(nbytes)};
    return piece->iov_base;
}

bool encoded_end_at(struct encoded *file, const uint8_t *end)
{
    if (end)
        file->nbytes = file->pieces->iov_len = (size_t)(end - (const uint8_t *)file->pieces->iov_base);
    else
        encoded_free(file);
    return end;
}

size_t encoded_footprint(size_t nbytes)
{
    return buffer_footprint(sizeof(struct iovec) + nbytes);
}

bool encoded_copy(struct encoded *file, enum image_format format, const void *bytes, size_t nbytes)
{
    uint8_t *to = encoded_allocate(file, format, nbytes);
    if (to)
        memcpy(to, bytes, nbytes);
    return to;
}

void encoded_free(struct encoded *file)
{
    buffer_release(file->buffer);
    *file = (struct encoded){0};
}

struct encoder *encoder_open(const struct encoding *encoding, const struct deadline *deadline,
                             struct error *error)
{
    const struct format_writer *writer = writer_for(encoding);
    struct encoder *encoder = writer->open(encoding, deadline, error);
    if (encoder)
        encoder->writer = writer;
    return encoder;
}

bool encoder_write(struct encoder *encoder, const struct picture *picture, int top, int bottom,
                   struct error *error)
{
    return encoder->writer->write(encoder, picture, top, bottom, error);
}

bool encoder_finish(struct encoder *encoder, struct encoded *file, struct error *error)
{
    return encoder->writer->finish(encoder, file, error);
}

void encoder_close(struct encoder *encoder)
{
    if (encoder)
        encoder->writer->close(encoder);
}
