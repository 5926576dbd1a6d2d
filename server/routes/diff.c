/* GET /v1/diff: where two assets differ. A kept result would lack the count, so none is kept. */
#include "server/routes/handlers.h"

bool prepare_diff(struct request *request, struct error *error)
{
    request_drop_parameter(request, "v");
    reply_header(&request->reply, "Cache-Control", "no-store");
    return parse_diff_query(request->query, request->query_count, &request->service->settings->scene_limits,
                            &request->parsed, error);
}
