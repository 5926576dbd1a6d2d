/* The checksum of a zlib stream. On flat pictures the libraries take longer over it than inflating does. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/simd/isa.h"

struct adler_kernels {
    /* The checksum of no bytes is 1. */
    uint32_t (*extend)(uint32_t adler, const uint8_t *bytes, size_t nbytes);
};

ISA_DECLARE(struct adler_kernels, adler_kernels);

static inline uint32_t adler_extend(uint32_t adler, const uint8_t *bytes, size_t nbytes)
{
    return ISA_CHOSEN(adler_kernels)->extend(adler, bytes, nbytes);
}
