/* Deflate blocks. Each function's output ends on a byte, so that strips made apart can be joined. */
#pragma once

#include "core/codec/png/bits.h"

/* How often each symbol occurs. */
struct symbol_histogram {
    uint32_t symbols[MOST_SYMBOLS], distances[DISTANCE_SYMBOLS];
    uint32_t extra_bits;
};

/* Literals well past `enough_literals`, at most 65536, are only sampled, and then none has a count of 0. */
void count_symbols(const struct tokens *tokens, size_t enough_literals, struct symbol_histogram *histogram);

/* About what the tokens would take, without the block's header. */
float estimate_bits(const struct symbol_histogram *histogram);

void block_codes_for(const struct symbol_histogram *histogram, struct block_codes *codes);

/* The room that block_write needs for scanlines of this size. */
size_t block_room(size_t nbytes);

/* These return the end of what they wrote. `last` ends the whole stream. */
uint8_t *block_write(const struct tokens *tokens, const struct symbol_histogram *histogram, bool last,
                     uint8_t *to);
uint8_t *block_store(const uint8_t *bytes, size_t nbytes, bool last, uint8_t *to);

/* What block_store writes. */
size_t block_stored_nbytes(size_t nbytes);
