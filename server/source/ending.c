#include "server/source/ending.h"

#include <string.h>

#include "core/codec/endian.h"
#include "core/runtime/numbers.h"

/* Of up to 4 bytes. */
static uint32_t big_endian(const uint8_t *bytes, int nbytes)
{
    uint32_t value = 0;
    for (int i = 0; i < nbytes; i++)
        value = value << 8 | bytes[i];
    return value;
}

/* A PNG ends with the chunk IEND. */
static bool chunks_are_cut_off(const uint8_t *bytes, size_t nbytes)
{
    enum { SIGNATURE_NBYTES = 8, LENGTH_AND_NAME_NBYTES = 8, CRC_NBYTES = 4 };
    for (size_t at = SIGNATURE_NBYTES; at + LENGTH_AND_NAME_NBYTES <= nbytes;
         at += LENGTH_AND_NAME_NBYTES + (size_t)big_endian(bytes + at, 4) + CRC_NBYTES)
        if (memcmp(bytes + at + 4, "IEND", 4) == 0)
            return false;
    return true;
}

/* A JPEG ends with a marker. Its headers are skipped, since a thumbnail in them has that marker too. */
static bool segments_are_cut_off(const uint8_t *bytes, size_t nbytes)
{
    enum { MARKER = 0xff, START_OF_SCAN = 0xda };
    size_t at = 2;
    while (at + 4 <= nbytes && bytes[at] == MARKER && bytes[at + 1] != START_OF_SCAN)
        at += bytes[at + 1] == MARKER ? 1 : 2 + big_endian(bytes + at + 2, 2);
    return at >= nbytes || !memmem(bytes + at, nbytes - at, "\xff\xd9", 2);
}

static size_t gif_palette_nbytes(uint8_t flags)
{
    return flags & 0x80 ? (size_t)6 << (flags & 7) : 0;
}

/* A GIF ends with a byte that starts neither an image nor an extension. */
static bool blocks_are_cut_off(const uint8_t *bytes, size_t nbytes)
{
    enum { HEADER_NBYTES = 13, HEADER_FLAGS = 10, IMAGE_NBYTES = 11, IMAGE_FLAGS = 9, EXTENSION_NBYTES = 2 };
    if (nbytes < HEADER_NBYTES)
        return true;
    size_t at = HEADER_NBYTES + gif_palette_nbytes(bytes[HEADER_FLAGS]);
    while (at < nbytes && (bytes[at] == ',' || bytes[at] == '!')) {
        bool is_image = bytes[at] == ',';
        if (is_image && at + IMAGE_NBYTES > nbytes)
            return true;
        at += is_image ? IMAGE_NBYTES + gif_palette_nbytes(bytes[at + IMAGE_FLAGS]) : EXTENSION_NBYTES;
        while (at < nbytes && bytes[at])
            at += 1 + bytes[at];
        at++;
    }
    return at >= nbytes;
}

static bool riff_is_cut_off(const uint8_t *bytes, size_t nbytes)
{
    return little_endian(bytes + 4, 4) > nbytes - 8;
}

static bool is_image_box(const uint8_t *name)
{
    return memcmp(name, "meta", 4) == 0 || memcmp(name, "moov", 4) == 0 || memcmp(name, "mdat", 4) == 0;
}

/* AVIF and HEIC are rows of boxes. A size of 0 means the rest of the file, and 1 that 64 bits follow. */
static bool boxes_are_cut_off(const uint8_t *bytes, size_t nbytes)
{
    for (size_t at = 0, size; nbytes - at >= 8; at += size) {
        size = big_endian(bytes + at, 4);
        if (size == 1 && nbytes - at >= 16)
            size = (uint64_t)big_endian(bytes + at + 8, 4) << 32 | big_endian(bytes + at + 12, 4);
        if (size < 8)
            return size == 1;
        /* Some phones append data of their own, which only looks like a box. */
        if (size > nbytes - at)
            return is_image_box(bytes + at + 4);
    }
    return false;
}

static const struct outline {
    size_t offset;
    const char *signature;
    bool (*is_cut_off)(const uint8_t *bytes, size_t nbytes);
} outlines[] = {
    {0, "\x89PNG", chunks_are_cut_off}, {0, "\xff\xd8\xff", segments_are_cut_off},
    {0, "GIF8", blocks_are_cut_off},    {8, "WEBP", riff_is_cut_off},
    {4, "ftyp", boxes_are_cut_off},
};

bool file_is_cut_off(const uint8_t *bytes, size_t nbytes)
{
    for (const struct outline *outline = outlines; outline < outlines + COUNT_OF(outlines); outline++) {
        size_t length = strlen(outline->signature);
        if (nbytes >= outline->offset + length &&
            memcmp(bytes + outline->offset, outline->signature, length) == 0)
            return outline->is_cut_off(bytes, nbytes);
    }
    return false;
}
