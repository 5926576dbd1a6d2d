/* What the PNG specification fixes, for reader and writer alike. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <isa-l/crc.h>
#include <libdeflate.h>

#define SIGNATURE "\x89PNG\r\n\x1a\n"
#define ZLIB_HEAD "\x78\x01"

enum {
    SIGNATURE_NBYTES = 8,
    IHDR_NBYTES = 13,
    FCTL_NBYTES = 26,
    CHUNK_HEAD_NBYTES = 8,   /* Length and name. */
    CHUNK_FRAME_NBYTES = 12, /* Those and the CRC. */
    ZLIB_HEAD_NBYTES = 2,
    ZLIB_TAIL_NBYTES = 4,
};

enum colour_type { TYPE_GREY = 0, TYPE_RGB = 2, TYPE_PALETTE = 3, TYPE_GREY_ALPHA = 4, TYPE_RGBA = 6 };

enum row_filter { ROW_NONE, ROW_SUB, ROW_UP, ROW_AVERAGE, ROW_PAETH };

static inline uint32_t load_big_endian(const uint8_t *from)
{
    uint32_t value;
    memcpy(&value, from, sizeof value);
    return be32toh(value);
}

static inline void store_big_endian(uint8_t *to, uint32_t value)
{
    value = htobe32(value);
    memcpy(to, &value, sizeof value);
}

/*
 * `data` follows the chunk's name, which the CRC covers. ISA-L is four times as fast, but its arm64
 * assembly has known faults in the versions that Debian has.
 */
static inline uint32_t chunk_crc(const uint8_t *data, size_t nbytes)
{
#ifdef __x86_64__
    return crc32_gzip_refl(0, data - 4, nbytes + 4);
#else
    return libdeflate_crc32(0, data - 4, nbytes + 4);
#endif
}

/* Frames data that is in place already. Returns the chunk's end. */
static inline uint8_t *seal_chunk(uint8_t *chunk, const char name[4], size_t nbytes)
{
    uint8_t *data = chunk + CHUNK_HEAD_NBYTES;
    store_big_endian(chunk, nbytes);
    memcpy(chunk + 4, name, 4);
    store_big_endian(data + nbytes, chunk_crc(data, nbytes));
    return chunk + CHUNK_FRAME_NBYTES + nbytes;
}

static inline uint8_t *put_chunk(uint8_t *to, const char name[4], const void *data, size_t nbytes)
{
    memcpy(to + CHUNK_HEAD_NBYTES, data, nbytes);
    return seal_chunk(to, name, nbytes);
}

static inline uint8_t *put_signature_and_ihdr(uint8_t *to, int width, int height, int depth,
                                              enum colour_type type, bool interlaced)
{
    uint8_t fields[IHDR_NBYTES] = {[8] = depth, type, [12] = interlaced};
    store_big_endian(fields, width);
    store_big_endian(fields + 4, height);
    return put_chunk(mempcpy(to, SIGNATURE, SIGNATURE_NBYTES), "IHDR", fields, sizeof fields);
}

/* The zlib stream's checksum in a chunk of its own, and IEND. */
static inline uint8_t *put_closing(uint8_t *to, uint32_t adler)
{
    store_big_endian(to + CHUNK_HEAD_NBYTES, adler);
    return seal_chunk(seal_chunk(to, "IDAT", ZLIB_TAIL_NBYTES), "IEND", 0);
}
