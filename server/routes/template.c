/* GET and POST /v1/templates/NAME. */
#include "server/template/template.h"
#include "server/routes/handlers.h"

bool prepare_template(struct request *request, struct error *error)
{
    if (request->route->cacheable) {
        if (!(request->template_evidence = ARENA_NEW(&request->arena, struct evidence, 1)))
            return fail_memory(error);
        evidence_begin(request->template_evidence);
    }
    struct held_blob template;
    if (!sources_read_template(request->service->sources, request->subpath, &request->deadline, &template,
                               request->template_evidence, error))
        return false;
    blob_get_digest(template.blob, request->template_digest);

    bool parsed =
        parse_template(template.blob->bytes, template.blob->nbytes, request->query, request->query_count,
                       request->body, &request->service->settings->scene_limits, &request->parsed, error);
    blob_let_go(&template);
    return parsed;
}
