/* Deflate blocks. Each function's output ends on a byte, so that strips made apart can be joined. */
#pragma once

#include "core/codec/png/bits.h"

/* How often each symbol occurs. Many literals are only sampled, and then none has a count of 0. */
struct census {
    uint32_t symbols[MOST_SYMBOLS], distances[DISTANCE_SYMBOLS];
    uint32_t extra_bits;
};

void census_take(const struct tokens *tokens, struct census *census);

/* About what the tokens would take, without the block's header. */
float census_bits(const struct census *census);

/* The room that block_write needs for scanlines of this size. */
size_t block_room(size_t nbytes);

/* These return the end of what they wrote. `last` ends the whole stream. */
uint8_t *block_write(const struct tokens *tokens, const struct census *census, bool last, uint8_t *to);
uint8_t *block_store(const uint8_t *bytes, size_t nbytes, bool last, uint8_t *to);

/* What block_store writes. */
size_t block_stored_nbytes(size_t nbytes);

/* Brings a block that is not the stream's last to the end of a byte, with an empty one. */
uint8_t *block_align(struct bit_writer *writer);
