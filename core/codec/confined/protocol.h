/*
 * What passes between the daemon and blendd-helper. The helper's first process, the zygote, is sent a job and
 * four descriptors, and passes them to a new child. The child reads the input, and writes an answer and then
 * its result to the output. It then closes the bell, a pipe, which is heard sooner than its end. The zygote
 * sends the child's wait status down the leash, and kills the child if the daemon lets go of that first.
 *
 * A child has read a stranger's file, so nothing that it writes is trusted.
 */
#pragma once

#include "core/codec/decode.h"
#include "core/codec/encode.h"

/* The helper's first argument. It changes with the structs below, since an upgrade may replace a running
 * daemon's helper. */
#define HELPER_PROTOCOL BLENDD_VERSION "/3"

enum { HELPER_CONTROL_FD = 3 };
enum job_descriptor { JOB_LEASH, JOB_INPUT, JOB_OUTPUT, JOB_BELL, JOB_DESCRIPTOR_COUNT };

enum helper_task { TASK_DESCRIBE, TASK_DECODE, TASK_ENCODE };

enum { MAX_HELPER_THREADS = 4 };

struct helper_job {
    enum helper_task task;
    enum image_format format;
    int threads; /* From 1 to MAX_HELPER_THREADS. */
    size_t input_nbytes, result_nbytes;
    size_t heap_nbytes; /* What the child may allocate. */

    /* To decode: the result is rows of RGBA with nothing between them; floats too are interleaved. */
    struct decode_plan plan;
    int width, height; /* Of the image, as the daemon knows it. */

    /* To encode: the input is such rows, and the result a file. */
    struct encoding encoding;
    int method, method_effort; /* In the library's own terms. */
};

/* As in struct image_header, but in types of which every bit pattern is a value. */
struct file_facts {
    int32_t width, height, depth, orientation, model;
    uint8_t opaque, premultiplied;
    struct confined_facts more;
};

enum outcome {
    OUTCOME_NONE,
    OUTCOME_DONE,
    OUTCOME_TRUNCATED,
    OUTCOME_DAMAGED,      /* `detail` may say how. */
    OUTCOME_UNSUPPORTED,  /* `detail` follows "The file is". */
    OUTCOME_NEEDS_SAVING, /* `detail` follows "The PSD", and says how. */
    OUTCOME_NO_MEMORY,
    OUTCOME_UNCONFINED,
};

struct helper_answer {
    uint32_t outcome;
    char detail[160];
    struct file_facts facts;
    uint64_t
        file_nbytes; /* Of a result that is a file, or runs, or a small picture sent with its description. */
};

/* Where the result starts in the output. */
enum { RESULT_OFFSET = 4096 };

/* Whether a decoder's result is packed as in runs.h. */
static inline bool comes_in_runs(enum image_format format)
{
    return format == FORMAT_SVG;
}

static inline enum pixel_format pixel_format_for(int depth)
{
    return depth <= 8 ? PIXELS_RGBA8 : depth <= 16 ? PIXELS_RGBA16 : PIXELS_FLOAT;
}

static inline size_t sample_nbytes_of(enum pixel_format format)
{
    return format == PIXELS_RGBA8 ? 1 : format == PIXELS_RGBA16 ? 2 : 4;
}
