#include "server/source/body.h"

#include <string.h>

#include "core/runtime/buffer.h"
#include "core/runtime/numbers.h"
#include "server/source/freshness.h"

enum { FIRST_CAPACITY = 64 << 10, INFLATED_NBYTES = 32 << 10, GZIP_OR_ZLIB_WINDOW = MAX_WBITS + 32 };

/*
 * Like a browser, this passes over names that are no compression, such as "UTF-8" or "aws-chunked", which
 * uploaders often store with an object. libcurl's own decoding refuses them.
 */
bool body_begin(struct response_body *body, const char *encoding, size_t declared_nbytes, struct error *error)
{
    body->has_begun = true;
    body->expected_nbytes = declared_nbytes;
    if (header_find_item(encoding, "br") || header_find_item(encoding, "zstd"))
        return fail(error, STATUS_FETCH_FAILED,
                    "it has the Content-Encoding %.20s, and only gzip was asked for", encoding);
    body->is_compressed = header_find_item(encoding, "gzip") || header_find_item(encoding, "x-gzip") ||
                          header_find_item(encoding, "deflate");
    if (body->is_compressed && inflateInit2(&body->stream, GZIP_OR_ZLIB_WINDOW) != Z_OK)
        return fail_memory(error);
    return quota_allows(&body->quota, declared_nbytes, error);
}

static bool set_capacity(struct response_body *body, size_t capacity, struct error *error)
{
    if (!quota_hold(&body->quota, capacity - body->capacity, error))
        return false;
    body->capacity = capacity;
    struct blob *old = body->blob, *blob = blob_create(capacity, error);
    if (!blob)
        return false;
    if (old)
        memcpy(blob, old, sizeof *old + old->nbytes);
    buffer_release(old);
    body->blob = blob;
    return true;
}

static bool append(struct response_body *body, const void *bytes, size_t nbytes, struct error *error)
{
    if (!nbytes)
        return true;
    if (!quota_use(&body->quota, nbytes, error))
        return false;
    size_t needed = body->quota.used_nbytes;
    size_t wanted =
        needed <= body->expected_nbytes ? body->expected_nbytes : MAX(2 * needed, (size_t)FIRST_CAPACITY);
    body->expected_nbytes = MAX(body->expected_nbytes, needed);
    if ((!body->blob || needed > body->capacity) &&
        !set_capacity(body, MIN(wanted, body->quota.max_nbytes), error))
        return false;
    memcpy(body->blob->bytes + body->blob->nbytes, bytes, nbytes);
    body->blob->nbytes = needed;
    return true;
}

static bool inflate_and_append(struct response_body *body, const void *bytes, size_t nbytes,
                               struct error *error)
{
    z_stream *stream = &body->stream;
    stream->next_in = (Bytef *)bytes;
    stream->avail_in = (uInt)nbytes;
    uint8_t inflated[INFLATED_NBYTES];
    for (bool has_more = !body->has_ended; has_more; has_more = !body->has_ended && !stream->avail_out) {
        stream->next_out = inflated;
        stream->avail_out = sizeof inflated;
        int result = inflate(stream, Z_NO_FLUSH);
        stream->next_out = NULL;
        if (result == Z_MEM_ERROR)
            return fail_memory(error);
        if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
            return fail(error, STATUS_FETCH_FAILED, "it is not compressed as its Content-Encoding says");
        body->has_ended = result == Z_STREAM_END;
        if (!append(body, inflated, sizeof inflated - stream->avail_out, error))
            return false;
    }
    return true;
}

bool body_add(struct response_body *body, const void *bytes, size_t nbytes, struct error *error)
{
    return (body->is_compressed ? inflate_and_append : append)(body, bytes, nbytes, error);
}

bool body_finish(const struct response_body *body, struct error *error)
{
    if (body->is_compressed && !body->has_ended)
        return fail(error, STATUS_FETCH_FAILED, "it was cut off");
    return body->blob || fail(error, STATUS_FETCH_FAILED, "its server sent an empty file");
}

void body_clear(struct response_body *body)
{
    if (body->is_compressed)
        inflateEnd(&body->stream);
    buffer_release(body->blob);
    if (body->quota.held_nbytes)
        quota_release(&body->quota, body->quota.held_nbytes);
    *body = (struct response_body){0};
}
