/* libdeflate writes only finished streams, so all but the last strip are reopened for the next to follow. */
#include <zlib.h>

#include "core/codec/png/strip.h"

/* Bit offsets in a deflate stream. */
struct last_block {
    size_t start, end;
};

/* Blocks have no lengths, so the stream is inflated to find them. zlib stops after each. */
static bool find_last_block(const struct strip *strip, struct last_block *block)
{
    enum { UNUSED_BITS = 7, IN_LAST_BLOCK = 64, AFTER_BLOCK = 128 };
    z_stream stream = {.next_in = strip->deflated, .avail_in = strip->deflated_nbytes};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return false;
    *block = (struct last_block){0};
    uint8_t unwanted[32 << 10];
    for (int result = Z_OK; result == Z_OK && block->end == 0;) {
        stream.next_out = unwanted;
        stream.avail_out = sizeof unwanted;
        result = inflate(&stream, Z_BLOCK);
        if (stream.data_type & AFTER_BLOCK)
            *(stream.data_type & IN_LAST_BLOCK ? &block->end : &block->start) =
                8 * stream.total_in - (stream.data_type & UNUSED_BITS);
    }
    inflateEnd(&stream);
    return block->end > 0;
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
