/* A libjpeg compressor that writes into a buffer of fixed size. */
#pragma once

#include "core/codec/jpeg/guard.h"

struct jpeg_sink {
    uint8_t *bytes;
    size_t capacity;
    size_t nbytes; /* All that was written. If it passes the capacity, the bytes are of no use. */
};

/* Calls `use` with a new compressor whose client_data is `context`, and destroys it however `use` ends. */
bool sink_run(struct jpeg_sink *sink, void (*use)(j_compress_ptr compressor), void *context,
              const struct deadline *deadline, struct error *error);
