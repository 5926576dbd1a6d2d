/* APNG out. Every frame has alpha, so that it can leave unchanged pixels clear. */
#include "core/codec/frames/patch.h"
#include "core/codec/png/chunks.h"

enum { TICKS_PER_SECOND = 1000 };

static struct patch_cost cost(const struct encoding *canvas, int width, int height)
{
    struct patch_cost result = still_patch_cost(canvas, width, height);
    /* What does not compress is stored, with a few bytes for each block and strip. */
    size_t nbytes = (4 * (size_t)width + 1) * height;
    result.file_nbytes = nbytes + nbytes / 1024 + 16 * (size_t)height + 256;
    return result;
}

static uint8_t *put_number(uint8_t *to, uint32_t value)
{
    store_big_endian(to, value);
    return to + 4;
}

static uint8_t *put_opening(uint8_t *to, const struct film *film)
{
    to = put_signature_and_ihdr(to, film->encoding.width, film->encoding.height, 8, TYPE_RGBA, false);
    put_number(put_number(to + CHUNK_HEAD_NBYTES, film->frame_count), film->loop);
    return seal_chunk(to, "acTL", 8);
}

/* A delay is a fraction of two 16-bit numbers. */
static uint32_t delay_of(int ticks)
{
    uint32_t numerator = ticks, denominator = TICKS_PER_SECOND;
    for (; numerator > UINT16_MAX; denominator /= 10)
        numerator = (numerator + 5) / 10;
    return numerator << 16 | denominator;
}

/* The fcTL and fdAT chunks are numbered together, and the first frame has no fdAT. */
static uint8_t *put_control(uint8_t *chunk, const struct patch *patch)
{
    uint32_t fields[] = {MAX(2 * patch->index - 1, 0),
                         rect_width(patch->area),
                         rect_height(patch->area),
                         patch->area.left,
                         patch->area.top,
                         delay_of(patch->ticks)};
    uint8_t *to = chunk + CHUNK_HEAD_NBYTES;
    for (int i = 0; i < COUNT_OF(fields); i++)
        to = put_number(to, fields[i]);
    memcpy(to, (uint8_t[]){0, patch->blends}, 2);
    return seal_chunk(chunk, "fcTL", FCTL_NBYTES);
}

/* Each of the still's pieces holds whole chunks. */
static uint8_t *put_stream(uint8_t *to, const struct encoded *still)
{
    for (int i = 0; i < still->piece_count; i++) {
        size_t offset = i == 0 ? SIGNATURE_NBYTES : 0;
        for (struct chunk chunk;
             chunk_take(still->pieces[i].iov_base, still->pieces[i].iov_len, &offset, &chunk);)
            if (chunk_is_named(chunk, "IDAT"))
                to = mempcpy(to, chunk.data, chunk.nbytes);
    }
    return to;
}

static uint8_t *put_frame(uint8_t *to, const struct encoding *canvas, const struct patch *patch,
                          const struct deadline *deadline, struct error *error)
{
    struct encoded still;
    if (!encode_patch_as_still(canvas, patch, false, deadline, &still, error))
        return NULL;
    uint8_t *chunk = put_control(to, patch), *data = chunk + CHUNK_HEAD_NBYTES;
    to = put_stream(patch->index > 0 ? put_number(data, 2 * patch->index) : data, &still);
    encoded_free(&still);
    return seal_chunk(chunk, patch->index > 0 ? "fdAT" : "IDAT", (size_t)(to - data));
}

const struct frame_writer frame_writer_for_png = {
    .ticks_per_second = TICKS_PER_SECOND,
    .most_ticks = UINT16_MAX * TICKS_PER_SECOND,
    .shortest_seconds = 0.011,
    .grid = 1,
    .cost = cost,
    .put_opening = put_opening,
    .put_frame = put_frame,
    .closing = "\0\0\0\0IEND\xae\x42\x60\x82",
    .closing_nbytes = CHUNK_FRAME_NBYTES,
};
