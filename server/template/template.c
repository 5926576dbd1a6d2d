/* A template and the values that a request gives its variables. */
#include <glib.h>
#include <string.h>

#include "server/scene/document.h"
#include "server/scene/form.h"
#include "server/scene/images.h"
#include "server/scene/scene.h"
#include "server/template/variables.h"

struct template_job {
    const uint8_t *template;
    size_t template_nbytes;
    const struct parameter *query;
    int query_count;
    struct body values;
};

/* Null leaves the variable as it is. */
static bool set_value(struct reader *reader, const char *name, json_t *value, struct variable *variable)
{
    if (json_is_string(value))
        variable->value = value;
    else if (json_is_boolean(value))
        variable->value = json_string(json_is_true(value) ? "true" : "false");
    else if (json_is_integer(value))
        variable->value =
            json_string(scratch_print(reader, "%" JSON_INTEGER_FORMAT, json_integer_value(value)));
    else if (json_is_real(value))
        variable->value = json_string(scratch_print(reader, "%.15g", json_real_value(value)));
    else if (!json_is_null(value))
        return refuse_value(reader, &(struct key){.name = name}, value, "a string, a number, true or false");
    return true;
}

static bool declare_variables(struct reader *reader, json_t *root)
{
    reader->variables = json_object();
    json_t *declared = enter_member(reader, root, "variables");
    if (declared && !json_is_object(declared))
        return refuse_value(reader, &(struct key){.name = "variables"}, declared,
                            "an object of names and their defaults");
    for (void *member = json_object_iter(declared); member;
         member = json_object_iter_next(declared, member)) {
        const char *name = json_object_iter_key(member);
        struct variable *variable = scratch(reader, sizeof *variable);
        size_t outer = pointer_enter(reader, name);
        if (!set_value(reader, name, json_object_iter_value(member), variable))
            return false;
        pointer_leave(reader, outer);
        map_put(reader->variables, name, variable);
    }
    pointer_leave(reader, 0);
    return true;
}

static void enter_variable(struct reader *reader, const char *name)
{
    pointer_enter(reader, "variables");
    pointer_enter(reader, name);
}

/* `value` is NULL if its bytes were not text. */
static bool give_value(struct reader *reader, const char *name, json_t *value)
{
    struct variable *variable = map_get(reader->variables, name);
    enter_variable(reader, name);
    if (!variable)
        return json_is_null(value) ? (pointer_leave(reader, 0), true) : refuse_unknown_variable(reader, name);
    if (variable->given)
        return refuse(reader, "The variable \"%.60s\" is given twice; give it once.", name);
    if (!value)
        return refuse(reader, "The value of \"%.60s\" must be UTF-8 text.", name);
    variable->given = true;
    if (!set_value(reader, name, value, variable))
        return false;
    pointer_leave(reader, 0);
    return true;
}

/* `context` is an array for the names of the uploads. */
static bool take_part(struct reader *reader, struct part *part, void *context)
{
    const char *text = (const char *)part->bytes;
    struct variable *variable = map_get(reader->variables, part->name);
    if (!part->is_file && !part->base64 && g_utf8_validate_len(text, part->nbytes, NULL))
        return charge_scene(reader, part->nbytes) &&
               give_value(reader, part->name, json_stringn_nocheck(text, part->nbytes));
    if (!images_add_upload(reader, part))
        return false;
    json_array_append_new(context, json_string_nocheck(part->name));
    if (!variable)
        return true;
    variable->uploaded = true;
    return give_value(reader, part->name, json_string(part->name));
}

static bool take_query(struct reader *reader, const struct parameter *query, int count)
{
    for (int i = 0; i < count; i++) {
        const char *name = query[i].name, *value = query[i].value;
        if (!charge_scene(reader, strlen(value)))
            return false;
        if (give_value(reader, name, json_string(value)))
            continue;
        bool cut_from_a_value = i > 0 && !*value && !map_get(reader->variables, name);
        return cut_from_a_value &&
               refuse(reader, "%s An & within a value is written %%26.", reader->error->detail);
    }
    return true;
}

static bool take_body(struct reader *reader, struct body body, json_t *uploads)
{
    if (body.nbytes == 0)
        return true;
    if (is_multipart(body.content_type))
        return form_visit(reader, body, take_part, uploads);
    json_t *values = document_load(reader, body.bytes, body.nbytes);
    if (!values && reader->error->status == STATUS_MALFORMED && body.bytes[0] != '{')
        return fail(reader->error, STATUS_MALFORMED,
                    "%s The body must be a JSON object or a multipart form, as from curl -F.",
                    reader->error->detail);
    if (!values)
        return false;
    if (!json_is_object(values))
        return refuse(reader, "The body must be a JSON object of variables and their values.");
    for (void *member = json_object_iter(values); member; member = json_object_iter_next(values, member))
        if (!give_value(reader, json_object_iter_key(member), json_object_iter_value(member)))
            return false;
    return true;
}

static bool check_required(struct reader *reader)
{
    for (void *at = json_object_iter(reader->variables); at;
         at = json_object_iter_next(reader->variables, at)) {
        const char *name = json_object_iter_key(at);
        const struct variable *variable = map_get(reader->variables, name);
        if (!variable->value) {
            enter_variable(reader, name);
            return refuse(reader, "The template needs a value for its variable \"%.60s\".", name);
        }
    }
    return true;
}

/* The names that an upload may have. */
static const struct name *upload_names(struct reader *reader)
{
    json_t *known = json_copy(reader->variables);
    json_object_update(known, reader->entries);
    struct name *names = scratch(reader, (json_object_size(known) + 1) * sizeof *names);
    int count = 0;
    for (void *at = json_object_iter(known); at; at = json_object_iter_next(known, at)) {
        const char *name = json_object_iter_key(at);
        const struct variable *variable = map_get(reader->variables, name);
        if ((variable && variable->takes_file) || images_entry_is_used(reader, name)) {
            names[count] = (struct name){name, count};
            count++;
        }
    }
    return names;
}

/* A misspelt upload would otherwise leave the template's own picture in its place, with no word said. */
static bool check_uploads_used(struct reader *reader, const json_t *uploads)
{
    for (size_t i = 0; i < json_array_size(uploads); i++) {
        const char *name = json_string_value(json_array_get(uploads, i));
        if (images_entry_is_used(reader, name))
            continue;
        const struct name *names = upload_names(reader);
        pointer_enter(reader, "images");
        pointer_enter(reader, name);
        if (!names->text || map_get(reader->variables, name))
            return refuse(
                reader,
                "The template uses no image named \"%.60s\"; send values as UTF-8 text, not as files.", name);
        return refuse(reader, "The template uses no image named \"%.60s\"; %s", name,
                      name_advice(names, name).text);
    }
    return true;
}

static bool read_template(struct reader *reader, const void *context)
{
    const struct template_job *job = context;
    uint8_t *copy =
        job->template_nbytes ? (uint8_t *)keep_copy(reader, job->template, job->template_nbytes) : NULL;
    json_t *root = document_load(reader, copy, job->template_nbytes), *uploads = json_array();
    if (!root && reader->error->status == STATUS_MALFORMED)
        return refuse(reader, "The template's file is at fault. %s", reader->error->detail);
    if (!root || !declare_variables(reader, root))
        return false;
    return take_query(reader, job->query, job->query_count) && take_body(reader, job->values, uploads) &&
           check_required(reader) && read_scene(reader, root) && check_uploads_used(reader, uploads);
}

bool parse_template(const uint8_t *template, size_t template_nbytes, const struct parameter *query,
                    int query_count, struct body values, const struct scene_limits *limits,
                    struct parsed_scene *parsed, struct error *error)
{
    struct template_job job = {template, template_nbytes, query, query_count, values};
    return reader_run(read_template, &job, limits, parsed, error);
}
