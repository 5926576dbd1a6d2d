/* Effort "small": libdeflate, on whichever way of filtering does best in a trial. */
#include <zlib.h>

#include "core/codec/png/block.h"
#include "core/codec/png/strip.h"

enum { TRIAL_LEVEL = 2, LEVEL = 7 };

/* Each row with the filter that leaves it smoothest, as libpng does. */
static const enum row_filter EACH_ROW_ITS_OWN = ROW_PAETH + 1;

static void filter_rows(const struct picture *picture, int top, enum row_filter choice,
                        const struct scanlines *lines)
{
    const struct filter_kernels *kernels = ISA_CHOSEN(row_filter_kernels);
    if (choice != EACH_ROW_ITS_OWN) {
        kernels->filter(picture, top, choice, lines);
        return;
    }
    struct scanlines row = *lines;
    row.nbytes = row.row_nbytes;
    for (; row.bytes < lines->bytes + lines->nbytes; row.bytes += row.nbytes, top++) {
        enum row_filter best = ROW_NONE;
        uint64_t least = UINT64_MAX;
        for (enum row_filter filter = ROW_NONE; filter <= ROW_PAETH; filter++) {
            kernels->filter(picture, top, filter, &row);
            uint64_t roughness = kernels->roughness(row.bytes + 1, row.nbytes - 1);
            best = roughness < least ? filter : best;
            least = MIN(least, roughness);
        }
        kernels->filter(picture, top, best, &row);
    }
}

static bool deflate_lines(struct strip *strip, enum row_filter choice, int level)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    if (!compressor)
        return false;
    filter_rows(strip->picture, strip->top, choice, &strip->lines);
    strip->deflated_nbytes = libdeflate_deflate_compress(compressor, strip->lines.bytes, strip->lines.nbytes,
                                                         strip->deflated, block_room(strip->lines.nbytes));
    libdeflate_free_compressor(compressor);
    return true;
}

/* libdeflate only writes whole streams. zlib finds where the last block starts and ends, so that another can
 * follow. */
static bool reopen_stream(struct strip *strip)
{
    enum { UNUSED_BITS = 7, IN_LAST_BLOCK = 64, BETWEEN_BLOCKS = 128 };
    z_stream stream = {.next_in = strip->deflated,
                       .avail_in = strip->deflated_nbytes,
                       .next_out = strip->lines.bytes,
                       .avail_out = strip->lines.nbytes + 1};
    size_t block_start = 0, position = 0;
    int result = inflateInit2(&stream, -MAX_WBITS);
    for (bool ended = false; result == Z_OK && !ended;) {
        result = inflate(&stream, Z_BLOCK);
        block_start = position;
        position = stream.total_in * 8 - (stream.data_type & UNUSED_BITS);
        ended = (stream.data_type & IN_LAST_BLOCK) && (stream.data_type & BETWEEN_BLOCKS);
    }
    inflateEnd(&stream);
    if (result != Z_OK)
        return false;

    strip->deflated[block_start / 8] &= ~(1U << block_start % 8);
    uint8_t *end = strip->deflated + position / 8;
    struct bit_writer writer = {end, *end & ((1U << position % 8) - 1), position % 8};
    strip->deflated_nbytes = block_align(&writer) - strip->deflated;
    return true;
}

static bool compress_strip(struct strip *strip)
{
    const enum row_filter choices[] = {EACH_ROW_ITS_OWN, ROW_NONE};
    enum row_filter best = choices[0];
    size_t least_nbytes = SIZE_MAX;
    for (int i = 0; i < COUNT_OF(choices); i++) {
        if (!deflate_lines(strip, choices[i], TRIAL_LEVEL))
            return false;
        best = strip->deflated_nbytes < least_nbytes ? choices[i] : best;
        least_nbytes = MIN(least_nbytes, strip->deflated_nbytes);
    }
    return deflate_lines(strip, best, LEVEL) && (strip->last || reopen_stream(strip));
}

static size_t scratch_nbytes(const struct scanlines *lines)
{
    (void)lines;
    return 0;
}

const struct strip_coder small_strip_coder = {1 << 20, 20e-9, 1 << 20, scratch_nbytes, compress_strip};
