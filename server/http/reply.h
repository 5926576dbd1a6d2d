/* What a request is answered with. Built by whichever thread has the request. */
#pragma once

#include <jansson.h>

#include "core/codec/encode.h"

enum { MAX_REPLY_HEADERS = 16, REPLY_HEADER_NBYTES = 1024 };

/* All zero is no reply yet. */
struct reply {
    int status; /* Setting this alone gives a reply without a body, such as 304. */

    /* The body is `file` if that has any bytes, else `text`. */
    struct encoded file;
    struct iovec text;
    void *allocation; /* From malloc, and freed with the reply; or NULL. */

    struct reply_header {
        const char *name, *value;
    } headers[MAX_REPLY_HEADERS];
    int header_count;
    char values[REPLY_HEADER_NBYTES];
    size_t values_nbytes;
};

/* `name` is static. A failure later on drops the header; so does a value too long for the reply. */
void reply_header(struct reply *reply, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* These reply 200. */

/* The bytes are static, or those of reply->allocation. */
void reply_bytes(struct reply *reply, const char *media_type, const void *bytes, size_t nbytes);

/* Takes over `value`. NULL counts as a lack of memory. */
bool reply_json(struct reply *reply, json_t *value, struct error *error);

/* Leaves no reply. */
void reply_clear(struct reply *reply);
