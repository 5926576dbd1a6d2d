/* A response's body as it comes in, decompressed and held to a quota. One thread at a time. */
#pragma once

#include "server/source/blob.h"
#include "server/source/coding.h"
#include "server/source/quota.h"

enum { MAX_CODINGS = 4 };

/* The caller sets `quota`, and all else to zero. */
struct response_body {
    struct quota quota;
    struct blob *blob;      /* NULL until a byte has come. The caller may take it. */
    size_t capacity;        /* Of the blob; held from the quota. */
    size_t expected_nbytes; /* The length that was declared, or that has come if that is more. */
    bool has_begun;
    int coding_count;
    struct coding_stage {
        struct decompressor decompressor;
        enum coding_state state;
        size_t decoded_nbytes;
    } stages[MAX_CODINGS]; /* In the order in which the origin applied them. */
};

/* These fail as STATUS_FETCH_FAILED with a clause, such as "it is damaged", or by the quota. */

/* `encoding` is the Content-Encoding or NULL, and `declared_nbytes` the Content-Length or 0. */
bool body_begin(struct response_body *body, const char *encoding, size_t declared_nbytes,
                struct error *error);
bool body_add(struct response_body *body, const void *bytes, size_t nbytes, struct error *error);
bool body_finish(const struct response_body *body, struct error *error);

/* Frees the blob, unless it was taken, and gives back what the quota holds. */
void body_clear(struct response_body *body);
