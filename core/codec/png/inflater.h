/*
 * A PNG's zlib stream, a few rows at a time. It gives no reasons: whatever is not a flawless stream of just
 * the expected length is libpng's to judge.
 */
#pragma once

#include "core/codec/png/chunks.h"

/* This many bytes after those that inflater_next gives may be read. */
enum { INFLATED_SLACK_NBYTES = 64 };

struct inflater_shape {
    size_t total_nbytes; /* What the stream should inflate to. */
    size_t step_nbytes;  /* The most that is asked for at once. */
};

struct inflater;

/* The memory that inflater_open takes; 0 if such a stream is better left to libpng. */
size_t inflater_nbytes(const struct contents *contents, struct inflater_shape shape);

/* Borrows `contents` and `deadline`. NULL for lack of memory. */
struct inflater *inflater_open(const struct contents *contents, struct inflater_shape shape,
                               const struct deadline *deadline);

/* The next bytes, good until the next call. NULL in doubt, or past the deadline. */
const uint8_t *inflater_next(struct inflater *inflater, size_t nbytes);

/* After the last bytes: whether the stream ends there, with every checksum right. */
bool inflater_finish(struct inflater *inflater);

/* Accepts NULL. */
void inflater_close(struct inflater *inflater);
