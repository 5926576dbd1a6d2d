#include "core/codec/png/extract.h"

#include <zlib.h>

#include "core/codec/png/block.h"
#include "core/codec/png/fast_reader.h"
#include "core/runtime/buffer.h"

enum {
    BLOCK_NBYTES = 32 << 10, /* Of the new file's stored blocks, and of what zlib is fed at once. */
    SEQUENCE_NBYTES = 4,
    MOST_PALETTE_NBYTES = 3 * 256,
    /* The signature, IHDR, PLTE, tRNS, the two ends of the zlib stream and IEND; and zlib's own memory. */
    OVERHEAD_NBYTES = 64 << 10,
};

/* The compressed data of one image, chunk by chunk. */
struct chunk_source {
    const struct image_header *header;
    const struct deadline *deadline;
    bool is_frame;
    size_t offset;        /* Of the next chunk. */
    struct chunk pending; /* What zlib has yet to be given of the latest. */
    z_stream stream;
    uint8_t block[BLOCK_NBYTES]; /* The latest that it has inflated. */
};

static bool fail_damaged(struct error *error, const char *reason)
{
    return fail(error, STATUS_BAD_IMAGE, "The PNG is damaged: %s.", reason);
}

/* What is left of a chunk that the file ends in. It has no CRC to check. */
static bool take_cut_chunk(struct chunk_source *source, struct chunk *chunk)
{
    const uint8_t *start = source->header->bytes + source->offset;
    size_t rest = source->header->nbytes - source->offset;
    if (rest <= CHUNK_HEAD_NBYTES)
        return false;
    *chunk = (struct chunk){start + CHUNK_HEAD_NBYTES, MIN(load_big_endian(start), rest - CHUNK_HEAD_NBYTES)};
    source->offset += rest;
    return true;
}

static bool take_data(struct chunk_source *source, struct error *error)
{
    struct chunk chunk;
    bool whole = chunk_take(source->header->bytes, source->header->nbytes, &source->offset, &chunk);
    if ((!whole && !take_cut_chunk(source, &chunk)) || chunk_is_named(chunk, "fcTL"))
        return fail_truncated_png(error);
    uint32_t skipped = source->is_frame ? SEQUENCE_NBYTES : 0;
    if (!chunk_is_named(chunk, source->is_frame ? "fdAT" : "IDAT") || chunk.nbytes < skipped)
        return true;
    source->pending = (struct chunk){chunk.data + skipped, chunk.nbytes - skipped};
    return !whole || chunk_is_intact(chunk) || fail_damaged(error, "a chunk of its pixels has a wrong CRC");
}

static bool feed(struct chunk_source *source, struct error *error)
{
    while (source->pending.nbytes == 0)
        if (!take_data(source, error))
            return false;
    source->stream.next_in = (uint8_t *)source->pending.data;
    source->stream.avail_in = MIN(source->pending.nbytes, BLOCK_NBYTES);
    source->pending.data += source->stream.avail_in;
    source->pending.nbytes -= source->stream.avail_in;
    return true;
}

/* zlib is asked before it is fed, since it may hold the last pixels when the file has nothing more. */
static bool inflate_block(struct chunk_source *source, uint8_t *to, size_t nbytes, struct error *error)
{
    source->stream.next_out = to;
    source->stream.avail_out = nbytes;
    while (deadline_check(source->deadline, error)) {
        int result = inflate(&source->stream, Z_SYNC_FLUSH);
        if (result == Z_MEM_ERROR)
            return fail_memory(error);
        if (result == Z_DATA_ERROR || result == Z_NEED_DICT)
            return fail_damaged(error, "its pixels do not inflate");
        if (source->stream.avail_out == 0)
            return true;
        if (result == Z_STREAM_END)
            return fail_truncated_png(error);
        if (source->stream.avail_in == 0 && !feed(source, error))
            return false;
    }
    return false;
}

/* With its CRC, right or wrong, so that libpng judges it as it would in the file. */
static uint8_t *copy_chunk(uint8_t *to, struct chunk chunk)
{
    if (!chunk.data || chunk.nbytes > MOST_PALETTE_NBYTES)
        return to;
    return mempcpy(to, chunk.data - CHUNK_HEAD_NBYTES, chunk.nbytes + CHUNK_FRAME_NBYTES);
}

static uint8_t *put_opening(uint8_t *to, const struct contents *image)
{
    to =
        put_signature_and_ihdr(to, image->width, image->height, image->depth, image->type, image->interlaced);
    to = copy_chunk(copy_chunk(to, image->palette), image->transparency);
    return put_chunk(to, "IDAT", ZLIB_HEAD, ZLIB_HEAD_NBYTES);
}

static bool write_file(struct chunk_source *source, const struct contents *image,
                       struct extracted_png *extracted, struct error *error)
{
    uint8_t *to = put_opening(extracted->bytes, image), *block = source->block;
    uint32_t adler = 1;
    for (size_t left = filtered_nbytes(image), nbytes; left > 0; left -= nbytes) {
        nbytes = MIN(left, BLOCK_NBYTES);
        if (!inflate_block(source, block, nbytes, error))
            return false;
        adler = libdeflate_adler32(adler, block, nbytes);
        block_store(block, nbytes, nbytes == left, to + CHUNK_HEAD_NBYTES);
        to = seal_chunk(to, "IDAT", block_stored_nbytes(nbytes));
    }
    extracted->nbytes = (size_t)(put_closing(to, adler) - extracted->bytes);
    return true;
}

struct frame_box {
    uint64_t width, height, left, top;
};

static struct frame_box box_of(const struct contents *contents, struct chunk control)
{
    if (!control.data)
        return (struct frame_box){contents->width, contents->height, 0, 0};
    const uint8_t *fields = control.data + SEQUENCE_NBYTES;
    return (struct frame_box){load_big_endian(fields), load_big_endian(fields + 4),
                              load_big_endian(fields + 8), load_big_endian(fields + 12)};
}

bool frame_fills_png(const struct contents *contents, struct chunk control)
{
    struct frame_box box = box_of(contents, control);
    return box.width == (uint64_t)contents->width && box.height == (uint64_t)contents->height;
}

static bool is_too_large(const struct contents *contents)
{
    return MAX(contents->width, contents->height) > MOST_PNG_SIDE;
}

size_t extract_nbytes(const struct contents *contents)
{
    size_t nbytes = is_too_large(contents) ? 0 : filtered_nbytes(contents);
    return OVERHEAD_NBYTES +
           DIVIDE_UP(nbytes, BLOCK_NBYTES) * (CHUNK_FRAME_NBYTES + block_stored_nbytes(BLOCK_NBYTES));
}

bool extract_png(const struct image_header *header, const struct contents *contents, struct chunk control,
                 const struct deadline *deadline, struct extracted_png *extracted, struct error *error)
{
    *extracted = (struct extracted_png){0};
    struct frame_box box = box_of(contents, control);
    if (is_too_large(contents) || box.width == 0 || box.height == 0 ||
        box.left + box.width > (uint64_t)contents->width || box.top + box.height > (uint64_t)contents->height)
        return fail_damaged(error, "a frame does not lie within the image");
    struct contents image = *contents;
    image.width = (int)box.width;
    image.height = (int)box.height;
    *extracted =
        (struct extracted_png){buffer_acquire(extract_nbytes(&image)), 0, (int)box.left, (int)box.top};

    const uint8_t *first =
        (control.data ? control.data + control.nbytes + CHUNK_FRAME_NBYTES : contents->first_data.data) -
        CHUNK_HEAD_NBYTES;
    struct chunk_source source = {header, deadline, control.data != NULL,
                                  .offset = (size_t)(first - header->bytes)};
    /* Some writers understate their window, so the largest is used. */
    if (!extracted->bytes || inflateInit2(&source.stream, MAX_WBITS) != Z_OK)
        return fail_memory(error);
    bool ok = write_file(&source, &image, extracted, error);
    inflateEnd(&source.stream);
    return ok;
}
