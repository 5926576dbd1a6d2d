/* GET /openapi.json. */
#include <string.h>

#include "server/routes/handlers.h"
#include "server/scene/openapi.h"

bool prepare_openapi(struct request *request, struct error *error)
{
    char *document = request->reply.allocation = openapi_document();
    if (!document)
        return fail_memory(error);
    reply_bytes(&request->reply, "application/json", document, strlen(document));
    return true;
}
