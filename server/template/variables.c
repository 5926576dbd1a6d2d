#include "server/template/variables.h"

#include <glib.h>
#include <string.h>

#include "server/scene/document.h"
#include "server/scene/form.h"
#include "server/scene/images.h"

bool variables_declare(struct variables *variables, struct reader *reader, json_t *template)
{
    json_t *declared = enter_member(reader, template, "variables");
    if (declared && !json_is_object(declared))
        return refuse_value(reader, &(struct key){.name = "variables"}, declared,
                            "an object of names and their defaults");
    *variables = (struct variables){reader,        declared ? declared : json_object(),
                                    json_object(), json_object(),
                                    json_object(), json_object()};
    pointer_leave(reader, 0);
    return true;
}

json_t *variable_value(const struct variables *variables, const char *name)
{
    json_t *given = json_object_get(variables->given, name);
    return given ? given : json_object_get(variables->defaults, name);
}

bool is_upload(const struct variables *variables, const json_t *value)
{
    return json_is_string(value) && json_object_get(variables->uploads, json_string_value(value)) == value;
}

static const struct name *names_of(struct reader *reader, json_t *object)
{
    struct name *names = scratch(reader, (json_object_size(object) + 1) * sizeof *names);
    void *member = json_object_iter(object);
    for (int i = 0; member; member = json_object_iter_next(object, member), i++)
        names[i] = (struct name){json_object_iter_key(member), i};
    return names;
}

bool refuse_unknown_variable(const struct variables *variables, const char *name)
{
    struct reader *reader = variables->reader;
    if (json_object_size(variables->defaults) == 0)
        return refuse(reader, "\"%.60s\" is not a variable, as the template declares no \"variables\".",
                      name);
    return refuse(reader, "\"%.60s\" is not a variable of the template; %s", name,
                  name_advice(names_of(reader, variables->defaults), name).text);
}

static void enter_variable(struct reader *reader, const char *name)
{
    pointer_leave(reader, 0);
    pointer_enter(reader, "variables");
    pointer_enter(reader, name);
}

/* A tag such as "[WIP]" is text, but what starts as JSON must be JSON to its end. */
static bool looks_like_json(const char *text)
{
    if (*text != '[' && *text != '{')
        return false;
    char next = text[1 + strspn(text + 1, " \t\r\n")];
    return next &&
           (strchr("\"[]{}", next) || (*text == '[' && text[strspn(text, "[]0123456789.,- ")] == '\0'));
}

static json_t *load_value(struct reader *reader, const char *name, const json_t *text)
{
    size_t nbytes = json_string_length(text);
    json_t *value =
        document_load(reader, (uint8_t *)keep_copy(reader, json_string_value(text), nbytes), nbytes);
    if (!value && reader->error->status == STATUS_MALFORMED)
        refuse(reader, "The value of \"%.60s\" is at fault. %s", name, reader->error->detail);
    return value;
}

json_t *variable_structure(const struct variables *variables, const char *name)
{
    json_t *value = variable_value(variables, name);
    if (json_is_string(value) && looks_like_json(json_string_value(value)) &&
        (value = load_value(variables->reader, name, value)))
        json_object_set_nocheck(variables->given, name, value);
    return value;
}

static bool give_value(struct variables *variables, const char *name, json_t *value)
{
    enter_variable(variables->reader, name);
    if (!json_object_get(variables->defaults, name))
        return refuse_unknown_variable(variables, name);
    if (json_object_get(variables->given, name))
        return refuse(variables->reader, "The variable \"%.60s\" is given twice; give it once.", name);
    json_object_set_nocheck(variables->given, name, value);
    pointer_leave(variables->reader, 0);
    return true;
}

/* An empty item adds nothing, so that a query can give an empty list. */
static bool give_item(struct variables *variables, const char *name, json_t *item)
{
    json_t *list = json_object_get(variables->lists, name);
    if (!list) {
        if (!give_value(variables, name, list = json_array()))
            return false;
        json_object_set_nocheck(variables->lists, name, list);
    }
    if (!json_is_string(item) || json_string_length(item) > 0)
        json_array_append(list, item);
    return true;
}

/* Text has no types, so it is read as the variable's default suggests. */
static bool give_text(struct variables *variables, const char *name, const char *text, size_t nbytes)
{
    struct reader *reader = variables->reader;
    json_t *preset = json_object_get(variables->defaults, name), *value = json_stringn_nocheck(text, nbytes);
    enter_variable(reader, name);
    if (!charge_scene(reader, nbytes))
        return false;
    if (preset && !g_utf8_validate_len(text, nbytes, NULL))
        return refuse(reader, "The value of \"%.60s\" must be UTF-8 text.", name);
    bool is_json = json_is_object(preset)
                       ? nbytes > 0
                       : json_is_array(preset) && looks_like_json(json_string_value(value));
    if (is_json && !(value = load_value(reader, name, value)))
        return false;
    pointer_leave(reader, 0);
    return json_is_array(preset) && !json_is_array(value) ? give_item(variables, name, value)
                                                          : give_value(variables, name, value);
}

/* Clients that are generated from the OpenAPI document may send variables[NAME]. */
static const char *name_in_query(const struct variables *variables, const char *name)
{
    static const char prefix[] = "variables[";
    if (!g_str_has_prefix(name, prefix) || !g_str_has_suffix(name, "]") ||
        json_object_get(variables->defaults, name))
        return name;
    return scratch_print(variables->reader, "%.*s", (int)(strlen(name) - sizeof prefix),
                         name + strlen(prefix));
}

bool variables_take_query(struct variables *variables, const struct parameter *query, int count)
{
    struct reader *reader = variables->reader;
    for (int i = 0; i < count; i++) {
        const char *name = name_in_query(variables, query[i].name), *value = query[i].value;
        bool declared = json_object_get(variables->defaults, name);
        bool versions_the_link = !declared && strcmp(name, "v") == 0;
        if (versions_the_link || give_text(variables, name, value, strlen(value)))
            continue;
        bool cut_from_a_value = i > 0 && !*value && !declared;
        return cut_from_a_value &&
               refuse(reader, "%s An & within a value is written %%26.", reader->error->detail);
    }
    return true;
}

static bool take_part(struct reader *reader, struct part *part, void *context)
{
    struct variables *variables = context;
    const char *text = (const char *)part->bytes;
    if (!part->is_file && !part->base64 && g_utf8_validate_len(text, part->nbytes, NULL))
        return give_text(variables, part->name, text, part->nbytes);
    json_t *preset = json_object_get(variables->defaults, part->name);
    struct part entry = *part;
    if (json_is_array(preset))
        snprintf(entry.name, sizeof entry.name, "%.200s.%zu", part->name,
                 json_array_size(json_object_get(variables->lists, part->name)));
    if (!images_add_upload(reader, &entry))
        return false;
    json_t *upload = json_string_nocheck(entry.name);
    json_object_set_nocheck(variables->uploads, entry.name, upload);
    return !preset || (json_is_array(preset) ? give_item : give_value)(variables, part->name, upload);
}

bool variables_take_body(struct variables *variables, struct body body)
{
    struct reader *reader = variables->reader;
    if (body.nbytes == 0)
        return true;
    if (is_multipart(body.content_type))
        return form_visit(reader, body, take_part, variables);
    json_t *values = document_load(reader, body.bytes, body.nbytes);
    if (!values)
        return false;
    if (!json_is_object(values))
        return refuse(reader, "The values must be a JSON object, with a key for each variable.");
    for (void *member = json_object_iter(values); member; member = json_object_iter_next(values, member))
        if (!json_is_null(json_object_iter_value(member)) &&
            !give_value(variables, json_object_iter_key(member), json_object_iter_value(member)))
            return false;
    return true;
}

bool variables_check_required(const struct variables *variables)
{
    json_t *defaults = variables->defaults;
    for (void *member = json_object_iter(defaults); member;
         member = json_object_iter_next(defaults, member)) {
        const char *name = json_object_iter_key(member);
        if (json_is_null(variable_value(variables, name))) {
            enter_variable(variables->reader, name);
            return refuse(variables->reader, "The template needs a value for its variable \"%.60s\".", name);
        }
    }
    return true;
}

static const struct name *names_for_uploads(const struct variables *variables)
{
    struct reader *reader = variables->reader;
    json_t *known = json_copy(variables->image_names);
    for (const struct name *entry = names_of(reader, reader->entries); entry->text; entry++)
        if (images_entry_is_used(reader, entry->text))
            json_object_set_nocheck(known, entry->text, json_true());
    return names_of(reader, known);
}

/* A misspelt upload would otherwise leave the template's own picture in its place, with no word said. */
bool variables_check_uploads_used(const struct variables *variables)
{
    struct reader *reader = variables->reader;
    for (const struct name *upload = names_of(reader, variables->uploads); upload->text; upload++) {
        const char *name = upload->text;
        if (images_entry_is_used(reader, name))
            continue;
        const struct name *names = names_for_uploads(variables);
        pointer_enter(reader, "images");
        pointer_enter(reader, name);
        if (!names->text || json_object_get(variables->defaults, name))
            return refuse(
                reader,
                "The template uses no image named \"%.60s\"; send values as UTF-8 text, not as files.", name);
        return refuse(reader, "The template uses no image named \"%.60s\"; %s", name,
                      name_advice(names, name).text);
    }
    return true;
}
