/* What a request is answered with. Built by whichever thread has the request. */
#pragma once

#include <jansson.h>

#include "core/codec/encode.h"
#include "core/runtime/cache.h"
#include "server/http/shared_file.h"

enum { MAX_REPLY_HEADERS = 20, REPLY_HEADER_NBYTES = 1024, PROBLEM_NBYTES = 5120 };

/* All zero is no reply yet. */
struct reply {
    int status; /* Setting this alone gives a reply without a body, such as 204. */

    /* The body is `file` if that has any bytes, else `text`. */
    struct encoded file;
    struct iovec text;
    void *allocation;           /* From malloc, and freed with the reply; or NULL. */
    struct cache_entry *kept;   /* Held until the reply is cleared; or NULL. */
    struct shared_file *shared; /* The same. If set, it owns `file`. */
    size_t withheld_nbytes;     /* Of a 304: the length of the body that a 200 would have. */

    struct reply_header {
        const char *name, *value;
    } headers[MAX_REPLY_HEADERS];
    int header_count;
    size_t values_nbytes;
    char values[REPLY_HEADER_NBYTES], problem[PROBLEM_NBYTES];
};

/* `name` is static. A failure later on drops the header; so does a value too long for the reply. */
void reply_header(struct reply *reply, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* These reply 200. */

/* The bytes are static, or those of reply->allocation or reply->kept. */
void reply_bytes(struct reply *reply, const char *media_type, const void *bytes, size_t nbytes);

/* Takes over the file. */
void reply_image(struct reply *reply, struct encoded file);

/* Takes over `value`. NULL counts as a lack of memory. */
bool reply_json(struct reply *reply, json_t *value, struct error *error);

/* Replaces the reply with a problem, which needs no memory but the reply's own. */
void reply_problem(struct reply *reply, const struct error *error);

/* A 503 that names the setting behind it; `reason` begins the sentence. Returns false. */
bool fail_overloaded(struct error *error, const char *limit, const char *reason);

/* The stable name of a failure. */
const char *problem_code(enum status status);

/* What the log and the metrics show for a client that left before its reply. */
enum { HTTP_CLIENT_GONE = 499 };

/* Leaves no reply. */
void reply_clear(struct reply *reply);
