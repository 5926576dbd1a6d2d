/*
 * What the standard AWS_* variables say: where S3 is, and the credentials for it. An instance's metadata
 * service is never asked. Once read, the keys and their times belong to the fetching thread.
 */
#pragma once

#include "server/source/blob.h"
#include "server/source/origins.h"

struct aws_keys {
    char *id, *secret;   /* NULL if requests go unsigned, or a web identity has not been exchanged yet. */
    char *session_token; /* Or NULL. */
};

struct aws {
    char *region;
    char *s3_endpoint; /* NULL for Amazon's own. */
    struct aws_keys keys;

    /* A web identity, which the token service exchanges for keys; `token_file` is NULL without one. */
    char *token_file, *role, *session_name, *sts_endpoint;
    struct origins sts_origins;
    double renew_at, expires_at; /* On the clock of seconds_now(). */
};

/* *aws is to be freed whether or not this succeeds. */
bool aws_read_environment(struct aws *aws, struct error *error);

/* Accepts one that is all zero. */
void aws_free(struct aws *aws);

/* Ends in a slash. To be freed with g_free. */
char *aws_bucket_url(const struct aws *aws, const char *bucket);

/* Whether a request can go out now, and whether it is time to ask for new keys. Both may hold. */
bool aws_is_ready(const struct aws *aws);
bool aws_needs_renewal(const struct aws *aws);

/* The form to post to sts_endpoint, with the token as its file has it now; to be freed with g_free. */
char *aws_begin_renewal(struct aws *aws, struct error *error);

/* Takes the keys from the token service's reply. */
bool aws_finish_renewal(struct aws *aws, const struct blob *reply, struct error *error);
