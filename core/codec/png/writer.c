/* PNG out. Each strip becomes an IDAT chunk of its own, and together they are one zlib stream. */
#include <stdlib.h>

#include <zlib.h>

#include "core/codec/codec.h"
#include "core/codec/png/adler.h"
#include "core/codec/png/block.h"
#include "core/codec/png/palette_writer.h"
#include "core/codec/png/strip.h"
#include "core/runtime/buffer.h"

enum {
    OPENING_NBYTES = SIGNATURE_NBYTES + CHUNK_FRAME_NBYTES + IHDR_NBYTES,
    CLOSING_NBYTES = 2 * CHUNK_FRAME_NBYTES + ZLIB_TAIL_NBYTES,
    FEWEST_STRIP_ROWS = 4,
    ENOUGH_STRIPS = 6,
    /* Decoders work on this many rows at a time. */
    ROW_GROUP = 16,
};

struct strip_record {
    struct iovec chunk;
    uint32_t adler;
    size_t lines_nbytes;
};

struct strip_encoder {
    struct encoder base;
    struct encoding encoding;
    const struct deadline *deadline;
    int strip_rows, strip_count;

    /* The pieces, and then chunks in the order they are made, so that no unused page is touched. */
    uint8_t *buffer;
    atomic_size_t used_nbytes;
    struct iovec opening;
    struct strip_record strips[];
};

static const struct strip_coder *coder_for(const struct encoding *encoding)
{
    return encoding->options.effort == EFFORT_SMALL ? &small_strip_coder : &fast_strip_coder;
}

static struct scanlines lines_for(const struct encoding *encoding, int rows)
{
    int pixel_nbytes = (encoding->opaque ? 3 : 4) * encoding->options.depth / 8;
    size_t row_nbytes = 1 + (size_t)encoding->width * pixel_nbytes;
    return (struct scanlines){NULL, row_nbytes * rows, row_nbytes, pixel_nbytes};
}

static int strip_rows(const struct encoding *encoding)
{
    /* Each strip starts without history, so they are up to twice as long where enough are left to share. */
    size_t row_nbytes = (size_t)encoding->width * 4 * encoding->options.depth / 8,
           usual_nbytes = coder_for(encoding)->strip_nbytes;
    size_t nbytes = MIN(MAX(row_nbytes * encoding->height / ENOUGH_STRIPS, usual_nbytes), 2 * usual_nbytes);
    int rows = (int)(nbytes / row_nbytes);
    return MIN(rows >= ROW_GROUP ? rows / ROW_GROUP * ROW_GROUP : MAX(rows, FEWEST_STRIP_ROWS),
               encoding->height);
}

static size_t strip_room(const struct encoding *encoding)
{
    struct scanlines lines = lines_for(encoding, strip_rows(encoding));
    return scanlines_room(lines.nbytes) + ROUND_UP(block_room(lines.nbytes), 64) +
           coder_for(encoding)->scratch_nbytes(&lines);
}

static size_t pieces_nbytes(int strip_count)
{
    return (strip_count + 2) * sizeof(struct iovec);
}

static size_t file_room(const struct encoding *encoding)
{
    int rows = strip_rows(encoding), strip_count = DIVIDE_UP(encoding->height, rows);
    size_t most_chunk_nbytes = CHUNK_FRAME_NBYTES + block_stored_nbytes(lines_for(encoding, rows).nbytes);
    return pieces_nbytes(strip_count) + OPENING_NBYTES + ZLIB_HEAD_NBYTES + strip_count * most_chunk_nbytes +
           CLOSING_NBYTES;
}

static bool plan_encoding(const struct encoding *encoding, struct encode_plan *plan, struct error *error)
{
    (void)error;
    struct encoding with_alpha = *encoding;
    with_alpha.opaque = false;
    const struct strip_coder *coder = coder_for(encoding);
    *plan = (struct encode_plan){.strip_rows = strip_rows(encoding),
                                 .strip_nbytes = buffer_footprint(strip_room(&with_alpha)),
                                 .working_nbytes = buffer_footprint(file_room(&with_alpha)),
                                 .seconds = (double)lines_for(&with_alpha, encoding->height).nbytes *
                                            coder->seconds_per_byte};
    return true;
}

static struct iovec take_room(struct strip_encoder *encoder, size_t nbytes)
{
    return (struct iovec){encoder->buffer + atomic_fetch_add(&encoder->used_nbytes, nbytes), nbytes};
}

static struct encoder *open_encoder(const struct encoding *encoding, const struct deadline *deadline,
                                    struct error *error)
{
    int rows = strip_rows(encoding), strip_count = DIVIDE_UP(encoding->height, rows);
    struct strip_encoder *encoder = malloc(sizeof *encoder + strip_count * sizeof *encoder->strips);
    uint8_t *buffer = encoder ? buffer_acquire(file_room(encoding)) : NULL;
    if (!buffer) {
        free(encoder);
        fail_memory(error);
        return NULL;
    }
    *encoder = (struct strip_encoder){.encoding = *encoding,
                                      .deadline = deadline,
                                      .strip_rows = rows,
                                      .strip_count = strip_count,
                                      .buffer = buffer,
                                      .used_nbytes = pieces_nbytes(strip_count)};
    encoder->opening = take_room(encoder, OPENING_NBYTES);
    put_signature_and_ihdr(encoder->opening.iov_base, encoding->width, encoding->height,
                           encoding->options.depth, encoding->opaque ? TYPE_RGB : TYPE_RGBA, false);
    return &encoder->base;
}

static void keep_strip(struct strip_encoder *encoder, struct strip *strip)
{
    const struct scanlines *lines = &strip->lines;
    strip_store_if_shorter(strip);
    size_t head_nbytes = strip->top == 0 ? ZLIB_HEAD_NBYTES : 0,
           nbytes = head_nbytes + strip->deflated_nbytes;
    struct iovec chunk = take_room(encoder, CHUNK_FRAME_NBYTES + nbytes);
    memcpy(mempcpy((uint8_t *)chunk.iov_base + CHUNK_HEAD_NBYTES, ZLIB_HEAD, head_nbytes), strip->deflated,
           strip->deflated_nbytes);
    seal_chunk(chunk.iov_base, "IDAT", nbytes);
    encoder->strips[strip->top / encoder->strip_rows] =
        (struct strip_record){chunk, adler_extend(1, lines->bytes, lines->nbytes), lines->nbytes};
}

static bool write_strip(struct encoder *base, const struct picture *picture, int top, int bottom,
                        struct error *error)
{
    struct strip_encoder *encoder = (struct strip_encoder *)base;
    const struct encoding *encoding = &encoder->encoding;
    if (!deadline_check(encoder->deadline, error))
        return false;
    struct strip strip = {picture, top, bottom, .last = bottom == encoding->height,
                          .lines = lines_for(encoding, bottom - top)};
    strip.lines.bytes = buffer_acquire(strip_room(encoding));
    if (!strip.lines.bytes)
        return fail_memory(error);
    strip.deflated = strip.lines.bytes + scanlines_room(strip.lines.nbytes);
    strip.scratch = strip.deflated + ROUND_UP(block_room(strip.lines.nbytes), 64);

    coder_for(encoding)->compress(&strip);
    keep_strip(encoder, &strip);
    buffer_release(strip.lines.bytes);
    return true;
}

static void append_piece(struct encoded *file, struct iovec piece)
{
    struct iovec *end = file->pieces + file->piece_count;
    if (file->piece_count > 0 && (uint8_t *)end[-1].iov_base + end[-1].iov_len == piece.iov_base)
        end[-1].iov_len += piece.iov_len;
    else
        file->pieces[file->piece_count++] = piece;
    file->nbytes += piece.iov_len;
}

static bool finish_file(struct encoder *base, struct encoded *file, struct error *error)
{
    (void)error;
    struct strip_encoder *encoder = (struct strip_encoder *)base;
    *file = (struct encoded){.format = FORMAT_PNG,
                             .pieces = (struct iovec *)encoder->buffer,
                             .buffer = encoder->buffer,
                             .held_nbytes = buffer_footprint(file_room(&encoder->encoding))};
    append_piece(file, encoder->opening);
    uint32_t adler = 1;
    for (const struct strip_record *strip = encoder->strips; strip < encoder->strips + encoder->strip_count;
         strip++) {
        append_piece(file, strip->chunk);
        adler = adler32_combine(adler, strip->adler, (z_off_t)strip->lines_nbytes);
    }

    struct iovec closing = take_room(encoder, CLOSING_NBYTES);
    put_closing(closing.iov_base, adler);
    append_piece(file, closing);
    encoder->buffer = NULL;
    return true;
}

static void close_encoder(struct encoder *base)
{
    buffer_release(((struct strip_encoder *)base)->buffer);
    free(base);
}

static const struct format_writer true_colour_writer = {
    .plan = plan_encoding,
    .open = open_encoder,
    .write = write_strip,
    .finish = finish_file,
    .close = close_encoder,
};

static const struct format_writer *writer_for(const struct encoding *encoding)
{
    return encoding->options.colours > 0 ? &png_palette_writer : &true_colour_writer;
}

const struct format_writer writer_for_png = {.choose = writer_for};
