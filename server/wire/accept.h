/* The Accept header (RFC 9110, section 12.5.1). */
#pragma once

#include <stdbool.h>

struct acceptance {
    double weight; /* From 0, which refuses the type, to 1. */
    bool named;    /* The weight comes from the type's own name, not from a wildcard. */
};

/*
 * What the most specific range that covers `media_type`, such as "image/webp", says of it. A header that is
 * NULL or empty accepts everything. Parameters other than the weight are ignored, as is a weight that is no
 * number.
 */
struct acceptance accept_weigh(const char *header, const char *media_type);
