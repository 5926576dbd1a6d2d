/* Holds a child to the memory that its request reserved. */
#pragma once

#include "core/codec/confined/protocol.h"

/* In the zygote, once. */
void memory_prepare(void);

/* In a child, while it can still open a file: notes what it has mapped so far. */
bool memory_measure(void);

/*
 * In a child, which may then map the job's `heap_nbytes` more, beside its input and output. An allocation
 * that fails ends it, with the reason in `answer`: some libraries would crash, and others leave out a part of
 * the picture.
 */
bool memory_limit(const struct helper_job *job, struct helper_answer *answer);

/* Pages come cheaper together than a fault at a time. `start` is that of a page. */
void memory_populate(void *start, size_t nbytes);

/* Zeroes that will all be used, in huge pages where there are any. Takes up to 4 MiB more; never freed. */
void *memory_for_canvas(size_t nbytes);
