#include "server/source/blob.h"

#include <string.h>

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

void blob_let_go(struct held_blob *held)
{
    if (held->entry)
        cache_let_go(held->entry, false);
    else
        buffer_release((void *)held->blob);
    *held = (struct held_blob){0};
}
