#include "server/routes/routes.h"

#include "server/routes/handlers.h"

const struct route routes[] = {
    {METHOD_POST, "/v1/composite", .prepare_at_once = prepare_plain_scene, .prepare = prepare_composite},
    {METHOD_POST, "/v1/layout", .prepare = prepare_composite, .measure = measure_layout},
    {METHOD_GET, "/v1/assets", .prepare = prepare_listing, .examine = examine_listing},
    {METHOD_GET, "/v1/assets/*", .prepare = prepare_asset, .examine = examine_asset, .cacheable = true},
    {METHOD_GET, "/v1/preview/*", .prepare = prepare_preview, .cacheable = true},
    {METHOD_GET, "/v1/diff", .prepare = prepare_diff},
    {METHOD_GET, "/v1/templates/*", .prepare = prepare_template, .cacheable = true},
    {METHOD_POST, "/v1/templates/*", .prepare = prepare_template},
    {METHOD_GET, "/v1/inspect/*", .prepare = prepare_inspect_asset, .examine = examine_inspect_asset,
     .perform = perform_inspect},
    {METHOD_POST, "/v1/inspect", .prepare = prepare_inspect_body, .perform = perform_inspect},
    {METHOD_GET, "/v1/capabilities", .prepare = prepare_capabilities},
    {METHOD_GET, "/healthz", .open = true, .answer = answer_health},
    {METHOD_GET, "/readyz", .open = true, .answer = answer_readiness},
    {METHOD_GET, "/metrics", .answer = answer_metrics},
    {METHOD_GET, "/openapi.json", .open = true, .prepare = prepare_openapi},
    {METHOD_GET, "/", .open = true, .answer = answer_playground},
    {METHOD_GET, "/gallery", .open = true, .answer = answer_gallery},
    {METHOD_GET, "/playground/*", .open = true, .answer = answer_playground},
    {0},
};
_Static_assert(COUNT_OF(routes) <= MAX_ROUTES, "raise MAX_ROUTES");
