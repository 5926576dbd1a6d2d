#include "server/http/headers.h"

#include <glib.h>
#include <microhttpd.h>

#include "core/runtime/numbers.h"

static const char *const list_names[] = {"Accept", "If-None-Match", "Content-Encoding",
                                         "Access-Control-Request-Headers"};

static enum MHD_Result add_field(void *context, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind;
    struct headers *headers = context;
    headers->fields[headers->count++] = (struct header_field){name, value ? value : ""};
    return MHD_YES;
}

/* libmicrohttpd 0.9 drops the white space before a value, but not that after it. */
static bool trim(struct header_field *field, struct arena *arena)
{
    int length = (int)strlen(field->value);
    while (length > 0 && g_ascii_isspace(field->value[length - 1]))
        length--;
    if (field->value[length])
        field->value = arena_print(arena, "%.*s", length, field->value);
    return field->value;
}

static struct header_field *find_from(const struct headers *headers, struct header_field *field,
                                      const char *name)
{
    for (; field && field < headers->fields + headers->count; field++)
        if (g_ascii_strcasecmp(field->name, name) == 0)
            return field;
    return NULL;
}

/* Gives the first line of this name the values of them all. */
static bool join(struct headers *headers, const char *name, struct arena *arena)
{
    struct header_field *first = find_from(headers, headers->fields, name);
    if (!first || !find_from(headers, first + 1, name))
        return true;
    g_autoptr(GString) joined = g_string_new(first->value);
    for (struct header_field *field = first; (field = find_from(headers, field + 1, name));)
        g_string_append_printf(joined, ", %s", field->value);
    return (first->value = arena_print(arena, "%s", joined->str));
}

bool headers_read(struct headers *headers, struct MHD_Connection *connection, struct arena *arena)
{
    int count = MHD_get_connection_values(connection, MHD_HEADER_KIND, NULL, NULL);
    struct headers read = {.fields = ARENA_NEW(arena, struct header_field, count + 1)};
    if (!read.fields)
        return false;
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_field, &read);
    for (int i = 0; i < read.count; i++)
        if (!trim(&read.fields[i], arena))
            return false;
    for (int i = 0; i < COUNT_OF(list_names); i++)
        if (!join(&read, list_names[i], arena))
            return false;
    *headers = read;
    return true;
}

const char *headers_find(const struct headers *headers, const char *name)
{
    const struct header_field *field = find_from(headers, headers->fields, name);
    return field ? field->value : NULL;
}
