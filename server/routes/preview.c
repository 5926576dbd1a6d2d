/* GET /v1/preview/PATH: a sheet of one asset under several blends. */
#include "server/routes/handlers.h"

bool prepare_preview(struct request *request, struct error *error)
{
    request_drop_parameter(request, "v");
    return parse_preview_query(request->subpath, request->query, request->query_count,
                               &request->service->settings->scene_limits, &request->parsed, error);
}
