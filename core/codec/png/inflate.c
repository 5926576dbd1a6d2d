#include "core/codec/png/inflate.h"

bool block_begin(struct inflated_block *block, struct inflation *inflation)
{
    const uint8_t *input = inflation->input;
    size_t *position = &inflation->position;
    block->is_last = take_bits(input, position, 1);
    unsigned kind = take_bits(input, position, 2);
    block->is_stored = kind == STORED_BLOCK;
    switch (kind) {
    case STORED_BLOCK:
        *position = ROUND_UP(*position, 8);
        block->stored_nbytes = take_bits(input, position, 16);
        return block->stored_nbytes + take_bits(input, position, 16) == UINT16_MAX;
    case FIXED_BLOCK:
        lookup_set_fixed(&block->lookup);
        return true;
    case DYNAMIC_BLOCK:
        return lookup_read(&block->lookup, input, position);
    default:
        return false;
    }
}

enum inflate_outcome block_inflate(struct inflated_block *block, struct inflation *inflation)
{
    if (!block->is_stored)
        return ISA_CHOSEN(inflate_kernels)->inflate(inflation, &block->lookup);
    size_t offset = inflation->position / 8, wanted = inflation->stop - inflation->to;
    size_t nbytes = MIN(MIN(block->stored_nbytes, wanted), inflation->input_nbytes + 1 - offset);
    inflation->to = mempcpy(inflation->to, inflation->input + offset, nbytes);
    inflation->position += 8 * nbytes;
    block->stored_nbytes -= nbytes;
    return block->stored_nbytes > 0 ? INFLATE_PAUSED : INFLATE_BLOCK_ENDED;
}
