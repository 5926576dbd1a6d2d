#include "server/template/variables.h"

#include <glib.h>
#include <string.h>

#include "core/runtime/names.h"
#include "server/scene/document.h"

enum { MAX_NAME_NBYTES = 127 };

struct placeholder {
    const char *start, *end;
    char name[MAX_NAME_NBYTES + 1];
};

/* Braces around anything but a short name are ordinary text. */
static bool find_placeholder(const char *text, struct placeholder *found)
{
    for (; (text = strchr(text, '{')); text++) {
        if (text[1] != '{')
            continue;
        const char *name = text + 2 + strspn(text + 2, " ");
        size_t length = strcspn(name, "{}");
        const char *closing = name + length;
        while (length > 0 && name[length - 1] == ' ')
            length--;
        if (length == 0 || length > MAX_NAME_NBYTES || strncmp(closing, "}}", 2) != 0)
            continue;
        *found = (struct placeholder){.start = text, .end = closing + 2};
        memcpy(found->name, name, length);
        return true;
    }
    return false;
}

struct variable *whole_variable(struct reader *reader, const json_t *string)
{
    const char *text = json_string_value(string);
    struct placeholder found;
    if (!reader->variables || !find_placeholder(text, &found) || found.start != text || *found.end)
        return NULL;
    return map_get(reader->variables, found.name);
}

bool refuse_unknown_variable(struct reader *reader, const char *name)
{
    size_t count = json_object_size(reader->variables);
    if (count == 0)
        return refuse(reader, "\"%.60s\" is not a variable, as the template declares no \"variables\".",
                      name);
    struct name *names = scratch(reader, (count + 1) * sizeof *names);
    void *member = json_object_iter(reader->variables);
    for (int i = 0; member; member = json_object_iter_next(reader->variables, member), i++)
        names[i] = (struct name){json_object_iter_key(member), i};
    return refuse(reader, "\"%.60s\" is not a variable of the template; %s", name,
                  name_advice(names, name).text);
}

static const char *percent_encoded(struct reader *reader, const char *text)
{
    char *encoded = scratch(reader, 3 * strlen(text) + 1), *end = encoded;
    for (; *text; text++) {
        if (g_ascii_isalnum(*text) || strchr("-._~", *text))
            *end++ = *text;
        else
            end += snprintf(end, 4, "%%%02X", (uint8_t)*text);
    }
    return encoded;
}

/* What takes the placeholder's place; NULL on failure. */
static const char *value_for(struct reader *reader, const char *name, enum filling filling, bool in_query)
{
    const struct variable *variable = map_get(reader->variables, name);
    if (!variable) {
        refuse_unknown_variable(reader, name);
        return NULL;
    }
    const char *value = json_string_value(plain_value(reader, variable->value));
    if (!value || filling == FILL_AS_TEXT)
        return value;
    if (!in_query && (strpbrk(value, "/\\") || strcmp(value, ".") == 0 || strcmp(value, "..") == 0)) {
        refuse(reader,
               "The variable \"%s\" is part of a path, so it must be one name with no slash, not \"%.60s\".",
               name, value);
        return NULL;
    }
    return filling == FILL_AS_URL ? percent_encoded(reader, value) : value;
}

struct builder {
    char *text;
    size_t length, capacity;
};

static void append(struct reader *reader, struct builder *builder, const char *text, size_t length)
{
    if (builder->length + length >= builder->capacity) {
        builder->capacity = 2 * (builder->length + length) + 1;
        builder->text = memcpy(scratch(reader, builder->capacity), builder->text, builder->length);
    }
    memcpy(builder->text + builder->length, text, length);
    builder->length += length;
}

json_t *fill_variables(struct reader *reader, json_t *string, enum filling filling)
{
    string = plain_value(reader, string);
    const char *text = json_string_value(string);
    struct placeholder found;
    if (!text || !reader->variables || !find_placeholder(text, &found))
        return string;
    if (filling == FILL_AS_URL && whole_variable(reader, string))
        filling = FILL_AS_TEXT;
    const char *query = filling == FILL_AS_URL ? strchr(text, '?') : NULL;
    struct builder filled = {.text = scratch(reader, 1)};
    do {
        const char *value = value_for(reader, found.name, filling, query && query < found.start);
        if (!value || !charge_scene(reader, strlen(value)))
            return NULL;
        append(reader, &filled, text, (size_t)(found.start - text));
        append(reader, &filled, value, strlen(value));
        text = found.end;
    } while (find_placeholder(text, &found));
    append(reader, &filled, text, strlen(text));
    return json_stringn_nocheck(filled.text, filled.length);
}
