#include "server/http/route.h"

#include <string.h>

#include "server/http/metrics.h"
#include "server/routes/about.h"
#include "server/routes/folders.h"
#include "server/routes/inspect.h"
#include "server/routes/pages.h"

static bool prepare_composite(struct request *request, struct error *error)
{
    return parse_scene(request->body, &request->service->settings->scene_limits, &request->parsed, error);
}

const struct route routes[] = {
    {METHOD_POST, "/v1/composite", .self_contained = true, .prepare = prepare_composite},
    {METHOD_GET, "/v1/assets", .prepare = list_assets},
    {METHOD_GET, "/v1/assets/*", .prepare = prepare_asset, .revalidate = revalidate_picture},
    {METHOD_GET, "/v1/preview/*", .prepare = prepare_preview, .revalidate = revalidate_picture},
    {METHOD_GET, "/v1/templates/*", .prepare = prepare_template, .revalidate = revalidate_picture},
    {METHOD_POST, "/v1/templates/*", .prepare = prepare_template},
    {METHOD_GET, "/v1/inspect/*", .prepare = prepare_inspect_asset, .perform = perform_inspect},
    {METHOD_POST, "/v1/inspect", .prepare = prepare_inspect_body, .perform = perform_inspect},
    {METHOD_GET, "/v1/capabilities", .prepare = about_capabilities},
    {METHOD_GET, "/healthz", .open = true, .answer = about_health},
    {METHOD_GET, "/readyz", .open = true, .answer = about_readiness},
    {METHOD_GET, "/metrics", .answer = metrics_answer},
    {METHOD_GET, "/openapi.json", .open = true, .prepare = about_api},
    {METHOD_GET, "/", .open = true, .answer = playground_answer},
    {METHOD_GET, "/playground/*", .open = true, .answer = playground_answer},
};
const int route_count = COUNT_OF(routes);
_Static_assert(COUNT_OF(routes) <= MAX_ROUTES, "raise MAX_ROUTES");

/* The subpath, which is empty for a route without one; or NULL if the path is another's. */
static const char *match(const struct route *route, const char *path)
{
    size_t length = strcspn(route->path, "*");
    bool matches = strncmp(route->path, path, length) == 0 && !route->path[length] == !path[length];
    return matches ? path + length : NULL;
}

const char *route_methods(const char *path)
{
    bool known[METHOD_OTHER] = {false};
    for (const struct route *route = routes; route < routes + route_count; route++)
        known[route->method] |= match(route, path) != NULL;
    if (known[METHOD_GET])
        return known[METHOD_POST] ? "GET, HEAD, POST" : "GET, HEAD";
    return known[METHOD_POST] ? "POST" : "";
}

bool route_find(struct request *request, struct error *error)
{
    for (const struct route *route = routes; route < routes + route_count; route++) {
        if (route->method == request->method && (request->subpath = match(route, request->path))) {
            request->route = route;
            return true;
        }
    }
    const char *methods = route_methods(request->path);
    if (*methods)
        return fail(error, STATUS_WRONG_METHOD, "%.100s takes %s, not %s.", request->path, methods,
                    request->method_name);
    return fail(error, STATUS_NOT_FOUND, "There is no route %.100s; /openapi.json lists those there are.",
                request->path);
}
