/*
 * One request, from its first line until its reply is sent. Its HTTP thread makes and frees it, and lends
 * it to the workers in between; only one thread has it at a time.
 */
#pragma once

#include "server/http/budget.h"
#include "server/http/headers.h"
#include "server/http/reply.h"
#include "server/http/service.h"
#include "server/http/validity.h"

/* HEAD is served as GET. */
enum method { METHOD_GET, METHOD_POST, METHOD_OTHER };

enum credential { CREDENTIAL_NONE, CREDENTIAL_BEARER, CREDENTIAL_SIGNATURE };

/* Where a request's time goes, besides the renderer's stages. */
enum phase {
    PHASE_UPLOAD,
    PHASE_WAIT,
    PHASE_PARSE,
    PHASE_LOAD,
    PHASE_PLAN,
    PHASE_RENDER,
    PHASE_SEND,
    PHASE_COUNT
};

struct request { // NOLINT(clang-analyzer-optin.performance.Padding): grouped by who uses them
    struct service *service;
    const struct route *route;

    /* What the client sent. No text holds a zero byte, and none is known to be UTF-8. */
    enum method method;
    const char *target;            /* As sent. */
    const char *path, *subpath;    /* Percent-decoded; see route.h. */
    const struct parameter *query; /* In the order sent, without a link's `sig` and `expires`. */
    int query_count;
    struct headers headers;
    struct body body; /* Its bytes are never NULL on a worker. */
    enum credential credential;
    int64_t expires; /* The Unix time at which a signed link ends; or 0. */

    /* What a route's handlers work with. All of it is freed for them. */
    struct deadline deadline;
    struct arena arena;
    struct parsed_scene parsed;
    struct loading *loading; /* Of parsed.references, unless a handler has made it for something else. */
    struct plan_cost cost;
    void *context; /* Left by one handler for the next. */
    struct reply reply;
    /* Of a file that `prepare` has made the scene from, for a cacheable route; else zero. */
    uint8_t template_digest[DIGEST_NBYTES];
    struct evidence *template_evidence;

    /* The daemon's own. */
    struct MHD_Connection *connection;
    char id[65], method_name[16];
    size_t declared_nbytes; /* SIZE_MAX for a body in chunks. */
    size_t body_capacity, body_held_nbytes;
    bool admitted; /* It counts towards max-queue. */
    int next_step;
    bool outran_estimate;                      /* It was preempted, and is a long job from then on. */
    void (*returned)(struct request *request); /* Called by the worker that is last to have it. */
    struct job job;
    struct reservation reservation;
    struct plan *plan;
    bool varies_by_accept;
    const char *fallback;                 /* Why something stood in for one of its files; or NULL. */
    uint8_t target_digest[DIGEST_NBYTES]; /* Of the path and query before any handler saw them. */
    struct validity validity;
    struct result_ticket ticket;
    struct error error; /* Any status but STATUS_OK is answered with a problem. */
    enum phase phase;
    double started_at, phase_since, phase_seconds[PHASE_COUNT], stage_seconds[STAGE_COUNT];
};

/* Overwrites *request. */
void request_begin(struct request *request, struct service *service, struct MHD_Connection *connection);

/* Once the headers are in. A failure is left in request->error. False if it is unclear where the body ends.
 */
bool request_read_headers(struct request *request, const char *method);

/* Takes every parameter of this name out of the query. */
void request_drop_parameter(struct request *request, const char *name);

/* Counts the time since the last call towards the phase that it began. */
void request_enter(struct request *request, enum phase phase);

/* Counts the request towards max-queue, unless it is already. Fails while that many others wait. */
bool request_admit(struct request *request, struct error *error);
void request_end_admission(struct request *request);

/* Ends its admission, and frees all but what the reply needs. */
void request_drop_work(struct request *request);

/* Frees all that the request holds. */
void request_free(struct request *request);

static inline bool request_failed(const struct request *request)
{
    return request->error.status != STATUS_OK;
}

/* A header's value, or NULL; see headers_find. */
const char *request_header(const struct request *request, const char *name);
