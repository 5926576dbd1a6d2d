#include "core/codec/jpeg/sink.h"

struct compression {
    struct jpeg_compress_struct compressor;
    struct jpeg_destination_mgr destination;
    struct guard guard;
    struct jpeg_sink *sink;
};

static boolean on_full(j_compress_ptr compressor)
{
    struct jpeg_sink *sink = ((struct compression *)compressor)->sink;
    sink->nbytes += sink->capacity;
    compressor->dest->next_output_byte = sink->bytes;
    compressor->dest->free_in_buffer = sink->capacity;
    return TRUE;
}

static void do_nothing(j_compress_ptr compressor)
{
    (void)compressor;
}

static bool run_guarded(struct compression *compression, void (*use)(j_compress_ptr),
                        const struct deadline *deadline)
{
    j_compress_ptr compressor = &compression->compressor;
    compressor->err = guard_errors(&compression->guard);
    if (setjmp(compression->guard.escape))
        return false;
    jpeg_create_compress(compressor);
    compressor->progress = guard_progress(&compression->guard, deadline);
    compressor->dest = &compression->destination;
    use(compressor);
    return true;
}

bool sink_run(struct jpeg_sink *sink, void (*use)(j_compress_ptr compressor), void *context,
              const struct deadline *deadline, struct error *error)
{
    struct compression compression = {
        .compressor.client_data = context,
        .destination = {sink->bytes, sink->capacity, do_nothing, on_full, do_nothing},
        .guard.error = error,
        .sink = sink,
    };
    sink->nbytes = 0;
    bool ok = run_guarded(&compression, use, deadline);
    sink->nbytes += sink->capacity - compression.destination.free_in_buffer;
    jpeg_destroy_compress(&compression.compressor);
    return ok;
}
