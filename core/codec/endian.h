/* Numbers as files store them. */
#pragma once

#include <stdint.h>

/* Of up to 4 bytes. */
static inline uint32_t little_endian(const uint8_t *bytes, int nbytes)
{
    uint32_t value = 0;
    while (nbytes-- > 0)
        value = value << 8 | bytes[nbytes];
    return value;
}
