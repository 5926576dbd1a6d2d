/* Why a request failed, in words fit to show its client. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum status {
    STATUS_OK,
    STATUS_MALFORMED,          /* Not JSON, or a broken multipart body. */
    STATUS_UNAUTHORIZED,       /* No credential. */
    STATUS_FORBIDDEN,          /* A wrong credential, or a place that may not be read. */
    STATUS_NOT_FOUND,          /* No such route, asset or template. */
    STATUS_WRONG_METHOD,       /* The route exists for other methods. */
    STATUS_UPLOAD_TIMEOUT,     /* The client sent too slowly. */
    STATUS_OVER_LIMIT,         /* Past the setting named in `limit`. */
    STATUS_UNSUPPORTED_FORMAT, /* An image format that is not read. */
    STATUS_BAD_SCENE,          /* A wrong key or value. */
    STATUS_BAD_IMAGE,          /* Bad base64, or a damaged or truncated image. */
    STATUS_FETCH_FAILED,       /* A URL could not be had. */
    STATUS_OVERLOADED,         /* Worth sending again later. */
    STATUS_NO_MEMORY,          /* An allocation failed. */
    STATUS_TIMEOUT,            /* The deadline passed while working. */
    STATUS_CANCELLED,          /* The client has gone. */
};

/* Room for a key of a layer at the greatest max-depth, in groups as long as max-layers allows. */
enum { POINTER_NBYTES = 2048 };

/* The texts may hold a client's bytes and may be cut mid-character: make them valid where they are shown. */
struct error {
    enum status status;
    const char *limit;            /* A setting's name, static; or NULL. */
    char pointer[POINTER_NBYTES]; /* A JSON Pointer into the request, or a file and line for a setting; or
                                     empty. */
    char detail[384];             /* One sentence: what is wrong and what would be right. */
    int upstream_status;          /* What the origin answered to a fetch that failed; or 0. */
};

/* These all return false, so that a failing function can end in `return fail(...)`. */

/* Overwrites all of `error`. */
bool fail(struct error *error, enum status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool fail_limit(struct error *error, const char *limit, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool fail_memory(struct error *error);

/* Gives a failure its pointer and, if not NULL, its layer's name, unless it has a pointer already. */
bool fail_at(struct error *error, const char *pointer, const char *layer_name);
