#include "server/source/blob.h"

#include <string.h>

#include <nettle/sha2.h>

#include "core/runtime/buffer.h"

struct blob *blob_create(size_t capacity, struct error *error)
{
    struct blob *blob = buffer_acquire(sizeof *blob + capacity);
    if (blob)
        *blob = (struct blob){0};
    else
        fail_memory(error);
    return blob;
}

void digest_of(const void *bytes, size_t nbytes, uint8_t digest[DIGEST_NBYTES])
{
    /* Nettle's own call, because GnuTLS's wrapper around it allocates and can fail. */
    struct sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, nbytes, bytes);
    sha256_digest(&context, DIGEST_NBYTES, digest);
}

void digest_extend(uint8_t chain[DIGEST_NBYTES], const void *bytes, size_t nbytes)
{
    uint8_t pair[2][DIGEST_NBYTES];
    memcpy(pair[0], chain, DIGEST_NBYTES);
    digest_of(bytes, nbytes, pair[1]);
    digest_of(pair, sizeof pair, chain);
}

void blob_set_digest(struct blob *blob)
{
    digest_of(blob->bytes, blob->nbytes, blob->digest);
    blob->has_digest = true;
}

void blob_get_digest(const struct blob *blob, uint8_t digest[DIGEST_NBYTES])
{
    if (blob->has_digest)
        memcpy(digest, blob->digest, DIGEST_NBYTES);
    else
        digest_of(blob->bytes, blob->nbytes, digest);
}

void blob_let_go(struct held_blob *content)
{
    if (content->entry)
        cache_let_go(content->entry, false);
    else
        buffer_release((void *)content->blob);
    *content = (struct held_blob){0};
}
