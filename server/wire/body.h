/* What a request brings to be parsed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Payloads are decoded in place, so the bytes are overwritten, and the scene points into them. */
struct body {
    uint8_t *bytes;
    size_t nbytes;
    const char *content_type; /* Or NULL. */
};

/* A query parameter, percent-decoded, and not yet known to be UTF-8. */
struct parameter {
    const char *name, *value;
};
