/* The result key of a request, and the headers that tell clients and proxies how to cache its picture. */
#pragma once

#include "server/http/request.h"

/* Follows the path and the query, as they are now. */
void caching_digest_target(const struct request *request, uint8_t digest[DIGEST_NBYTES]);

/* Once the scene's references are loaded. */
struct validity caching_validity(const struct request *request);

/* The picture's length, if If-None-Match names it; else 0. */
size_t caching_held_nbytes(const struct request *request, const struct validity *validity);

/*
 * For a reply that has its body or withholds it. Makes it a 304 if that is due, and adds ETag, Cache-Control,
 * and Cache-Status with `status` as its parameters (RFC 9211).
 */
void caching_complete_reply(struct request *request, const struct validity *validity, const char *status);
