#include "server/source/body.h"

#include <string.h>

#include <glib.h>

#include "core/runtime/buffer.h"
#include "core/runtime/numbers.h"

enum { FIRST_CAPACITY = 64 << 10, DECODED_NBYTES = 32 << 10 };

/*
 * Like a browser, this passes over names that are no compression, such as "UTF-8" or "aws-chunked", which
 * uploaders often store with an object. libcurl's own decoding refuses them.
 */
bool body_begin(struct response_body *body, const char *encoding, size_t declared_nbytes, struct error *error)
{
    body->has_begun = true;
    body->expected_nbytes = declared_nbytes;
    g_auto(GStrv) names = g_strsplit_set(encoding ? encoding : "", ", \t", -1);
    for (char **name = names; *name; name++) {
        enum content_coding coding = coding_named(*name);
        if (coding != CODING_NONE && body->coding_count == MAX_CODINGS)
            return fail(error, STATUS_FETCH_FAILED, "it is compressed more than %d times over", MAX_CODINGS);
        if (coding != CODING_NONE)
            body->stages[body->coding_count++].decompressor.coding = coding;
    }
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

/* Only zstd has streams that follow one another. What comes after the end of another is ignored. */
static bool takes_input(const struct coding_stage *stage)
{
    return stage->state == CODING_GOES_ON || stage->decompressor.coding == CODING_ZSTD;
}

/* Undoes the first `count` codings, last one first. */
static bool decode(struct response_body *body, int count, const void *bytes, size_t nbytes,
                   struct error *error)
{
    if (count == 0)
        return append(body, bytes, nbytes, error);
    struct coding_stage *stage = &body->stages[count - 1];
    uint8_t decoded[DECODED_NBYTES];
    struct coding_buffers buffers = {bytes, nbytes, decoded, sizeof decoded};
    while (buffers.input_nbytes ? takes_input(stage)
                                : !buffers.output_room && stage->state == CODING_GOES_ON) {
        buffers.output = decoded;
        buffers.output_room = sizeof decoded;
        stage->state = decompressor_step(&stage->decompressor, &buffers);
        if (stage->state == CODING_NO_MEMORY)
            return fail_memory(error);
        if (stage->state == CODING_DAMAGED)
            return fail(error, STATUS_FETCH_FAILED, "it is not compressed as its Content-Encoding says");
        /* What a further coding reads may yield nothing, so it is bounded here. */
        size_t decoded_nbytes = sizeof decoded - buffers.output_room;
        if (!quota_allows(&(struct quota){.max_nbytes = body->quota.max_nbytes},
                          stage->decoded_nbytes += decoded_nbytes, error) ||
            !decode(body, count - 1, decoded, decoded_nbytes, error))
            return false;
    }
    return true;
}

bool body_add(struct response_body *body, const void *bytes, size_t nbytes, struct error *error)
{
    return decode(body, body->coding_count, bytes, nbytes, error);
}

bool body_finish(const struct response_body *body, struct error *error)
{
    for (int i = 0; i < body->coding_count; i++)
        if (body->stages[i].state != CODING_ENDED)
            return fail(error, STATUS_FETCH_FAILED, "it was cut off");
    return body->blob || fail(error, STATUS_FETCH_FAILED, "its server sent an empty file");
}

void body_clear(struct response_body *body)
{
    for (int i = 0; i < body->coding_count; i++)
        decompressor_clear(&body->stages[i].decompressor);
    buffer_release(body->blob);
    if (body->quota.held_nbytes)
        quota_release(&body->quota, body->quota.held_nbytes);
    *body = (struct response_body){0};
}
