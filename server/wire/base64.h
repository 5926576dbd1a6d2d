/* Base64 in every form that clients send, decoded in place. */
#pragma once

#include <stddef.h>

#include "core/runtime/error.h"
#include "core/simd/isa.h"

struct base64 {
    uint8_t *bytes;
    size_t nbytes;
    bool in_json; /* Its backslashes start JSON escapes. */
};

/*
 * Takes bare base64 or a data: URI, in either alphabet, with or without padding and white space. On success
 * the first *nbytes of the text have become the file. An SVG's data: URI need not be in base64. The error has
 * no place.
 */
bool base64_decode(struct base64 text, size_t *nbytes, struct error *error);

/* The rest is for the decoder's own two files. */

struct base64_progress {
    size_t read_nbytes, digit_count;
};

struct base64_kernels {
    /* Decodes from `start` to the text's beginning, until a character that is neither digit nor space. */
    struct base64_progress (*decode)(struct base64 text, size_t start);
};
ISA_DECLARE(struct base64_kernels, base64_kernels);

static inline bool base64_is_space(unsigned character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

/* Negative if they are not all hexadecimal digits. */
static inline int hex_number(const uint8_t *digits, int count)
{
    int number = 0;
    for (int i = 0; i < count; i++) {
        unsigned digit = digits[i] - (unsigned)'0', letter = (digits[i] | 0x20U) - 'a';
        if (digit > 9 && letter > 5)
            return -1;
        number = number * 16 + (int)(digit <= 9 ? digit : letter + 10);
    }
    return number;
}

/* Steps over one character, undoing a JSON or percent escape. A broken escape is just its first byte. */
static inline unsigned base64_next_character(struct base64 text, size_t *at)
{
    static const uint8_t escaped[256] = {
        ['/'] = '/', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t', ['f'] = '\f', ['"'] = '"', ['\\'] = '\\'};
    const uint8_t *bytes = text.bytes + *at;
    size_t left = text.nbytes - *at;
    int character = -1, length = 1;
    if (bytes[0] == '\\' && text.in_json && left >= 2) {
        if (escaped[bytes[1]])
            character = escaped[bytes[1]], length = 2;
        else if (bytes[1] == 'u' && left >= 6)
            character = hex_number(bytes + 2, 4), length = 6;
    } else if (bytes[0] == '%' && left >= 3) {
        character = hex_number(bytes + 1, 2), length = 3;
    }
    *at += character < 0 ? 1 : (size_t)length;
    return character < 0 ? bytes[0] : (unsigned)character;
}
