/* POST /v1/composite. */
#include "server/routes/handlers.h"
#include "server/template/template.h"

bool prepare_composite(struct request *request, struct error *error)
{
    return parse_scene_or_template(request->body, &request->service->settings->scene_limits, &request->parsed,
                                   error);
}

/* Refuses a template, since a small one can expand into a great deal of work. */
bool prepare_plain_scene(struct request *request, struct error *error)
{
    return parse_scene(request->body, &request->service->settings->scene_limits, &request->parsed, error);
}
