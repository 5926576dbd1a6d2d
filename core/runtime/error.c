#include "core/runtime/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 4, 0))) static void
describe(struct error *error, enum status status, const char *limit, const char *format, va_list arguments)
{
    /* Built aside, since an argument may be the earlier detail. */
    struct error fresh = {.status = status, .limit = limit};
    vsnprintf(fresh.detail, sizeof fresh.detail, format, arguments);
    *error = fresh;
}

bool fail(struct error *error, enum status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe(error, status, NULL, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_limit(struct error *error, const char *limit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe(error, STATUS_OVER_LIMIT, limit, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_memory(struct error *error)
{
    return fail(error, STATUS_NO_MEMORY, "The server ran out of memory; try again later.");
}

bool fail_at(struct error *error, const char *pointer, const char *layer_name)
{
    if (error->pointer[0] || !pointer)
        return false;
    snprintf(error->pointer, sizeof error->pointer, "%s", pointer);
    if (layer_name) {
        size_t length = strlen(error->detail);
        length -= length > 0 && error->detail[length - 1] == '.';
        snprintf(error->detail + length, sizeof error->detail - length, " (layer \"%.60s\").", layer_name);
    }
    return false;
}
