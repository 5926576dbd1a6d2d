/*
 * The process's store of large buffers, kept mapped between requests because first touching a page costs
 * more than filling it. Every function may be called from any thread.
 */
#pragma once

#include <stddef.h>

/*
 * Returns 64-byte aligned memory, or NULL. It may hold an earlier request's bytes: write whatever
 * will be shown.
 */
void *buffer_acquire(size_t nbytes);

/* Accepts NULL. */
void buffer_release(void *buffer);

/* What buffer_acquire(nbytes) really takes, for budgets. */
size_t buffer_footprint(size_t nbytes);

/* Idle buffers are unmapped rather than let all buffers together pass this. Acquiring is never refused. */
void buffers_set_limit(size_t nbytes);

/* Gives back to the system the buffers that have been idle this long. */
void buffers_trim(double idle_seconds);

struct buffer_usage {
    size_t in_use_nbytes, idle_nbytes;
};
struct buffer_usage buffers_usage(void);
