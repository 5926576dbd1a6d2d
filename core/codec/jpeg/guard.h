/* Turns libjpeg's errors, and a deadline that has passed, into a longjmp with a filled `struct error`. */
#pragma once

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

/* Only after jpeglib.h, whose settings decide how the messages are numbered. */
#include <jerror.h>

#include "core/runtime/deadline.h"

/* Before each run of calls into libjpeg, set `error` and call setjmp on `escape`. */
struct guard {
    struct jpeg_error_mgr manager;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    struct error *error;
    const struct deadline *deadline;
    bool reached_end_of_file;
};

/* The value for a compressor's or decompressor's `err`. */
struct jpeg_error_mgr *guard_errors(struct guard *guard);

/* The value for its `progress`, once it has been created. */
struct jpeg_progress_mgr *guard_progress(struct guard *guard, const struct deadline *deadline);

/* Memory that is freed with the decompressor. It fails through the guard. */
static inline void *guarded_allocate(j_decompress_ptr decompressor, size_t nbytes)
{
    return decompressor->mem->alloc_large((j_common_ptr)decompressor, JPOOL_IMAGE, nbytes);
}

bool fail_truncated_jpeg(struct error *error);
bool fail_jpeg_precision(struct error *error, int bits);
