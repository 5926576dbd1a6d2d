#include "core/codec/png/inflater.h"

#include "core/codec/png/adler.h"
#include "core/codec/png/inflate.h"
#include "core/runtime/buffer.h"

enum {
    /* A flood of empty blocks takes time and yields nothing, so the deadline is kept at each feeding. */
    MOST_FED_NBYTES = 16 << 10,
    /* So many bytes lie ahead of each step: the stream's, or zeros after its end. */
    MARGIN_NBYTES = MOST_READ_HEADER_NBYTES + INFLATE_OVERREAD_NBYTES,
};

enum inflate_stage { BETWEEN_BLOCKS, IN_BLOCK, ENDED };

struct inflater {
    const struct contents *contents;
    const struct deadline *deadline;

    struct chunk chunk;  /* The latest to be taken. */
    size_t taken_nbytes; /* Of the stream, that chunk included. */
    size_t fed_nbytes;   /* Of those, what has been copied to `input`. */
    size_t held_nbytes;  /* In `input`. */

    enum inflate_stage stage;
    struct inflation inflation;
    uint32_t adler;

    uint8_t *given;     /* The end of what the caller has had. */
    size_t room_nbytes; /* For the output, short of its overrun. */

    struct inflated_block block;
    uint8_t input[MOST_FED_NBYTES + MARGIN_NBYTES];
    _Alignas(64) uint8_t output[];
};

static size_t output_room(struct inflater_shape shape)
{
    return MIN(shape.total_nbytes, FARTHEST_MATCH + shape.step_nbytes);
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
    return has_plain_head(contents)
               ? sizeof(struct inflater) + output_room(shape) + INFLATE_OVERRUN_NBYTES + INFLATED_SLACK_NBYTES
               : 0;
}

struct inflater *inflater_open(const struct contents *contents, struct inflater_shape shape,
                               const struct deadline *deadline)
{
    struct inflater *inflater = buffer_acquire(inflater_nbytes(contents, shape));
    if (!inflater)
        return NULL;
    memset(inflater, 0, offsetof(struct inflater, block));
    inflater->contents = contents;
    inflater->deadline = deadline;
    inflater->inflation = (struct inflation){.input = inflater->input,
                                             .position = 8L * ZLIB_HEAD_NBYTES,
                                             .history = inflater->output,
                                             .to = inflater->output};
    inflater->adler = 1;
    inflater->given = inflater->output;
    inflater->room_nbytes = output_room(shape);
    block_prepare(&inflater->block);
    return inflater;
}

/* While the stream has bytes left to take. */
static bool take_chunk(struct inflater *inflater)
{
    inflater->chunk = inflater->chunk.data ? chunk_after(inflater->chunk) : inflater->contents->first_data;
    inflater->taken_nbytes += inflater->chunk.nbytes;
    return chunk_is_intact(inflater->chunk);
}

static bool is_all_fed(const struct inflater *inflater)
{
    return inflater->fed_nbytes == inflater->contents->stream_nbytes;
}

/* Chunks may end anywhere, so their data is joined, a piece at a time. */
static bool feed(struct inflater *inflater)
{
    size_t used_nbytes = MIN(inflater->inflation.position / 8, inflater->held_nbytes);
    inflater->inflation.position -= 8 * used_nbytes;
    inflater->held_nbytes -= used_nbytes;
    memmove(inflater->input, inflater->input + used_nbytes, inflater->held_nbytes);
    while (inflater->held_nbytes < MOST_FED_NBYTES && !is_all_fed(inflater)) {
        if (inflater->fed_nbytes == inflater->taken_nbytes && !take_chunk(inflater))
            return false;
        size_t unfed_nbytes = inflater->taken_nbytes - inflater->fed_nbytes,
               nbytes = MIN(unfed_nbytes, MOST_FED_NBYTES - inflater->held_nbytes);
        memcpy(inflater->input + inflater->held_nbytes,
               inflater->chunk.data + inflater->chunk.nbytes - unfed_nbytes, nbytes);
        inflater->held_nbytes += nbytes;
        inflater->fed_nbytes += nbytes;
    }
    memset(inflater->input + inflater->held_nbytes, 0, MARGIN_NBYTES);
    inflater->inflation.input_nbytes =
        inflater->held_nbytes - (is_all_fed(inflater) ? ZLIB_TAIL_NBYTES : MARGIN_NBYTES);
    return deadline_check(inflater->deadline, &(struct error){0});
}

static bool take_step(struct inflater *inflater)
{
    if (inflater->stage == BETWEEN_BLOCKS) {
        inflater->stage = IN_BLOCK;
        return block_begin(&inflater->block, &inflater->inflation);
    }
    enum inflate_outcome outcome = block_inflate(&inflater->block, &inflater->inflation);
    if (outcome == INFLATE_BLOCK_ENDED)
        inflater->stage = inflater->block.is_last ? ENDED : BETWEEN_BLOCKS;
    return outcome != INFLATE_FAULTY;
}

/* Whether the next step begins within the input, after feeding if need be. */
static bool has_input(struct inflater *inflater)
{
    const struct inflation *inflation = &inflater->inflation;
    if (inflation->position >= 8 * inflation->input_nbytes && !is_all_fed(inflater) && !feed(inflater))
        return false;
    return inflation->position <= 8 * inflation->input_nbytes;
}

/* Goes on until the output has reached `stop`, or the stream has ended. */
static bool inflate_until(struct inflater *inflater, uint8_t *stop)
{
    inflater->inflation.stop = stop;
    while (has_input(inflater)) {
        if (inflater->inflation.to >= stop || inflater->stage == ENDED)
            return true;
        if (!take_step(inflater))
            return false;
    }
    return false;
}

/* Keeps what matches can reach, and what was inflated ahead. */
static void slide_output(struct inflater *inflater)
{
    const uint8_t *kept = inflater->given - FARTHEST_MATCH;
    size_t nbytes = inflater->inflation.to - kept;
    inflater->inflation.to = (uint8_t *)memmove(inflater->output, kept, nbytes) + nbytes;
    inflater->given = inflater->output + FARTHEST_MATCH;
}

const uint8_t *inflater_next(struct inflater *inflater, size_t nbytes)
{
    if ((size_t)(inflater->given - inflater->output) + nbytes > inflater->room_nbytes)
        slide_output(inflater);
    const uint8_t *next = inflater->given;
    inflater->given += nbytes;
    if (!inflate_until(inflater, inflater->given) || inflater->inflation.to < inflater->given)
        return NULL;
    inflater->adler = adler_extend(inflater->adler, next, nbytes);
    return next;
}

bool inflater_finish(struct inflater *inflater)
{
    const struct inflation *inflation = &inflater->inflation;
    return inflate_until(inflater, inflater->given + 1) && inflation->to == inflater->given &&
           is_all_fed(inflater) && DIVIDE_UP(inflation->position, 8) == inflation->input_nbytes &&
           inflater->adler == inflater->contents->stream_tail;
}

void inflater_close(struct inflater *inflater)
{
    buffer_release(inflater);
}
