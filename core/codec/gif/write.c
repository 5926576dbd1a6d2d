/* A still GIF. */
#include "core/codec/gather.h"
#include "core/codec/gif/frame.h"
#include "core/runtime/buffer.h"

static size_t file_room(const struct encoding *encoding)
{
    return GIF_OPENING_NBYTES + gif_frame_room(encoding->width, encoding->height) + 1;
}

static bool plan(const struct encoding *encoding, struct encode_plan *result, struct error *error)
{
    (void)error;
    *result = gathering_plan(encoding);
    result->working_nbytes +=
        gif_frame_working_nbytes(encoding->width, encoding->height) + encoded_footprint(file_room(encoding));
    result->seconds += gif_frame_seconds(encoding->width, encoding->height);
    return true;
}

static bool finish(struct encoder *base, struct encoded *file, struct error *error)
{
    const struct gathering_encoder *encoder = (struct gathering_encoder *)base;
    const struct encoding *encoding = &encoder->encoding;
    uint8_t *start = encoded_allocate(file, FORMAT_GIF, file_room(encoding));
    if (!start)
        return fail_memory(error);
    struct gif_frame frame = {
        .source = {&encoder->picture, .area = rect_at(0, 0, encoding->width, encoding->height),
                   .pool = encoding->pool},
        .most_colours = encoding->options.colours > 0 ? encoding->options.colours : MAX_PALETTE_COLOURS,
        .dither = encoding->options.dither};
    uint8_t *end = gif_put_frame(gif_put_opening(start, encoding->width, encoding->height), &frame,
                                 encoder->deadline, error);
    if (end)
        *end++ = GIF_TRAILER;
    return encoded_end_at(file, end);
}

const struct format_writer writer_for_gif = {
    .plan = plan,
    .open = gathering_open,
    .write = gathering_write,
    .finish = finish,
    .close = gathering_close,
};
