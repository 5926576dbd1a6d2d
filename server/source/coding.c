#include "server/source/coding.h"

#include <stdbool.h>
#include <stdlib.h>

#include "core/runtime/names.h"

/* RFC 9659 holds the windows of HTTP's zstd to 8 MB. */
enum { GZIP_OR_ZLIB_WINDOW = MAX_WBITS + 32, ZSTD_WINDOW_BITS = 23 };

enum content_coding coding_named(const char *name)
{
    static const struct name names[] = {{"gzip", CODING_DEFLATE},    {"x-gzip", CODING_DEFLATE},
                                        {"deflate", CODING_DEFLATE}, {"br", CODING_BROTLI},
                                        {"zstd", CODING_ZSTD},       {NULL, 0}};
    const struct name *found = name_find(names, name);
    return found ? (enum content_coding)found->value : CODING_NONE;
}

/* Some servers send "deflate" without zlib's header. No encoder begins a bare stream as either header does.
 */
static z_stream *begin_inflating(uint8_t first_byte)
{
    enum { GZIP_MARK = 0x1f, ZLIB_METHOD_MASK = 0x0f };
    bool has_header = first_byte == GZIP_MARK || (first_byte & ZLIB_METHOD_MASK) == Z_DEFLATED;
    z_stream *stream = calloc(1, sizeof *stream);
    if (stream && inflateInit2(stream, has_header ? GZIP_OR_ZLIB_WINDOW : -MAX_WBITS) == Z_OK)
        return stream;
    free(stream);
    return NULL;
}

static void advance(struct coding_buffers *buffers, size_t read_nbytes, size_t written_nbytes)
{
    *buffers =
        (struct coding_buffers){buffers->input + read_nbytes, buffers->input_nbytes - read_nbytes,
                                buffers->output + written_nbytes, buffers->output_room - written_nbytes};
}

static enum coding_state step_deflate(struct decompressor *decompressor, struct coding_buffers *buffers)
{
    if (!decompressor->deflate && !(decompressor->deflate = begin_inflating(buffers->input[0])))
        return CODING_NO_MEMORY;
    z_stream *stream = decompressor->deflate;
    stream->next_in = (Bytef *)buffers->input;
    stream->avail_in = (uInt)buffers->input_nbytes;
    stream->next_out = buffers->output;
    stream->avail_out = (uInt)buffers->output_room;
    int result = inflate(stream, Z_NO_FLUSH);
    advance(buffers, buffers->input_nbytes - stream->avail_in, buffers->output_room - stream->avail_out);
    if (result == Z_OK || result == Z_BUF_ERROR)
        return CODING_GOES_ON;
    return result == Z_STREAM_END ? CODING_ENDED : result == Z_MEM_ERROR ? CODING_NO_MEMORY : CODING_DAMAGED;
}

static enum coding_state step_brotli(struct decompressor *decompressor, struct coding_buffers *buffers)
{
    if (!decompressor->brotli && !(decompressor->brotli = BrotliDecoderCreateInstance(NULL, NULL, NULL)))
        return CODING_NO_MEMORY;
    BrotliDecoderResult result =
        BrotliDecoderDecompressStream(decompressor->brotli, &buffers->input_nbytes, &buffers->input,
                                      &buffers->output_room, &buffers->output, NULL);
    return result == BROTLI_DECODER_RESULT_SUCCESS ? CODING_ENDED
           : result == BROTLI_DECODER_RESULT_ERROR ? CODING_DAMAGED
                                                   : CODING_GOES_ON;
}

static enum coding_state step_zstd(struct decompressor *decompressor, struct coding_buffers *buffers)
{
    if (!decompressor->zstd) {
        if (!(decompressor->zstd = ZSTD_createDStream()))
            return CODING_NO_MEMORY;
        ZSTD_DCtx_setParameter(decompressor->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_BITS);
    }
    ZSTD_inBuffer input = {buffers->input, buffers->input_nbytes, 0};
    ZSTD_outBuffer output = {buffers->output, buffers->output_room, 0};
    size_t wanted_nbytes = ZSTD_decompressStream(decompressor->zstd, &output, &input);
    advance(buffers, input.pos, output.pos);
    return ZSTD_isError(wanted_nbytes) ? CODING_DAMAGED : wanted_nbytes ? CODING_GOES_ON : CODING_ENDED;
}

enum coding_state decompressor_step(struct decompressor *decompressor, struct coding_buffers *buffers)
{
    if (decompressor->coding == CODING_DEFLATE)
        return step_deflate(decompressor, buffers);
    return (decompressor->coding == CODING_BROTLI ? step_brotli : step_zstd)(decompressor, buffers);
}

void decompressor_clear(struct decompressor *decompressor)
{
    if (decompressor->deflate)
        inflateEnd(decompressor->deflate);
    free(decompressor->deflate);
    BrotliDecoderDestroyInstance(decompressor->brotli);
    ZSTD_freeDStream(decompressor->zstd);
    *decompressor = (struct decompressor){0};
}
