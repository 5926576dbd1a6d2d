/*
 * What a route is. The table is in server/routes/routes.c.
 *
 * A route has either `answer`, or `prepare` and these steps, which steps.c runs on workers:
 *
 *     prepare -> load references -> examine -> plan -> reserve memory -> render     a scene
 *     prepare -> load references -> examine ---------> reserve memory -> perform    other work
 *
 * The steps end early at the first that fails or gives the reply a status.
 */
#pragma once

#include "server/http/request.h"

/* Returns false, with `error` filled, to answer with a problem. */
typedef bool route_handler(struct request *request, struct error *error);

struct route { // NOLINT(clang-analyzer-optin.performance.Padding): in the order that rows are read
    enum method method;
    /* A last `*` stands for the rest of the path, which is not empty and becomes request->subpath. */
    const char *path;
    bool open; /* Needs no credential. */

    /* Its picture follows from its target, Accept and files alone, so it has an ETag and its result is kept.
     */
    bool cacheable;

    /* Replies at once on an HTTP thread, so it must neither block nor take long. */
    route_handler *answer;

    /* Fills request->parsed; or, for `perform`, sets request->cost; or replies. */
    route_handler *prepare;
    /*
     * Optional. Tried in place of `prepare` on an HTTP thread, for a small body, so its time must follow the
     * body's size. After any failure but STATUS_MALFORMED, `prepare` gets the body as it was sent.
     */
    route_handler *prepare_at_once;
    /* Optional. Sees the loaded references, and may change the scene, set request->cost, or reply. */
    route_handler *examine;
    /* In place of planning and rendering the scene: replies. If it must first look at pixels, and needs more
     * memory for that than request->cost says, it raises the cost instead and is called again. */
    route_handler *measure;
    /* In place of a scene: replies, holding no more memory than request->cost says. */
    route_handler *perform;
};

enum { MAX_ROUTES = 32 };

/* Sets request->route and request->subpath. */
bool route_find(struct request *request, struct error *error);

/* The methods that have a route at the request's path, as in an Allow header; "" if none. */
const char *route_methods(const struct request *request);
