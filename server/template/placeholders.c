#include "server/template/placeholders.h"

#include <glib.h>
#include <string.h>

#include "server/scene/document.h"

enum { MAX_PATH_NBYTES = 127 };

struct placeholder {
    const char *start, *end;
    bool spans_segments; /* It was written {{+name}}. */
    bool in_query;       /* A question mark comes before it. */
    char path[MAX_PATH_NBYTES + 1];
};

/* Braces around anything but a short name are ordinary text. */
static bool find_placeholder(const struct scope *scope, const char *text, struct placeholder *found)
{
    for (; (text = strchr(text, '{')); text++) {
        if (text[1] != '{')
            continue;
        const char *name = text + 2 + strspn(text + 2, " ");
        size_t length = strcspn(name, "{}");
        const char *closing = name + length;
        while (length > 0 && name[length - 1] == ' ')
            length--;
        if (length == 0 || length > MAX_PATH_NBYTES || strncmp(closing, "}}", 2) != 0)
            continue;
        *found = (struct placeholder){.start = text, .end = closing + 2};
        memcpy(found->path, name, length);
        found->spans_segments = *name == '+' && !variable_value(scope->variables, found->path);
        if (found->spans_segments)
            memmove(found->path, found->path + 1, length);
        return true;
    }
    return false;
}

/* The value as text. NULL on failure, as for a list. `path` is for the error. */
static json_t *value_as_string(struct reader *reader, const char *path, json_t *value)
{
    if (json_is_string(value))
        return value;
    if (is_empty(value))
        return json_string("");
    if (json_is_boolean(value))
        return json_string(json_is_true(value) ? "true" : "false");
    if (json_is_integer(value))
        return json_string(scratch_print(reader, "%" JSON_INTEGER_FORMAT, json_integer_value(value)));
    if (json_is_real(value))
        return json_string(scratch_print(reader, "%.15g", json_real_value(value)));
    if (json_is_array(value))
        refuse(reader, "\"%s\" is a list, which cannot stand here; repeat over it with \"each\".", path);
    else
        refuse(reader, "\"%s\" is an object, and a value never adds keys; name a member, as in {{%s.name}}.",
               path, path);
    return NULL;
}

static const char *percent_encoded(struct reader *reader, const char *text, const char *kept)
{
    /* The copy is allocated first, since that may not return. */
    char *copy = scratch(reader, 3 * strlen(text) + 1);
    g_autofree char *encoded = g_uri_escape_string(text, kept, false);
    return memcpy(copy, encoded, strlen(encoded) + 1);
}

/* Safe between tags and in an attribute. XML has no way to write most control characters. */
static const char *xml_escaped(struct reader *reader, const char *text)
{
    char *escaped = scratch(reader, 5 * strlen(text) + 1), *end = escaped;
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            end += snprintf(end, 6, "&#%d;", *text);
        else if ((uint8_t)*text >= ' ' || strchr("\t\r\n", *text))
            *end++ = *text;
    }
    return escaped;
}

static bool check_segments(struct reader *reader, const struct placeholder *found, const char *value)
{
    bool fits = !strpbrk(value, found->spans_segments ? "\\" : "/\\");
    for (const char *segment = value; fits && *segment; segment += *segment == '/') {
        size_t length = strcspn(segment, "/");
        fits = length == 0 || length > 2 || strspn(segment, ".") < length;
        segment += length;
    }
    return fits || refuse(reader, "The variable \"%s\" is part of a path, so it must be %s, not \"%.60s\".",
                          found->path,
                          found->spans_segments ? "names between slashes, with no \".\", \"..\" or backslash"
                                                : "one name with no slash",
                          value);
}

/* What takes the placeholder's place in the string `text`; NULL on failure. */
static const char *escape(struct reader *reader, const char *value, enum syntax syntax, const char *text,
                          const struct placeholder *found)
{
    if (syntax == SYNTAX_XML)
        return xml_escaped(reader, value);
    if (syntax == SYNTAX_IMAGE && g_ascii_strncasecmp(text, "data:image/svg", 14) == 0 &&
        !memmem(text, strnlen(text, 64), ";base64,", 8))
        return percent_encoded(reader, xml_escaped(reader, value), NULL);
    if (syntax != SYNTAX_PATH && syntax != SYNTAX_URL)
        return value;
    bool in_query = syntax == SYNTAX_URL && found->in_query;
    if (!in_query && !check_segments(reader, found, value))
        return NULL;
    return syntax == SYNTAX_URL ? percent_encoded(reader, value, in_query ? NULL : "/") : value;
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

/* NULL on failure. */
static const char *text_of(const struct scope *scope, const char *path)
{
    struct reader *reader = scope->variables->reader;
    json_t *value = scope_find(scope, path), *string = value ? value_as_string(reader, path, value) : NULL;
    /* plain_value counts a long string itself. */
    if (!string || (!long_string_of(string) && !charge_scene(reader, json_string_length(string))))
        return NULL;
    return json_string_value(plain_value(reader, string));
}

/* `found` is the first placeholder of `text`. */
static json_t *interpolate(const struct scope *scope, const char *text, struct placeholder *found,
                           enum syntax syntax)
{
    struct reader *reader = scope->variables->reader;
    struct builder filled = {.text = scratch(reader, 1)};
    const char *rest = text, *query = strchrnul(text, '?');
    do {
        found->in_query = query < found->start;
        const char *value = text_of(scope, found->path);
        if (!value || !(value = escape(reader, value, syntax, text, found)))
            return NULL;
        append(reader, &filled, rest, (size_t)(found->start - rest));
        append(reader, &filled, value, strlen(value));
        rest = found->end;
    } while (find_placeholder(scope, rest, found));
    append(reader, &filled, rest, strlen(rest));
    return json_stringn_nocheck(filled.text, filled.length);
}

/* Counts a value that goes into the scene as it is, and refuses any object in it. */
static bool admit(struct reader *reader, const char *path, json_t *value)
{
    if (json_is_object(value))
        return value_as_string(reader, path, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!admit(reader, path, json_array_get(value, i)))
            return false;
    return charge_scene(reader, 1 + json_string_length(value));
}

/* A long string or an upload stays the value that it is, so that a payload is neither copied nor counted. */
static json_t *whole_value(const struct scope *scope, const char *path, enum syntax syntax)
{
    struct variables *variables = scope->variables;
    json_t *value = scope_find(scope, path);
    if (!value)
        return NULL;
    if (syntax != SYNTAX_TEXT && variable_value(variables, path))
        json_object_set_nocheck(variables->image_names, path, json_true());
    if (is_empty(value))
        return json_null();
    if (!json_is_array(value) || syntax != SYNTAX_TEXT)
        value = value_as_string(variables->reader, path, value);
    return value && admit(variables->reader, path, value) ? value : NULL;
}

static bool may_have_placeholders(const struct raw_string *raw)
{
    return memchr(raw->text, '{', raw->nbytes) || memmem(raw->text, raw->nbytes, "\\u007", 5);
}

json_t *fill_placeholders(const struct scope *scope, json_t *string, enum syntax syntax)
{
    struct reader *reader = scope->variables->reader;
    struct long_string *long_string = long_string_of(string);
    if (long_string && (long_string->has_no_braces || !may_have_placeholders(&long_string->raw))) {
        long_string->has_no_braces = true;
        return string;
    }
    string = plain_value(reader, string);
    const char *text = json_string_value(string);
    struct placeholder found;
    if (!text || !find_placeholder(scope, text, &found))
        return string;
    bool whole = found.start == text && !*found.end;
    if (whole && syntax != SYNTAX_XML && !(syntax == SYNTAX_PATH && found.spans_segments))
        return whole_value(scope, found.path, syntax);
    return interpolate(scope, text, &found, syntax);
}
