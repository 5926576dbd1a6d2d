#include "server/http/reply.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "server/log/line.h"

static const struct problem_kind {
    int status;
    const char *code, *title;
} problem_kinds[] = {
    [STATUS_OK] = {200, "", ""},
    [STATUS_MALFORMED] = {400, "malformed", "Malformed request"},
    [STATUS_UNAUTHORIZED] = {401, "unauthorized", "Credential needed"},
    [STATUS_FORBIDDEN] = {403, "forbidden", "Forbidden"},
    [STATUS_NOT_FOUND] = {404, "not-found", "Not found"},
    [STATUS_WRONG_METHOD] = {405, "wrong-method", "Wrong method"},
    [STATUS_UPLOAD_TIMEOUT] = {408, "upload-timeout", "Upload too slow"},
    [STATUS_OVER_LIMIT] = {413, "over-limit", "Past a limit"},
    [STATUS_UNSUPPORTED_FORMAT] = {415, "unsupported-format", "Unsupported image format"},
    [STATUS_BAD_SCENE] = {422, "bad-scene", "Wrong scene"},
    [STATUS_BAD_IMAGE] = {422, "bad-image", "Unreadable image"},
    [STATUS_FETCH_FAILED] = {502, "fetch-failed", "URL not fetched"},
    [STATUS_OVERLOADED] = {503, "overloaded", "Overloaded"},
    [STATUS_NO_MEMORY] = {503, "out-of-memory", "Out of memory"},
    [STATUS_TIMEOUT] = {504, "timeout", "Out of time"},
    [STATUS_CANCELLED] = {HTTP_CLIENT_GONE, "cancelled", "Client gone"},
};

const char *problem_code(enum status status)
{
    return problem_kinds[status].code;
}

bool fail_overloaded(struct error *error, const char *limit, const char *reason)
{
    fail(error, STATUS_OVERLOADED, "%s; try again shortly.", reason);
    error->limit = limit;
    return false;
}

void reply_header(struct reply *reply, const char *name, const char *format, ...)
{
    char *value = reply->values + reply->values_nbytes;
    size_t room = sizeof reply->values - reply->values_nbytes;
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(value, room, format, arguments);
    va_end(arguments);
    if (length >= room || reply->header_count == MAX_REPLY_HEADERS || strpbrk(value, "\r\n"))
        return;
    reply->values_nbytes += length + 1;
    reply->headers[reply->header_count++] = (struct reply_header){name, value};
}

void reply_bytes(struct reply *reply, const char *media_type, const void *bytes, size_t nbytes)
{
    reply->status = 200;
    reply->text = (struct iovec){(void *)bytes, nbytes};
    reply_header(reply, "Content-Type", "%s", media_type);
}

void reply_image(struct reply *reply, struct encoded file)
{
    reply_bytes(reply, format_media_type(file.format), NULL, 0);
    reply->file = file;
}

bool reply_json(struct reply *reply, json_t *value, struct error *error)
{
    enum { FLAGS = JSON_COMPACT | JSON_REAL_PRECISION(15) };
    size_t nbytes = value ? json_dumpb(value, NULL, 0, FLAGS) : 0;
    reply->allocation = nbytes ? malloc(nbytes) : NULL;
    bool written = reply->allocation && json_dumpb(value, reply->allocation, nbytes, FLAGS) == nbytes;
    json_decref(value);
    if (written)
        reply_bytes(reply, "application/json", reply->allocation, nbytes);
    return written || fail_memory(error);
}

static void add_member(struct line *line, const char *name, const char *text)
{
    if (!text || !*text)
        return;
    line_add(line, ",\"");
    line_add(line, name);
    line_add(line, "\":");
    line_add_quoted(line, text, SIZE_MAX);
}

/* Only a made-up key can grow past the room when it is quoted. A pointer to that key's object is still true.
 */
static void add_pointer(struct line *line, const char *pointer)
{
    char shown[POINTER_NBYTES];
    size_t start = line->length;
    snprintf(shown, sizeof shown, "%s", pointer);
    for (char *slash;; *slash = '\0', line->length = start) {
        add_member(line, "pointer", shown);
        if (line->length - start <= sizeof shown + sizeof ",\"pointer\":\"\"")
            return;
        slash = strrchr(shown, '/');
        slash = slash ? slash : shown;
    }
}

void reply_problem(struct reply *reply, const struct error *error)
{
    _Static_assert(QUOTED_GROWTH * sizeof error->detail + sizeof error->pointer + 300 < PROBLEM_NBYTES,
                   "every problem must fit");
    const struct problem_kind *kind = &problem_kinds[error->status];
    struct line line = {reply->problem, sizeof reply->problem, 0};
    line_add(&line, "{\"status\":");
    line_add_number(&line, kind->status);
    add_member(&line, "title", kind->title);
    add_member(&line, "detail", error->detail);
    add_member(&line, "code", kind->code);
    add_pointer(&line, error->pointer);
    add_member(&line, "limit", error->limit);
    if (error->upstream_status) {
        line_add(&line, ",\"upstream_status\":");
        line_add_number(&line, error->upstream_status);
    }
    line_add(&line, "}\n");

    reply_clear(reply);
    reply_bytes(reply, "application/problem+json", line.bytes, line.length);
    reply->status = kind->status;
    reply_header(reply, "Cache-Control", "no-store");
    if (kind->status == 401)
        reply_header(reply, "WWW-Authenticate", "Bearer");
    if (kind->status == 503)
        reply_header(reply, "Retry-After", "1");
}

void reply_clear(struct reply *reply)
{
    if (!reply->shared)
        encoded_free(&reply->file);
    shared_file_let_go(reply->shared);
    free(reply->allocation);
    cache_let_go(reply->kept, false);
    memset(reply, 0, offsetof(struct reply, values));
}
