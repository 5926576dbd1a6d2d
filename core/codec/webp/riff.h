/* What WebP's container fixes, for readers and writers alike. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "core/codec/endian.h"

enum {
    RIFF_HEAD_NBYTES = 12,
    CHUNK_HEAD_NBYTES = 8,
    FEATURES_NBYTES = 10,   /* Of VP8X. */
    ANIMATION_NBYTES = 6,   /* Of ANIM. */
    FRAME_HEAD_NBYTES = 16, /* Of ANMF, before the chunks of its picture. */
};

/* Flags of VP8X, and then of ANMF. */
enum { IS_ANIMATED = 0x02, HAS_ALPHA = 0x10 };
enum { IS_DISPOSED = 0x01, REPLACES = 0x02 };

static inline uint8_t *put_number(uint8_t *to, size_t value, size_t nbytes)
{
    return mempcpy(to, &(uint32_t){htole32(value)}, nbytes);
}

static inline uint8_t *put_chunk_head(uint8_t *to, const char name[4], size_t nbytes)
{
    return put_number(mempcpy(to, name, 4), nbytes, 4);
}

static inline uint8_t *put_riff_head(uint8_t *to, size_t file_nbytes)
{
    return mempcpy(put_chunk_head(to, "RIFF", file_nbytes - CHUNK_HEAD_NBYTES), "WEBP", 4);
}

/* The start of a file of `nbytes` in all, up to the end of its VP8X chunk. */
static inline uint8_t *put_features(uint8_t *to, size_t nbytes, int flags, int width, int height)
{
    to = put_number(put_chunk_head(put_riff_head(to, nbytes), "VP8X", FEATURES_NBYTES), flags, 4);
    return put_number(put_number(to, width - 1, 3), height - 1, 3);
}
