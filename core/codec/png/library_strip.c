/* libdeflate writes only finished streams, so all but the last strip are reopened for the next to follow. */
#include "core/codec/png/inflate.h"
#include "core/codec/png/strip.h"

/* Bit offsets in a deflate stream. */
struct last_block {
    size_t start, end;
};

/* Blocks have no lengths, so the stream is inflated to find them. That rewrites the lines as they were. */
static bool find_last_block(const struct strip *strip, struct last_block *block)
{
    const struct scanlines *lines = &strip->lines;
    struct inflation inflation = {strip->deflated, .input_nbytes = strip->deflated_nbytes,
                                  .history = lines->bytes, .to = lines->bytes,
                                  .stop = lines->bytes + lines->nbytes + 1};
    struct inflated_block current;
    block_prepare(&current);
    do {
        block->start = inflation.position;
        if (!block_begin(&current, &inflation) || block_inflate(&current, &inflation) != INFLATE_BLOCK_ENDED)
            return false;
    } while (!current.is_last);
    block->end = inflation.position;
    return true;
}

/* The last block loses its mark, and an empty stored block takes the stream to the end of a byte. */
static bool reopen(struct strip *strip)
{
    struct last_block block;
    if (!find_last_block(strip, &block))
        return false;
    uint8_t *bytes = strip->deflated;
    bytes[block.start / 8] &= ~(1 << block.start % 8);
    bytes[block.end / 8] &= (1 << block.end % 8) - 1;
    bytes[block.end / 8 + 1] = 0;
    strip->deflated_nbytes =
        (uint8_t *)mempcpy(bytes + DIVIDE_UP(block.end + 3, 8), "\0\0\xff\xff", 4) - bytes;
    return true;
}

bool strip_deflate_by_library(struct strip *strip, int level)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    if (!compressor)
        return false;
    strip->deflated_nbytes = libdeflate_deflate_compress(compressor, strip->lines.bytes, strip->lines.nbytes,
                                                         strip->deflated, block_room(strip->lines.nbytes));
    libdeflate_free_compressor(compressor);
    return strip->deflated_nbytes > 0 && (strip->last || reopen(strip));
}
