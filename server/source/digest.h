/* SHA-256 digests. Pure functions. */
#pragma once

#include "core/scene.h"

void digest_of(const void *bytes, size_t nbytes, uint8_t digest[DIGEST_NBYTES]);

/* Replaces `chain` with a digest of itself and the bytes. No two sequences of calls give the same. */
void digest_extend(uint8_t chain[DIGEST_NBYTES], const void *bytes, size_t nbytes);
