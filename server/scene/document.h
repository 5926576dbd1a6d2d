/*
 * JSON text to a tree, within the scene's limits. Long strings stay in the text, with a stand-in in the tree,
 * until it is known whether they are payloads. A stand-in starts with a NUL, so no other string in a tree
 * that is read may.
 */
#pragma once

#include "server/scene/reader.h"
#include "server/wire/json.h"

struct long_string {
    struct raw_string raw;
    bool has_no_braces;  /* Once a template has searched it. */
    json_t *plain;       /* Once it has been read as text. */
    struct image *image; /* Once it has been read as an image. */
};

/* NULL on failure. The bytes are not changed, and must last as long as the parse. */
json_t *document_load(struct reader *reader, uint8_t *bytes, size_t nbytes);

/* What the value stands in for; NULL for any other value. */
struct long_string *long_string_of(const json_t *value);

/*
 * The value itself, or the string that it stands in for, which counts against max-scene at each use.
 * NULL on failure, as for a string that holds a NUL. No payload may have been decoded yet.
 */
json_t *plain_value(struct reader *reader, json_t *value);
