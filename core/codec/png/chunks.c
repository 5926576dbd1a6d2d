#include "core/codec/png/chunks.h"

#include <ctype.h>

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

static bool is_named(struct chunk chunk, const char *name)
{
    return memcmp(chunk.data - 4, name, 4) == 0;
}

/* Newer versions of libpng refuse a name whose third letter is in lower case. */
static bool may_be_skipped(struct chunk chunk)
{
    const uint8_t *name = chunk.data - 4;
    return islower(name[0]) && isalpha(name[1]) && isupper(name[2]) && isalpha(name[3]);
}

static bool fail_truncated(struct error *error)
{
    return fail(error, STATUS_BAD_IMAGE, "The PNG is truncated: it ends before its pixels do.");
}

static bool read_first_chunk(struct chunk chunk, struct contents *contents, struct error *error)
{
    if (is_named(chunk, "CgBI"))
        return fail(error, STATUS_UNSUPPORTED_FORMAT,
                    "This is Apple's CgBI variant of PNG, as Xcode puts in apps; send the original PNG.");
    if (!is_named(chunk, "IHDR") || chunk.nbytes != IHDR_NBYTES || !chunk_is_intact(chunk))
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
    if (is_named(chunk, "PLTE"))
        note_palette(contents, chunk);
    else if (is_named(chunk, "tRNS"))
        note_transparency(contents, chunk);
    else if (is_named(chunk, "iCCP"))
        keep_first_intact(&contents->profile, chunk);
    else if (is_named(chunk, "cICP") && chunk.nbytes == 4)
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

/* Takes the chunk at *offset, if all of it is there. */
static bool take_chunk(const uint8_t *bytes, size_t nbytes, size_t *offset, struct chunk *chunk)
{
    if (nbytes - *offset < CHUNK_FRAME_NBYTES)
        return false;
    *chunk = chunk_at(bytes + *offset);
    if (chunk->nbytes > MIN(nbytes - *offset - CHUNK_FRAME_NBYTES, INT32_MAX))
        return false;
    *offset += CHUNK_FRAME_NBYTES + chunk->nbytes;
    return true;
}

/* Like browsers, this asks nothing of what follows the pixels, not even IEND. */
bool contents_read(const uint8_t *bytes, size_t nbytes, struct contents *contents, struct error *error)
{
    size_t offset = SIGNATURE_NBYTES;
    struct chunk chunk;
    if (!take_chunk(bytes, nbytes, &offset, &chunk))
        return fail_truncated(error);
    if (!read_first_chunk(chunk, contents, error))
        return false;

    bool past_data = false, whole;
    while ((whole = take_chunk(bytes, nbytes, &offset, &chunk)) && !is_named(chunk, "IEND")) {
        if (is_named(chunk, "IDAT") && !past_data) {
            note_data(contents, chunk);
            continue;
        }
        past_data = contents->first_data.data != NULL;
        if (is_named(chunk, "eXIf"))
            keep_first_intact(&contents->exif, chunk);
        else if (!past_data)
            note_leading_chunk(contents, chunk);
    }

    bool cut_in_data = !whole && !past_data && nbytes - offset >= CHUNK_HEAD_NBYTES &&
                       is_named(chunk_at(bytes + offset), "IDAT");
    if (cut_in_data || (!whole && !contents->first_data.data))
        return fail_truncated(error);
    if (!contents->first_data.data)
        return fail(error, STATUS_BAD_IMAGE, "The PNG is damaged: it has no IDAT chunk, and so no pixels.");
    contents->doubted |= contents->type == TYPE_PALETTE && !contents->palette.data;
    return true;
}

/* The size is not stored outside the stream, and nearly every profile is small: so try growing sizes. */
static bool inflate_profile(struct libdeflate_decompressor *decompressor, const uint8_t *stream,
                            size_t nbytes, struct colour_description *colours)
{
    enum libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
    for (size_t room = MAX_ICC_NBYTES >> 8; room <= MAX_ICC_NBYTES && result == LIBDEFLATE_INSUFFICIENT_SPACE;
         room <<= 4) {
        uint8_t *icc = buffer_acquire(room);
        if (!icc)
            return false;
        size_t icc_nbytes;
        result = libdeflate_zlib_decompress(decompressor, stream, nbytes, icc, room, &icc_nbytes);
        if (result == LIBDEFLATE_SUCCESS) {
            colours->icc = icc;
            colours->icc_nbytes = icc_nbytes;
        } else {
            buffer_release(icc);
        }
    }
    return true;
}

bool contents_colours(const struct contents *contents, struct colour_description *colours,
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
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    bool had_memory = decompressor && inflate_profile(decompressor, profile.data + skipped,
                                                      profile.nbytes - skipped, colours);
    libdeflate_free_decompressor(decompressor);
    return had_memory || fail_memory(error);
}
