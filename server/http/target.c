#include "server/http/target.h"

#include <glib.h>
#include <microhttpd.h>

/* In place. */
static bool decode(char *text, struct error *error)
{
    size_t length = MHD_http_unescape(text);
    return length == strlen(text) ||
           fail(error, STATUS_MALFORMED, "The URL has %%00, which no name or value may hold.");
}

static bool parse_query(struct request *request, char *text, struct error *error)
{
    size_t most = 1;
    for (const char *mark = text; (mark = strchr(mark, '&')); mark++)
        most++;
    struct parameter *query = ARENA_NEW(&request->arena, struct parameter, most);
    if (!query)
        return fail_memory(error);
    request->query = query;

    g_strdelimit(text, "+", ' ');
    for (char *value; (value = strsep(&text, "&"));) {
        if (!*value)
            continue;
        char *name = strsep(&value, "=");
        if (!decode(name, error) || (value && !decode(value, error)))
            return false;
        query[request->query_count++] = (struct parameter){name, value ? value : ""};
    }
    return true;
}

/* A client that takes us for its proxy sends a whole URL. */
static const char *without_origin(const char *target)
{
    const char *authority = target[0] == '/' ? NULL : strstr(target, "://");
    return authority ? strchrnul(authority + strlen("://"), '/') : target;
}

bool target_parse(struct request *request, const char *target, struct error *error)
{
    request->target = request->path = "";
    target = without_origin(target);
    size_t nbytes = strlen(target) + 1;
    char *copies = arena_allocate(&request->arena, 2 * nbytes);
    if (!copies)
        return fail_memory(error);
    request->target = memcpy(copies, target, nbytes);

    char *query = memcpy(copies + nbytes, target, nbytes);
    char *path = strsep(&query, "?");
    request->path = path;
    return decode(path, error) && (!query || parse_query(request, query, error));
}
