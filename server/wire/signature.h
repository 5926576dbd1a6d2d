/* The signatures of links. Any thread may sign. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { SIGNATURE_LENGTH = 64 };

/* The lower-case hex HMAC-SHA256 of a request target, with a terminator. False if it cannot be computed. */
bool signature_make(const char *key, const char *target, size_t target_length,
                    char signature[SIGNATURE_LENGTH + 1]);
