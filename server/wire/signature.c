#include "server/wire/signature.h"

#include <gnutls/crypto.h>
#include <string.h>

bool signature_make(const char *key, const char *target, size_t target_length,
                    char signature[SIGNATURE_LENGTH + 1])
{
    unsigned char digest[SIGNATURE_LENGTH / 2];
    size_t capacity = SIGNATURE_LENGTH + 1;
    return gnutls_hmac_fast(GNUTLS_MAC_SHA256, key, strlen(key), target, target_length, digest) == 0 &&
           gnutls_hex_encode(&(gnutls_datum_t){digest, sizeof digest}, signature, &capacity) == 0;
}
