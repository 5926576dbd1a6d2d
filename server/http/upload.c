#include "server/http/upload.h"

#include <string.h>
#include <strings.h>

#include "core/runtime/buffer.h"
#include "server/settings/quantity.h"

enum { FIRST_CAPACITY = 64 << 10 };

static bool refuse(const struct request *request, enum grant grant, struct error *error)
{
    if (grant == GRANT_NEVER)
        return fail_limit(error, "memory",
                          "The request and its files need more than the %.1f MiB that memory gives one.",
                          (double)budget_largest_body(request->service->budget) / (1 << 20));
    return fail_overloaded(error, "memory", "The server holds as many uploads as it can");
}

static bool check_size(const struct request *request, size_t nbytes, struct error *error)
{
    size_t most = request->service->settings->max_body;
    return nbytes <= most ||
           fail_limit(error, "max-body", "The body is larger than %s; send smaller or fewer images.",
                      quantity_format((double)most, DIMENSION_BYTES).text);
}

bool upload_check(const struct request *request, struct error *error)
{
    const char *coding = request_header(request, "Content-Encoding");
    if (coding && *coding && strcasecmp(coding, "identity") != 0)
        return fail(error, STATUS_UNSUPPORTED_FORMAT, "The body is compressed with %.20s; send it as it is.",
                    coding);
    if (request->declared_nbytes == SIZE_MAX)
        return true;
    return check_size(request, request->declared_nbytes, error) &&
           (buffer_footprint(request->declared_nbytes) <= budget_largest_body(request->service->budget) ||
            refuse(request, GRANT_NEVER, error));
}

static enum grant hold(struct request *request, size_t capacity, bool promised)
{
    return budget_hold_body(request->service->budget, &request->body_held_nbytes, buffer_footprint(capacity),
                            promised);
}

/* With memory to spare, the whole declared size is taken at once, so the bytes are never moved. */
static bool grow(struct request *request, size_t needed, struct error *error)
{
    size_t capacity = MIN(request->declared_nbytes, request->service->settings->max_body);
    if (request->declared_nbytes == SIZE_MAX || hold(request, capacity, true) != GRANT_NOW) {
        capacity = MIN(capacity, MAX(2 * needed, (size_t)FIRST_CAPACITY));
        enum grant grant = hold(request, capacity, false);
        if (grant == GRANT_NEVER)
            grant = hold(request, capacity = needed + needed / 8, false);
        if (grant != GRANT_NOW)
            return refuse(request, grant, error);
    }
    uint8_t *larger = buffer_acquire(capacity);
    if (!larger)
        return fail_memory(error);
    if (request->body.bytes)
        memcpy(larger, request->body.bytes, request->body.nbytes);
    buffer_release(request->body.bytes);
    request->body.bytes = larger;
    request->body_capacity = capacity;
    return true;
}

bool upload_append(struct request *request, const void *bytes, size_t nbytes, struct error *error)
{
    size_t needed = request->body.nbytes + nbytes;
    if (!check_size(request, needed, error) ||
        (needed > request->body_capacity && !grow(request, needed, error)))
        return false;
    memcpy(request->body.bytes + request->body.nbytes, bytes, nbytes);
    request->body.nbytes = needed;
    return true;
}

bool upload_charge(struct request *request, size_t more_nbytes, struct error *error)
{
    size_t nbytes = buffer_footprint(request->body_capacity) + more_nbytes;
    enum grant grant = budget_hold_body(request->service->budget, &request->body_held_nbytes, nbytes, false);
    return grant == GRANT_NOW || refuse(request, grant, error);
}
