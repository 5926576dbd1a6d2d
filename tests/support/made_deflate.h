/* Deflate streams, whole and damaged, and blendd's inflater held to zlib on them. */
#pragma once

#include <stdint.h>

#include <glib.h>

/* A bare stream of some rows or repeats and then `bytes`, in blocks of every kind. The caller frees it. */
GByteArray *random_deflate(const uint8_t *bytes, size_t nbytes, uint64_t *state);

void damage_deflate(GByteArray *stream, uint64_t *state);

/* NULL if both refuse the stream or give the same bytes; else what is wrong. */
const char *inflaters_disagreement(const uint8_t *stream, size_t nbytes, uint64_t *state);
