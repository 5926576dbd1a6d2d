/* The bytes of an asset, template or URL, whether the cache shares them or one request has them alone. */
#pragma once

#include "core/runtime/cache.h"
#include "server/source/digest.h"

/* A buffer from buffer_acquire. */
struct blob {
    size_t nbytes;
    bool has_digest;
    uint8_t digest[DIGEST_NBYTES];
    uint8_t bytes[];
};

/* An empty blob with room for `capacity` bytes, or NULL. */
struct blob *blob_create(size_t capacity, struct error *error);

void blob_set_digest(struct blob *blob);

/* The SHA-256 of the bytes, computed now if the blob has none. */
void blob_get_digest(const struct blob *blob, uint8_t digest[DIGEST_NBYTES]);

/* All zero holds nothing. */
struct held_blob {
    const struct blob *blob;
    struct cache_entry *entry; /* Held, and the blob's owner; or NULL if this struct owns the blob. */
};

/* Leaves *held all zero. */
void blob_let_go(struct held_blob *held);
