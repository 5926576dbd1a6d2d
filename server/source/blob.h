/* The bytes of an asset, template or URL, whether the cache shares them or one request has them alone. */
#pragma once

#include "core/runtime/cache.h"
#include "core/scene.h"
#include "server/source/freshness.h"

/* A buffer from buffer_acquire. */
struct blob {
    size_t nbytes;
    bool has_digest;
    uint8_t digest[DIGEST_NBYTES];
    struct freshness freshness; /* Of a URL. */
    uint8_t bytes[];
};

/* An empty blob with room for `capacity` bytes, or NULL. */
struct blob *blob_create(size_t capacity, struct error *error);

void blob_set_digest(struct blob *blob);

/* The SHA-256 of the bytes, computed now if the blob has none. */
void blob_get_digest(const struct blob *blob, uint8_t digest[DIGEST_NBYTES]);

void digest_of(const void *bytes, size_t nbytes, uint8_t digest[DIGEST_NBYTES]);

/* Replaces `chain` with a digest of itself and the bytes. No two sequences of calls give the same. */
void digest_extend(uint8_t chain[DIGEST_NBYTES], const void *bytes, size_t nbytes);

/* All zero is no content. */
struct held_blob {
    const struct blob *blob;
    struct cache_entry *entry; /* Held, and the blob's owner; or NULL if the blob is this content's own. */
};

/* Leaves no content. */
void blob_let_go(struct held_blob *content);
