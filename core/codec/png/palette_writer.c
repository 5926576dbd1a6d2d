/* PNG with a palette. Indices are not filtered, since their differences mean nothing. */
#include "core/codec/png/palette_writer.h"

#include <stdlib.h>
#include <zlib.h>

#include "core/codec/gather.h"
#include "core/codec/palette.h"
#include "core/codec/png/adler.h"
#include "core/codec/png/block.h"
#include "core/codec/png/strip.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"
#include "core/runtime/parallel.h"

enum {
    STRIP_NBYTES = 512 << 10,
    /* The signature, IHDR, PLTE, tRNS, the two ends of the zlib stream, and IEND. */
    OVERHEAD_NBYTES = SIGNATURE_NBYTES + IHDR_NBYTES + 4 * MAX_PALETTE_COLOURS + ZLIB_HEAD_NBYTES +
                      ZLIB_TAIL_NBYTES + 6 * CHUNK_FRAME_NBYTES,
};

static const struct {
    int level; /* libdeflate's. */
    double seconds_per_pixel;
} efforts[] = {[EFFORT_FAST] = {2, COST_PNG_FAST_INDEX}, [EFFORT_SMALL] = {9, COST_PNG_SMALL_INDEX}};

static int strip_rows(int width, int height)
{
    return DIVIDE_UP(height, (int)DIVIDE_UP(((size_t)width + 1) * height, STRIP_NBYTES));
}

static int strip_count(int width, int height)
{
    return DIVIDE_UP(height, strip_rows(width, height));
}

/* With a byte for each pixel. */
static size_t most_strip_nbytes(int width, int height)
{
    return ((size_t)width + 1) * strip_rows(width, height);
}

static size_t strip_room(int width, int height)
{
    size_t nbytes = most_strip_nbytes(width, height);
    return scanlines_room(nbytes) + block_room(nbytes);
}

static size_t chunk_room(int width, int height)
{
    return CHUNK_FRAME_NBYTES + block_stored_nbytes(most_strip_nbytes(width, height));
}

static size_t file_room(int width, int height)
{
    return OVERHEAD_NBYTES + strip_count(width, height) * chunk_room(width, height);
}

static bool plan(const struct encoding *encoding, struct encode_plan *result, struct error *error)
{
    (void)error;
    int width = encoding->width, height = encoding->height;
    size_t strip_nbytes = LIBRARY_DEFLATE_NBYTES + buffer_footprint(strip_room(width, height));
    *result = gathering_plan(encoding);
    result->working_nbytes += quantise_nbytes(width, height) +
                              MIN(strip_count(width, height), MAX_PARALLEL_TURNS) * strip_nbytes +
                              encoded_footprint(file_room(width, height));
    result->seconds += quantise_seconds(width, height) +
                       (double)width * height * efforts[encoding->options.effort].seconds_per_pixel;
    return true;
}

static int depth_for(const struct palette *palette)
{
    int depth = 1;
    while (1 << depth < palette->count)
        depth *= 2;
    return depth;
}

static uint8_t *put_palette(uint8_t *to, const struct palette *palette)
{
    for (int i = 0; i < palette->count; i++)
        memcpy(to + CHUNK_HEAD_NBYTES + 3L * i, &palette->colours[i], 3);
    to = seal_chunk(to, "PLTE", 3UL * palette->count);
    for (int i = 0; i < palette->translucent_count; i++)
        to[CHUNK_HEAD_NBYTES + i] = palette->colours[i] >> 24;
    return palette->translucent_count > 0 ? seal_chunk(to, "tRNS", palette->translucent_count) : to;
}

static void pack_row(uint8_t *to, const uint8_t *indices, int width, int depth)
{
    int per_byte = 8 / depth;
    for (int x = 0; x < width; x += per_byte) {
        unsigned byte = 0;
        for (int i = x; i < x + per_byte; i++)
            byte = byte << depth | (i < width ? indices[i] : 0);
        *to++ = (uint8_t)byte;
    }
}

static void fill_lines(const struct indexed_picture *indexed, struct strip *strip)
{
    int depth = depth_for(&indexed->palette);
    struct scanlines *lines = &strip->lines;
    lines->row_nbytes = 1 + DIVIDE_UP((size_t)indexed->width * depth, 8);
    lines->nbytes = lines->row_nbytes * (strip->bottom - strip->top);
    for (int y = strip->top; y < strip->bottom; y++) {
        const uint8_t *indices = indexed->indices + (size_t)y * indexed->width;
        uint8_t *line = lines->bytes + (y - strip->top) * lines->row_nbytes;
        line[0] = ROW_NONE;
        if (depth == 8)
            memcpy(line + 1, indices, indexed->width);
        else
            pack_row(line + 1, indices, indexed->width, depth);
    }
}

/* Each strip's chunk is made in a place of its own in the file, and the gaps are closed afterwards. */
struct palette_compression {
    const struct gathering_encoder *encoder;
    const struct indexed_picture *indexed;
    uint8_t *chunks;
    struct strip_sum {
        uint32_t adler;
        size_t nbytes;
    } sums[];
};

static bool compress_strip(void *context, int index, struct error *error)
{
    struct palette_compression *compression = context;
    int width = compression->indexed->width, height = compression->indexed->height,
        rows = strip_rows(width, height);
    if (!deadline_check(compression->encoder->deadline, error))
        return false;
    uint8_t *room = buffer_acquire(strip_room(width, height));
    if (!room)
        return fail_memory(error);
    struct strip strip = {.top = index * rows,
                          .bottom = MIN((index + 1) * rows, height),
                          .last = index + 1 == strip_count(width, height),
                          .lines = {room, .pixel_nbytes = 1},
                          .deflated = room + scanlines_room(most_strip_nbytes(width, height))};
    fill_lines(compression->indexed, &strip);
    bool ok = strip_deflate_by_library(&strip, efforts[compression->encoder->encoding.options.effort].level);
    if (ok) {
        strip_store_if_shorter(&strip);
        put_chunk(compression->chunks + index * chunk_room(width, height), "IDAT", strip.deflated,
                  strip.deflated_nbytes);
        compression->sums[index] =
            (struct strip_sum){adler_extend(1, room, strip.lines.nbytes), strip.lines.nbytes};
    }
    buffer_release(room);
    return ok || fail_memory(error);
}

/* Returns the end of the file. */
static uint8_t *join_chunks(const struct palette_compression *compression)
{
    int width = compression->indexed->width, height = compression->indexed->height;
    uint8_t *to = compression->chunks;
    uint32_t adler = 1;
    for (int i = 0; i < strip_count(width, height); i++) {
        const uint8_t *chunk = compression->chunks + i * chunk_room(width, height);
        size_t nbytes = CHUNK_FRAME_NBYTES + load_big_endian(chunk);
        to = (uint8_t *)memmove(to, chunk, nbytes) + nbytes;
        adler = adler32_combine(adler, compression->sums[i].adler, (z_off_t)compression->sums[i].nbytes);
    }
    return put_closing(to, adler);
}

static bool write_file(const struct gathering_encoder *encoder, const struct indexed_picture *indexed,
                       struct encoded *file, struct error *error)
{
    int count = strip_count(indexed->width, indexed->height);
    struct palette_compression *compression = malloc(sizeof *compression + count * sizeof *compression->sums);
    uint8_t *to =
        compression ? encoded_allocate(file, FORMAT_PNG, file_room(indexed->width, indexed->height)) : NULL;
    if (!to) {
        free(compression);
        return fail_memory(error);
    }
    to = put_signature_and_ihdr(to, indexed->width, indexed->height, depth_for(&indexed->palette),
                                TYPE_PALETTE, false);
    to = put_chunk(put_palette(to, &indexed->palette), "IDAT", ZLIB_HEAD, ZLIB_HEAD_NBYTES);
    *compression = (struct palette_compression){encoder, indexed, to};
    to = parallel_for(encoder->encoding.pool, count, compress_strip, compression, error)
             ? join_chunks(compression)
             : NULL;
    free(compression);
    return encoded_end_at(file, to);
}

static bool finish(struct encoder *base, struct encoded *file, struct error *error)
{
    const struct gathering_encoder *encoder = (struct gathering_encoder *)base;
    const struct file_options *options = &encoder->encoding.options;
    struct palette_source source = {&encoder->picture,
                                    rect_at(0, 0, encoder->picture.width, encoder->picture.height),
                                    .premultiplied = options->premultiplied,
                                    .opaque = encoder->encoding.opaque, .pool = encoder->encoding.pool};
    struct indexed_picture indexed;
    if (!quantise(&source, options->colours, options->dither, encoder->deadline, &indexed, error))
        return false;
    bool ok = write_file(encoder, &indexed, file, error);
    buffer_release(indexed.indices);
    return ok;
}

const struct format_writer png_palette_writer = {
    .plan = plan,
    .open = gathering_open,
    .write = gathering_write,
    .finish = finish,
    .close = gathering_close,
};
