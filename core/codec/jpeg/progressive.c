#include "core/codec/jpeg/progressive.h"

#include <string.h>

#include "core/codec/jpeg/sink.h"
#include "core/codec/jpeg/source.h"
#include "core/runtime/buffer.h"

struct transcoding {
    struct jpeg_source source;
    jvirt_barray_ptr *coefficients;
};

static bool read_coefficients(struct transcoding *transcoding, const struct deadline *deadline)
{
    struct jpeg_source *source = &transcoding->source;
    if (setjmp(source->guard.escape))
        return false;
    source->decompressor.progress = guard_progress(&source->guard, deadline);
    transcoding->coefficients = jpeg_read_coefficients(&source->decompressor);
    return true;
}

static void write_scans(j_compress_ptr compressor)
{
    struct transcoding *transcoding = compressor->client_data;
    jpeg_copy_critical_parameters(&transcoding->source.decompressor, compressor);
    jpeg_simple_progression(compressor);
    jpeg_write_coefficients(compressor, transcoding->coefficients);
    jpeg_finish_compress(compressor);
}

bool make_progressive(struct encoded *file, const struct deadline *deadline, struct error *error)
{
    struct jpeg_sink sink = {.bytes = buffer_acquire(file->nbytes), .capacity = file->nbytes};
    if (!sink.bytes) {
        encoded_free(file);
        return fail_memory(error);
    }
    struct image_header baseline = {.bytes = file->pieces->iov_base, .nbytes = file->nbytes};
    struct transcoding transcoding;
    bool ok = source_open_jpeg(&transcoding.source, &baseline, error) &&
              read_coefficients(&transcoding, deadline) &&
              sink_run(&sink, write_scans, &transcoding, deadline, error);
    source_close_jpeg(&transcoding.source);
    if (ok && sink.nbytes < file->nbytes) {
        memcpy(file->pieces->iov_base, sink.bytes, sink.nbytes);
        file->nbytes = file->pieces->iov_len = sink.nbytes;
    }
    buffer_release(sink.bytes);
    if (!ok)
        encoded_free(file);
    return ok;
}
