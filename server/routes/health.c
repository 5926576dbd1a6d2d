/* GET /healthz and /readyz. */
#include <string.h>

#include "server/routes/handlers.h"

bool answer_health(struct request *request, struct error *error)
{
    (void)error;
    reply_bytes(&request->reply, "text/plain", "ok\n", strlen("ok\n"));
    reply_header(&request->reply, "Cache-Control", "no-store");
    return true;
}

/* A busy daemon stays ready: under overload, taking each replica out in turn would only load the rest. */
bool answer_readiness(struct request *request, struct error *error)
{
    if (request->service->stopping)
        return fail(error, STATUS_OVERLOADED, "The server is shutting down; use another.");
    return answer_health(request, error);
}
