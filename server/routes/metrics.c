/* GET /metrics. */
#include "server/http/metrics.h"
#include "server/routes/handlers.h"

bool answer_metrics(struct request *request, struct error *error)
{
    char *text = NULL;
    size_t nbytes = 0;
    FILE *stream = open_memstream(&text, &nbytes);
    if (!stream)
        return fail_memory(error);
    metrics_print(stream, request->service);
    bool whole = !ferror(stream);
    whole &= fclose(stream) == 0;
    request->reply.allocation = text;
    if (!whole || !text)
        return fail_memory(error);
    reply_bytes(&request->reply, "text/plain; version=0.0.4; charset=utf-8", text, nbytes);
    reply_header(&request->reply, "Cache-Control", "no-store");
    return true;
}
