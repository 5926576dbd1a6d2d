#include "core/codec/png/inflater.h"

#include <isa-l/igzip_lib.h>

#include "core/runtime/buffer.h"

/*
 * libdeflate needs room for the whole image, but starts sooner and copies runs several times as fast. ISA-L
 * streams and wins on photographs, but its arm64 assembly has known faults in the versions that Debian has.
 */
#ifdef __x86_64__
enum { CAN_STREAM = true, MOST_WHOLE_NBYTES = 2 << 20 };
#else
enum { CAN_STREAM = false, MOST_WHOLE_NBYTES = 64 << 20 };
#endif
enum { SMALL_NBYTES = 128 << 10, FLAT_RATIO = 6 };

/* A flood of empty blocks takes time and yields nothing, and the deadline is kept only between calls. */
enum { MOST_FED_NBYTES = 256 << 10 };

struct inflater {
    const struct contents *contents;
    const struct deadline *deadline;
    size_t total_nbytes, given_nbytes;
    uint32_t adler; /* Only when inflating all at once; ISA-L checks its own. */

    struct chunk chunk;  /* The latest to be taken. */
    size_t taken_nbytes; /* Of the stream, that chunk included. */
    size_t fed_nbytes;   /* Of those, what ISA-L has been given or need not see. */

    uint8_t *inflated;
    struct inflate_state *stream; /* NULL when inflating all at once. */
    uint8_t *joined;              /* Then, room for the chunks' data if there are several. */
};

static bool inflates_whole(const struct contents *contents, struct inflater_shape shape)
{
    bool gains =
        shape.total_nbytes <= SMALL_NBYTES || shape.total_nbytes / FLAT_RATIO >= contents->stream_nbytes;
    bool padded = contents->stream_nbytes > 2 * shape.total_nbytes + MOST_FED_NBYTES;
    return shape.total_nbytes <= MOST_WHOLE_NBYTES && !padded && (gains || !CAN_STREAM);
}

static bool is_split(const struct contents *contents)
{
    return contents->first_data.nbytes < contents->stream_nbytes;
}

static size_t inflated_room(const struct contents *contents, struct inflater_shape shape)
{
    return ROUND_UP(inflates_whole(contents, shape) ? shape.total_nbytes : shape.step_nbytes, 64) +
           INFLATED_SLACK_NBYTES;
}

static bool has_plain_head(const struct contents *contents)
{
    uint32_t head = contents->stream_head;
    bool deflate_without_dictionary = (head & 0x8f20) == 0x0800;
    return contents->stream_nbytes > ZLIB_HEAD_NBYTES + ZLIB_TAIL_NBYTES && deflate_without_dictionary &&
           head % 31 == 0;
}

size_t inflater_nbytes(const struct contents *contents, struct inflater_shape shape)
{
    bool whole = inflates_whole(contents, shape);
    if (!has_plain_head(contents) || (!whole && !CAN_STREAM) || shape.step_nbytes > INT32_MAX)
        return 0;
    size_t input_room = !whole               ? sizeof(struct inflate_state)
                        : is_split(contents) ? contents->stream_nbytes
                                             : 0;
    return ROUND_UP(sizeof(struct inflater), 64) + inflated_room(contents, shape) + input_room;
}

struct inflater *inflater_open(const struct contents *contents, struct inflater_shape shape,
                               const struct deadline *deadline)
{
    struct inflater *inflater = buffer_acquire(inflater_nbytes(contents, shape));
    if (!inflater)
        return NULL;
    *inflater = (struct inflater){.contents = contents,
                                  .deadline = deadline,
                                  .total_nbytes = shape.total_nbytes,
                                  .adler = 1,
                                  .fed_nbytes = ZLIB_HEAD_NBYTES,
                                  .inflated = (uint8_t *)inflater + ROUND_UP(sizeof *inflater, 64)};
    void *input_room = inflater->inflated + inflated_room(contents, shape);
    if (inflates_whole(contents, shape)) {
        inflater->joined = input_room;
    } else {
        inflater->stream = input_room;
        isal_inflate_init(inflater->stream);
        inflater->stream->crc_flag = ISAL_ZLIB_NO_HDR_VER;
    }
    return inflater;
}

/* While the stream has bytes left to take. */
static bool take_chunk(struct inflater *inflater)
{
    inflater->chunk = inflater->chunk.data ? chunk_after(inflater->chunk) : inflater->contents->first_data;
    inflater->taken_nbytes += inflater->chunk.nbytes;
    return chunk_is_intact(inflater->chunk);
}

static const uint8_t *join_chunks(struct inflater *inflater)
{
    if (!is_split(inflater->contents))
        return take_chunk(inflater) ? inflater->chunk.data : NULL;
    while (inflater->taken_nbytes < inflater->contents->stream_nbytes) {
        uint8_t *end = inflater->joined + inflater->taken_nbytes;
        if (!take_chunk(inflater))
            return NULL;
        memcpy(end, inflater->chunk.data, inflater->chunk.nbytes);
    }
    return inflater->joined;
}

static bool inflate_whole(struct inflater *inflater)
{
    const uint8_t *stream = join_chunks(inflater);
    struct libdeflate_decompressor *decompressor = stream ? libdeflate_alloc_decompressor() : NULL;
    if (!decompressor)
        return false;
    size_t nbytes = inflater->contents->stream_nbytes - ZLIB_HEAD_NBYTES, used_nbytes;
    enum libdeflate_result result =
        libdeflate_deflate_decompress_ex(decompressor, stream + ZLIB_HEAD_NBYTES, nbytes, inflater->inflated,
                                         inflater->total_nbytes, &used_nbytes, NULL);
    libdeflate_free_decompressor(decompressor);
    return result == LIBDEFLATE_SUCCESS && used_nbytes + ZLIB_TAIL_NBYTES == nbytes;
}

static bool feed_stream(struct inflater *inflater)
{
    while (inflater->taken_nbytes <= inflater->fed_nbytes)
        if (!take_chunk(inflater))
            return false;
    size_t unfed_nbytes = inflater->taken_nbytes - inflater->fed_nbytes;
    inflater->stream->next_in = (uint8_t *)inflater->chunk.data + inflater->chunk.nbytes - unfed_nbytes;
    inflater->stream->avail_in = MIN(unfed_nbytes, MOST_FED_NBYTES);
    inflater->fed_nbytes += inflater->stream->avail_in;
    return deadline_check(inflater->deadline, &(struct error){0});
}

/* Goes on until the room is full, the stream has ended, or nothing more comes of it. */
static bool run_stream(struct inflater *inflater, uint8_t *to, size_t nbytes)
{
    struct inflate_state *stream = inflater->stream;
    stream->next_out = to;
    stream->avail_out = nbytes;
    while (stream->avail_out > 0 && stream->block_state != ISAL_BLOCK_FINISH) {
        if (stream->avail_in == 0 && inflater->fed_nbytes < inflater->contents->stream_nbytes &&
            !feed_stream(inflater))
            return false;
        uint32_t in_before = stream->avail_in, out_before = stream->avail_out;
        if (isal_inflate(stream) != ISAL_DECOMP_OK)
            return false;
        if (stream->avail_in == in_before && stream->avail_out == out_before)
            break;
    }
    return true;
}

const uint8_t *inflater_next(struct inflater *inflater, size_t nbytes)
{
    const uint8_t *next = inflater->inflated + (inflater->stream ? 0 : inflater->given_nbytes);
    bool inflated = inflater->stream
                        ? run_stream(inflater, inflater->inflated, nbytes) && inflater->stream->avail_out == 0
                        : inflater->given_nbytes > 0 || inflate_whole(inflater);
    if (!inflated)
        return NULL;
    inflater->given_nbytes += nbytes;
    if (!inflater->stream)
        inflater->adler = libdeflate_adler32(inflater->adler, next, nbytes);
    return next;
}

static bool stream_ends(struct inflater *inflater)
{
    struct inflate_state *stream = inflater->stream;
    if (!run_stream(inflater, inflater->inflated, 1) || stream->avail_out == 0 ||
        stream->block_state != ISAL_BLOCK_FINISH)
        return false;
    while (inflater->taken_nbytes < inflater->contents->stream_nbytes)
        if (!take_chunk(inflater))
            return false;
    return true;
}

bool inflater_finish(struct inflater *inflater)
{
    return inflater->stream ? stream_ends(inflater) : inflater->adler == inflater->contents->stream_tail;
}

void inflater_close(struct inflater *inflater)
{
    buffer_release(inflater);
}
