/* Runs jobs in blendd-helper, which is started when it is first needed. Any thread may call these. */
#pragma once

#include "core/codec/confined/protocol.h"

struct helper_options {
    const char *program;     /* Without "-svg" and so on. NULL: beside this one, or in ../libexec/blendd. */
    const char *font_folder; /* Or NULL. */
    int threads;             /* That one job may use. */
};

/* Optional, and only before the first job. The strings are borrowed for good. */
void helper_configure(struct helper_options options);

/* What a child takes before its library allocates anything: pages that it dirties, and its threads' stacks.
 */
enum { HELPER_BASE_NBYTES = 16 << 20 };

/* Rows of bytes, which the child gets with nothing between them. */
struct helper_input {
    const uint8_t *bytes;
    size_t row_nbytes, stride;
    int rows;
};

static inline struct helper_input helper_input_of(const struct image_header *header)
{
    return (struct helper_input){.bytes = header->bytes, .row_nbytes = header->nbytes, .rows = 1};
}

struct helper_result {
    bool may_have_starved; /* After a failure: more memory might help. */
    struct helper_answer answer;
    int fd; /* The output. A rogue child may write it for a moment more, so it is copied and never mapped. */
};

/*
 * Waits for the job's end, and kills it at the deadline. Fills in the job's `threads` and `input_nbytes`. On
 * success the caller closes result->fd.
 */
bool helper_run(struct helper_job job, struct helper_input input, const struct deadline *deadline,
                struct helper_result *result, struct error *error);

/* Copies from the result, which has the job's `result_nbytes`. */
bool helper_fetch(const struct helper_result *result, size_t offset, void *to, size_t nbytes,
                  struct error *error);

/* For an answer that no decoder would give. Returns false. */
bool fail_impossible(enum image_format format, struct error *error);
