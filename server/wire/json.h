/*
 * JSON text to jansson's tree. jansson's own parser copies every string a byte at a time, which is too slow
 * for payloads, and reports a slip at the token after it. So the structure and the plainest values are read
 * here, and jansson decodes the others. The caller sees to it that jansson's allocations do not fail or leak.
 */
#pragma once

#include <jansson.h>

#include "core/runtime/error.h"

/* A string that is still in the text: what is between its quotes, escaped and unchecked. */
struct raw_string {
    const uint8_t *document; /* Where its line and column are counted from. */
    uint8_t *text;
    size_t nbytes;
};

struct json_input {
    uint8_t *bytes; /* They are not changed. */
    size_t nbytes;
    /* Gives the tree a stand-in for a value that is a long string, or that starts with a NUL. */
    json_t *(*stand_in)(void *context, struct raw_string string);
    void *context;
    size_t max_counted; /* Reading stops, with `error` untouched, when `counted` passes this. */
    size_t counted;     /* Set to the bytes that were read, but for most of those of long strings. */
};

/* NULL on failure. */
json_t *json_input_read(struct json_input *input, struct error *error);

/* NULL on failure. The result may hold NULs. */
json_t *raw_string_decode(struct raw_string string, struct error *error);
