/* What a GET's picture is known by, and how it may be cached. It is plain bytes, so it can be kept. */
#pragma once

#include "server/source/sources.h"

struct validity {
    /* The result key, for the ETag and the result cache: the build, the fonts, every file and the request. */
    uint8_t key[DIGEST_NBYTES];
    uint64_t fonts; /* Their fingerprint when the key was made. */
    struct reuse reuse;
    double max_age; /* Seconds: the setting's, or the template's. */
    bool varies_by_accept;
};
