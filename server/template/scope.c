#include "server/template/scope.h"

#include <stdlib.h>
#include <string.h>

bool is_empty(const json_t *value)
{
    return json_is_null(value) || (json_is_string(value) && json_string_length(value) == 0) ||
           (json_is_array(value) && json_array_size(value) == 0);
}

static bool starts_with_name(const char *path, const char *name)
{
    size_t length = strlen(name);
    return strncmp(path, name, length) == 0 && (path[length] == '\0' || path[length] == '.');
}

/* The innermost repeat whose item the path starts at; or NULL. */
static const struct scope *repeat_of(const struct scope *scope, const char *path)
{
    while (scope->outer && !starts_with_name(path, scope->name))
        scope = scope->outer;
    return scope->outer ? scope : NULL;
}

/* NULL if the value has no parts. */
static json_t *part_of(json_t *value, const char *name, size_t length)
{
    json_t *part = NULL;
    if (json_is_object(value))
        part = json_object_getn(value, name, length);
    else if (json_is_array(value) && length > 0 && strspn(name, "0123456789") == length)
        part = json_array_get(value, strtoul(name, NULL, 10));
    else if (json_is_array(value) && starts_with_name(name, "length"))
        part = json_integer((json_int_t)json_array_size(value));
    else if (!is_empty(value))
        return NULL;
    return part ? part : json_null();
}

/* `rest` is the end of `path` from a dot on, or empty. */
static json_t *follow(struct reader *reader, json_t *value, const char *path, const char *rest)
{
    for (size_t length; value && *rest; rest += 1 + length) {
        length = strcspn(rest + 1, ".");
        if (!(value = part_of(value, rest + 1, length)))
            refuse(reader, "\"%.60s\" needs \"%.*s\" to be an object.", path, (int)(rest - path), path);
    }
    return value;
}

static json_t *find(const struct scope *scope, const char *path, bool structured)
{
    const struct variables *variables = scope->variables;
    const struct scope *repeat = repeat_of(scope, path);
    if (repeat)
        return follow(variables->reader, repeat->item, path, path + strlen(repeat->name));
    if (scope->outer && strcmp(path, "index") == 0)
        return scope->index;
    /* A variable's own name may have dots in it. */
    size_t length = variable_value(variables, path) ? strlen(path) : strcspn(path, ".");
    const char *name = path[length] ? scratch_print(variables->reader, "%.*s", (int)length, path) : path;
    json_t *value = variable_value(variables, name);
    if (!value) {
        refuse_unknown_variable(variables, name);
        return NULL;
    }
    if (structured || path[length])
        value = variable_structure(variables, name);
    return follow(variables->reader, value, path, path + length);
}

json_t *scope_find(const struct scope *scope, const char *path)
{
    return find(scope, path, false);
}

json_t *scope_find_list(const struct scope *scope, const char *path, const char **label)
{
    struct reader *reader = scope->variables->reader;
    const struct scope *repeat = repeat_of(scope, path);
    *label = repeat ? scratch_print(reader, "%s%s", repeat->label, path + strlen(repeat->name)) : path;
    json_t *list = find(scope, path, true);
    if (!list || json_is_array(list) || is_empty(list))
        return list;
    refuse(reader, "\"each\" needs \"%.60s\" to be a list.", *label);
    return NULL;
}
