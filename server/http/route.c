#include "server/http/route.h"

#include <string.h>

/* The subpath, which is empty for a route without one; or NULL if the path is another's. */
static const char *match(const struct route *route, const char *path)
{
    size_t length = strcspn(route->path, "*");
    bool matches = strncmp(route->path, path, length) == 0 && !route->path[length] == !path[length];
    return matches ? path + length : NULL;
}

const char *route_methods(const struct request *request)
{
    bool known[METHOD_OTHER] = {false};
    for (const struct route *route = request->service->routes; route->path; route++)
        known[route->method] |= match(route, request->path) != NULL;
    if (known[METHOD_GET])
        return known[METHOD_POST] ? "GET, HEAD, POST" : "GET, HEAD";
    return known[METHOD_POST] ? "POST" : "";
}

bool route_find(struct request *request, struct error *error)
{
    for (const struct route *route = request->service->routes; route->path; route++) {
        if (route->method == request->method && (request->subpath = match(route, request->path))) {
            request->route = route;
            return true;
        }
    }
    const char *methods = route_methods(request);
    if (*methods)
        return fail(error, STATUS_WRONG_METHOD, "%.100s takes %s, not %s.", request->path, methods,
                    request->method_name);
    return fail(error, STATUS_NOT_FOUND, "There is no route %.100s; /openapi.json lists those there are.",
                request->path);
}
