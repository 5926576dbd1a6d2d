/*
 * JSON text to a tree. jansson reads strings a byte at a time, so long ones are lifted out first and stay in
 * the text, with a stand-in in the tree, until it is known whether they are payloads.
 */
#pragma once

#include "server/scene/reader.h"

struct long_string {
    const uint8_t *document; /* Where its line and column are counted from. */
    uint8_t *text;           /* Between the quotes, still escaped and unchecked. */
    size_t nbytes;
    json_t *plain;       /* Once it has been read as text. */
    struct image *image; /* Once it has been read as an image. */
};

/* NULL on failure. The bytes are not changed, and must last as long as the parse. */
json_t *document_load(struct reader *reader, uint8_t *bytes, size_t nbytes);

/* What the value stands in for; NULL for any other value. */
struct long_string *long_string_of(const struct reader *reader, const json_t *value);

/*
 * The value itself, or the string that it stands in for. NULL on failure, as for a string that holds a NUL.
 * No payload may have been decoded yet.
 */
json_t *plain_value(struct reader *reader, json_t *value);
