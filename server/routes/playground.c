/* GET /, GET /gallery, and the two pages' files under /playground/. */
#include "server/routes/handlers.h"
#include "server/web/files.h"

/* Pictures are shown from blobs. Trusted Types, with no policy, keep any text from becoming markup. */
static const char policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

static bool reply_web_file(struct request *request, const char *name, struct error *error)
{
    const struct web_file *file = web_file_find(name);
    if (!file)
        return fail(error, STATUS_NOT_FOUND, "The playground has no file %.100s; its page is at /.", name);
    reply_bytes(&request->reply, file->media_type, file->start, (size_t)(file->end - file->start));
    reply_header(&request->reply, "Content-Security-Policy", "%s", policy);
    /* So that an upgrade never mixes old modules with new. */
    reply_header(&request->reply, "Cache-Control", "no-cache");
    return true;
}

bool answer_playground(struct request *request, struct error *error)
{
    return reply_web_file(request, *request->subpath ? request->subpath : "index.html", error);
}

bool answer_gallery(struct request *request, struct error *error)
{
    return reply_web_file(request, "gallery.html", error);
}
