/*
 * One request, from its first line until its reply is sent. Its HTTP thread makes and frees it, and lends
 * it to the workers in between; only one thread has it at a time.
 */
#pragma once

#include "server/http/budget.h"
#include "server/http/reply.h"
#include "server/http/service.h"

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

struct request {
    struct service *service;
    const struct route *route;

    /* What the client sent. No text holds a zero byte, and none is known to be UTF-8. */
    enum method method;
    const char *target;            /* As sent. */
    const char *path, *subpath;    /* Percent-decoded; see route.h. */
    const struct parameter *query; /* In the order sent, without `sig` and `expires`. */
    int query_count;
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

    /* The daemon's own. */
    struct MHD_Connection *connection;
    char id[65], method_name[16];
    size_t body_capacity, body_held_nbytes;
    int next_step;
    struct job job;
    struct reservation reservation;
    struct plan *plan;
    struct error error;
    double started_at, phase_since, phase_seconds[PHASE_COUNT], stage_seconds[STAGE_COUNT];
};

/* A header's value, or NULL. */
const char *request_header(const struct request *request, const char *name);
