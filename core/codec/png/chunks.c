#include "core/codec/png/chunks.h"

#include <ctype.h>
#include <zlib.h>

#include "core/runtime/buffer.h"

/* `depths` has the bits of the allowed depths, which are all powers of two. */
static const struct {
    int channels, depths;
} types[] = {
    [TYPE_GREY] = {1, 1 | 2 | 4 | 8 | 16}, [TYPE_RGB] = {3, 8 | 16},  [TYPE_PALETTE] = {1, 1 | 2 | 4 | 8},
    [TYPE_GREY_ALPHA] = {2, 8 | 16},       [TYPE_RGBA] = {4, 8 | 16},
};

static struct chunk chunk_at(const uint8_t *start)
{
    return (struct chunk){start + CHUNK_HEAD_NBYTES, load_big_endian(start)};
}

struct chunk chunk_after(struct chunk chunk)
{
    return chunk_at(chunk.data + chunk.nbytes + 4);
}

bool chunk_is_intact(struct chunk chunk)
{
    return chunk_crc(chunk.data, chunk.nbytes) == load_big_endian(chunk.data + chunk.nbytes);
}

bool chunk_is_named(struct chunk chunk, const char *name)
{
    return memcmp(chunk.data - 4, name, 4) == 0;
}

/* Newer versions of libpng refuse a name whose third letter is in lower case. */
static bool may_be_skipped(struct chunk chunk)
{
    const uint8_t *name = chunk.data - 4;
    return islower(name[0]) && isalpha(name[1]) && isupper(name[2]) && isalpha(name[3]);
}

bool fail_truncated_png(struct error *error)
{
    return fail(error, STATUS_BAD_IMAGE, "The PNG is truncated: it ends before its pixels do.");
}

static bool read_first_chunk(struct chunk chunk, struct contents *contents, struct error *error)
{
    if (chunk_is_named(chunk, "CgBI"))
        return fail(error, STATUS_UNSUPPORTED_FORMAT,
                    "This is Apple's CgBI variant of PNG, as Xcode puts in apps; send the original PNG.");
    if (!chunk_is_named(chunk, "IHDR") || chunk.nbytes != IHDR_NBYTES || !chunk_is_intact(chunk))
        return fail(error, STATUS_BAD_IMAGE,
                    "The PNG is damaged: it does not begin with an intact IHDR chunk.");

    uint32_t width = load_big_endian(chunk.data), height = load_big_endian(chunk.data + 4);
    if (width == 0 || height == 0 || width > INT32_MAX || height > INT32_MAX)
        return fail(error, STATUS_BAD_IMAGE, "The PNG is damaged: it claims to be %u by %u pixels.", width,
                    height);
    int depth = chunk.data[8], type = chunk.data[9];
    if (type >= COUNT_OF(types) || __builtin_popcount(depth) != 1 || !(types[type].depths & depth))
        return fail(error, STATUS_BAD_IMAGE, "The PNG is damaged: there is no colour type %d of depth %d.",
                    type, depth);
    if (chunk.data[10] != 0 || chunk.data[11] != 0 || chunk.data[12] > 1)
        return fail(error, STATUS_BAD_IMAGE,
                    "The PNG is damaged: it names an unknown compression, filter or interlace method.");

    *contents = (struct contents){.width = (int)width,
                                  .height = (int)height,
                                  .depth = depth,
                                  .channels = types[type].channels,
                                  .type = type,
                                  .interlaced = chunk.data[12]};
    return true;
}

static void note_palette(struct contents *contents, struct chunk chunk)
{
    uint32_t most = contents->type == TYPE_PALETTE ? 1U << contents->depth : 256;
    contents->doubted |= contents->palette.data || contents->transparency.data || chunk.nbytes == 0 ||
                         chunk.nbytes % 3 != 0 || chunk.nbytes / 3 > most || !chunk_is_intact(chunk);
    contents->palette = chunk;
}

static bool transparency_fits(const struct contents *contents, struct chunk chunk)
{
    if (contents->type == TYPE_PALETTE)
        return chunk.nbytes > 0 && chunk.nbytes <= contents->palette.nbytes / 3;
    if (chunk.nbytes != 2U * contents->channels)
        return false;
    for (uint32_t i = 0; i < chunk.nbytes; i += 2)
        if ((chunk.data[i] << 8 | chunk.data[i + 1]) >> contents->depth != 0)
            return false;
    return true;
}

static void note_transparency(struct contents *contents, struct chunk chunk)
{
    if (contents->type == TYPE_GREY_ALPHA || contents->type == TYPE_RGBA)
        return;
    contents->doubted |=
        contents->transparency.data || !transparency_fits(contents, chunk) || !chunk_is_intact(chunk);
    contents->transparency = chunk;
}

static void keep_first_intact(struct chunk *kept, struct chunk chunk)
{
    if (!kept->data && chunk_is_intact(chunk))
        *kept = chunk;
}

static void note_leading_chunk(struct contents *contents, struct chunk chunk)
{
    if (chunk_is_named(chunk, "PLTE"))
        note_palette(contents, chunk);
    else if (chunk_is_named(chunk, "tRNS"))
        note_transparency(contents, chunk);
    else if (chunk_is_named(chunk, "iCCP"))
        keep_first_intact(&contents->profile, chunk);
    else if (chunk_is_named(chunk, "cICP") && chunk.nbytes == 4)
        keep_first_intact(&contents->cicp, chunk);
    else if (!may_be_skipped(chunk))
        contents->doubted = true;
}

static void note_data(struct contents *contents, struct chunk chunk)
{
    if (!contents->first_data.data)
        contents->first_data = chunk;
    for (uint32_t i = 0; i < chunk.nbytes && contents->stream_nbytes + i < ZLIB_HEAD_NBYTES; i++)
        contents->stream_head = contents->stream_head << 8 | chunk.data[i];
    for (uint32_t i = chunk.nbytes - MIN(chunk.nbytes, ZLIB_TAIL_NBYTES); i < chunk.nbytes; i++)
        contents->stream_tail = contents->stream_tail << 8 | chunk.data[i];
    contents->stream_nbytes += chunk.nbytes;
}

bool chunk_take(const uint8_t *bytes, size_t nbytes, size_t *offset, struct chunk *chunk)
{
    if (nbytes - *offset < CHUNK_FRAME_NBYTES)
        return false;
    *chunk = chunk_at(bytes + *offset);
    if (chunk->nbytes > MIN(nbytes - *offset - CHUNK_FRAME_NBYTES, INT32_MAX))
        return false;
    *offset += CHUNK_FRAME_NBYTES + chunk->nbytes;
    return true;
}

/* How far a walk through the chunks has come. */
struct progress {
    bool past_data, animated, has_frame;
};

/* An APNG whose first fcTL follows its IDAT chunks shows those only to programs that cannot animate. */
static void note_frame(struct contents *contents, struct chunk chunk, struct progress *progress)
{
    if (progress->animated && progress->past_data && !progress->has_frame && chunk.nbytes == FCTL_NBYTES)
        keep_first_intact(&contents->first_frame, chunk);
    progress->has_frame = true;
}

static void note_chunk(struct contents *contents, struct chunk chunk, struct progress *progress)
{
    if (chunk_is_named(chunk, "IDAT") && !progress->past_data) {
        note_data(contents, chunk);
        return;
    }
    progress->past_data = contents->first_data.data != NULL;
    if (chunk_is_named(chunk, "eXIf"))
        keep_first_intact(&contents->exif, chunk);
    else if (chunk_is_named(chunk, "acTL"))
        progress->animated |= !progress->past_data;
    else if (chunk_is_named(chunk, "fcTL"))
        note_frame(contents, chunk, progress);
    else if (!progress->past_data)
        note_leading_chunk(contents, chunk);
}

/* Like browsers, this asks nothing of what follows the pixels, not even IEND. */
bool contents_read(const uint8_t *bytes, size_t nbytes, struct contents *contents, struct error *error)
{
    size_t offset = SIGNATURE_NBYTES;
    struct chunk chunk;
    if (!chunk_take(bytes, nbytes, &offset, &chunk))
        return fail_truncated_png(error);
    if (!read_first_chunk(chunk, contents, error))
        return false;

    struct progress progress = {0};
    bool whole;
    while ((whole = chunk_take(bytes, nbytes, &offset, &chunk)) && !chunk_is_named(chunk, "IEND"))
        note_chunk(contents, chunk, &progress);

    bool has_head = nbytes - offset >= CHUNK_HEAD_NBYTES;
    contents->cut =
        !whole && !progress.past_data && (!has_head || chunk_is_named(chunk_at(bytes + offset), "IDAT"));
    if (contents->cut && has_head && !contents->first_data.data)
        contents->first_data = (struct chunk){bytes + offset + CHUNK_HEAD_NBYTES, 0};
    if (!contents->first_data.data && !whole)
        return fail_truncated_png(error);
    if (!contents->first_data.data)
        return fail(error, STATUS_BAD_IMAGE, "The PNG is damaged: it has no IDAT chunk, and so no pixels.");
    contents->doubted |= contents->type == TYPE_PALETTE && !contents->palette.data;
    return true;
}

static bool inflate_exactly(z_stream *stream, uint8_t *to, size_t nbytes)
{
    stream->next_out = to;
    stream->avail_out = (uInt)nbytes;
    return inflate(stream, Z_SYNC_FLUSH) >= Z_OK && stream->avail_out == 0;
}

/* A profile begins with its size, and no more than that is inflated. One that falls short is ignored. */
static bool inflate_profile(z_stream *stream, size_t most_nbytes, struct colour_description *colours,
                            struct error *error)
{
    uint8_t size[4];
    if (!inflate_exactly(stream, size, sizeof size) || load_big_endian(size) <= sizeof size)
        return true;
    if (!colours_allocate_profile(colours, load_big_endian(size), most_nbytes, error))
        return false;
    if (colours->icc && !inflate_exactly(stream, mempcpy(colours->icc, size, sizeof size),
                                         colours->icc_nbytes - sizeof size)) {
        buffer_release(colours->icc);
        colours->icc = NULL;
        colours->icc_nbytes = colours->unread_nbytes = 0;
    }
    return true;
}

bool contents_colours(const struct contents *contents, size_t most_nbytes, struct colour_description *colours,
                      struct error *error)
{
    colours->has_cicp = contents->cicp.data != NULL;
    if (colours->has_cicp)
        memcpy(colours->cicp, contents->cicp.data, sizeof colours->cicp);
    if (!contents->profile.data)
        return true;

    /* A name, its terminator, and the compression method 0. */
    struct chunk profile = contents->profile;
    size_t skipped = strnlen((const char *)profile.data, profile.nbytes) + 2;
    if (skipped >= profile.nbytes || profile.nbytes > MAX_ICC_NBYTES || profile.data[skipped - 1] != 0)
        return true;
    /* No compressor doubles its input, and a stream padded with empty blocks would only take time. */
    z_stream stream = {.next_in = (uint8_t *)profile.data + skipped,
                       .avail_in = (uInt)MIN(profile.nbytes - skipped, 2 * most_nbytes)};
    if (inflateInit(&stream) != Z_OK)
        return fail_memory(error);
    bool ok = inflate_profile(&stream, most_nbytes, colours, error);
    inflateEnd(&stream);
    return ok;
}
