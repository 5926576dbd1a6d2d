/* JPEG through libjpeg's public interface alone: strips are gathered, and compressed by one thread at the
 * end. */
#include <stdlib.h>
#include <string.h>

#include "core/codec/gather.h"
#include "core/codec/jpeg/progressive.h"
#include "core/codec/jpeg/sink.h"
#include "core/codec/jpeg/write.h"
#include "core/runtime/buffer.h"

/* Noise at quality 100 takes under a byte and a half for each sample. */
static size_t file_room(const struct encoding *encoding)
{
    return (4 << 10) + 2 * jpeg_samples_in(encoding, encoding->height);
}

static bool plan(const struct encoding *encoding, struct encode_plan *result, struct error *error)
{
    (void)error;
    size_t samples = jpeg_samples_in(encoding, encoding->height);
    *result = gathering_plan(encoding);
    /* Fitting the codes keeps every coefficient. The file is then copied, or made progressive. */
    result->working_nbytes +=
        (size_t)encoding->width * 64 + samples * sizeof(JCOEF) + 2 * buffer_footprint(file_room(encoding));
    result->seconds += (double)samples * (encoding->options.effort == EFFORT_SMALL ? 13e-9 : 4e-9);
    return true;
}

static void compress(j_compress_ptr compressor)
{
    const struct gathering_encoder *encoder = compressor->client_data;
    jpeg_configure(compressor, &encoder->encoding, encoder->encoding.height);
    compressor->optimize_coding = TRUE;
    jpeg_start_compress(compressor, TRUE);
    jpeg_put_rows(compressor, &encoder->picture, 0, encoder->encoding.height);
    jpeg_finish_compress(compressor);
}

static bool finish(struct encoder *base, struct encoded *file, struct error *error)
{
    struct gathering_encoder *encoder = (struct gathering_encoder *)base;
    size_t room = file_room(&encoder->encoding);
    struct jpeg_sink sink = {.bytes = buffer_acquire(room), .capacity = room};
    if (!sink.bytes)
        return fail_memory(error);
    bool ok = sink_run(&sink, compress, encoder, encoder->deadline, error) &&
              ((sink.nbytes <= room && encoded_copy(file, FORMAT_JPEG, sink.bytes, sink.nbytes)) ||
               fail_memory(error));
    buffer_release(sink.bytes);
    return ok && (encoder->encoding.options.effort == EFFORT_FAST ||
                  make_progressive(file, encoder->deadline, error));
}

const struct format_writer jpeg_plain_writer = {
    .plan = plan,
    .open = gathering_open,
    .write = gathering_write,
    .finish = finish,
    .close = gathering_close,
};
