#include "server/http/request.h"

#include <glib.h>
#include <inttypes.h>
#include <microhttpd.h>

#include "core/runtime/buffer.h"

void request_begin(struct request *request, struct service *service, struct MHD_Connection *connection)
{
    *request = (struct request){.service = service, .connection = connection, .method = METHOD_OTHER};
    request->started_at = request->phase_since = seconds_now();
    snprintf(request->id, sizeof request->id, "%016" PRIx64 "-%lx", service->instance, ++service->next_id);
}

const char *request_header(const struct request *request, const char *name)
{
    return headers_find(&request->headers, name);
}

/* A proxy's id is kept, if it is safe to repeat, so that both logs can be read together. */
static void adopt_id(struct request *request)
{
    const char *id = request_header(request, "X-Request-Id");
    size_t length = id ? strspn(id, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.:") : 0;
    if (length > 0 && length < sizeof request->id && !id[length])
        memcpy(request->id, id, length + 1);
}

struct framing {
    int headers;
    bool understood;
    size_t nbytes;
};

static enum MHD_Result note_framing(void *context, enum MHD_ValueKind kind, const char *name,
                                    const char *value)
{
    (void)kind;
    struct framing *framing = context;
    guint64 nbytes = 0;
    if (g_ascii_strcasecmp(name, "Content-Length") == 0)
        *framing = (struct framing){framing->headers + 1,
                                    g_ascii_string_to_unsigned(value, 10, 0, INT64_MAX, &nbytes, NULL), 0};
    else if (g_ascii_strcasecmp(name, "Transfer-Encoding") == 0)
        *framing =
            (struct framing){framing->headers + 1, g_ascii_strcasecmp(value, "chunked") == 0, SIZE_MAX};
    else if (strpbrk(name, " \t"))
        framing->headers += 2; /* A proxy may have read "Content-Length : 5" as a length. */
    framing->nbytes = MAX(framing->nbytes, nbytes);
    return MHD_YES;
}

bool request_read_headers(struct request *request, const char *method)
{
    g_strlcpy(request->method_name, method, sizeof request->method_name);
    if (strcmp(method, "POST") == 0)
        request->method = METHOD_POST;
    else if (strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0)
        request->method = METHOD_GET;
    if (!headers_read(&request->headers, request->connection, &request->arena))
        fail_memory(&request->error);
    adopt_id(request);
    if (request->method == METHOD_POST)
        request->body.content_type = request_header(request, "Content-Type");

    struct framing framing = {.understood = true};
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, note_framing, &framing);
    request->declared_nbytes = framing.nbytes;
    return (framing.understood && framing.headers <= 1) ||
           fail(&request->error, STATUS_MALFORMED,
                "The headers leave the body's length unclear; send one Content-Length or else "
                "Transfer-Encoding: chunked, and no space in a header's name.");
}

void request_drop_parameter(struct request *request, const char *name)
{
    struct parameter *query = (struct parameter *)request->query;
    int kept = 0;
    for (int i = 0; i < request->query_count; i++)
        if (strcmp(query[i].name, name) != 0)
            query[kept++] = query[i];
    request->query_count = kept;
}

void request_enter(struct request *request, enum phase phase)
{
    double now = seconds_now();
    request->phase_seconds[request->phase] += now - request->phase_since;
    request->phase = phase;
    request->phase_since = now;
}

bool request_admit(struct request *request, struct error *error)
{
    struct service *service = request->service;
    if (request->admitted)
        return true;
    request->admitted = true;
    if (service->admitted++ < service->settings->threads + service->settings->max_queue)
        return true;
    request_end_admission(request);
    return fail_overloaded(error, "max-queue", "The server's queue is full");
}

void request_end_admission(struct request *request)
{
    if (request->admitted)
        request->service->admitted--;
    request->admitted = false;
}

void request_drop_work(struct request *request)
{
    struct budget *budget = request->service->budget;
    results_close(request->service->results, &request->ticket, &request->error);
    g_clear_pointer(&request->plan, plan_free);
    g_clear_pointer(&request->loading, loading_free);
    parsed_scene_free(&request->parsed);
    request->parsed.arena = (struct arena){0};
    if (request->body_capacity)
        buffer_release(request->body.bytes);
    request->body.bytes = NULL;
    request->body_capacity = 0;
    budget_hold_body(budget, &request->body_held_nbytes, 0, false);
    budget_keep(budget, &request->reservation, request->reply.shared ? 0 : request->reply.file.held_nbytes);
    request_end_admission(request);
}

void request_free(struct request *request)
{
    reply_clear(&request->reply);
    request_drop_work(request);
    arena_free(&request->arena);
}
