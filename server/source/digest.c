#include "server/source/digest.h"

#include <nettle/sha2.h>

/* These call Nettle itself, because GnuTLS's wrapper around it allocates and can fail. */

void digest_of(const void *bytes, size_t nbytes, uint8_t digest[DIGEST_NBYTES])
{
    struct sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, nbytes, bytes);
    sha256_digest(&context, DIGEST_NBYTES, digest);
}

void digest_extend(uint8_t chain[DIGEST_NBYTES], const void *bytes, size_t nbytes)
{
    struct sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, DIGEST_NBYTES, chain);
    if (nbytes)
        sha256_update(&context, nbytes, bytes);
    sha256_digest(&context, DIGEST_NBYTES, chain);
}
