/* What the scene's fuzz targets share. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(claim) \
    ((claim) ? (void)0 : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #claim), abort()))

/* Exactly that long, so that a step past the end is caught. The caller frees it. */
static inline uint8_t *writable_copy(const void *data, size_t size)
{
    uint8_t *copy = malloc(size);
    REQUIRE(copy);
    return memcpy(copy, data, size);
}
