/* POST /v1/composite. */
#include "server/routes/handlers.h"

bool prepare_composite(struct request *request, struct error *error)
{
    return parse_scene(request->body, &request->service->settings->scene_limits, &request->parsed, error);
}
