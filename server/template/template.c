#include "server/template/template.h"

#include <string.h>

#include "server/scene/document.h"
#include "server/scene/form.h"
#include "server/scene/scene.h"
#include "server/settings/quantity.h"
#include "server/template/expand.h"
#include "server/wire/multipart.h"

enum { MAX_AGE_SECONDS = 365 * 24 * 60 * 60 };

/* It is not filled, so that no client decides how long its own picture is cached. */
static bool read_max_age(struct reader *reader, json_t *template)
{
    json_t *value = enter_member(reader, template, "max_age");
    if (!value)
        return true;
    double *seconds = &reader->parsed->max_age;
    *seconds = json_number_value(value);
    bool read =
        json_is_number(value) ||
        (json_is_string(value) && quantity_parse(json_string_value(value), DIMENSION_SECONDS, seconds));
    if (!read || *seconds < 0 || *seconds > MAX_AGE_SECONDS)
        return refuse_value(reader, &(struct key){.name = "max_age"}, value,
                            "seconds, or a time such as \"10m\" or \"24h\", of at most a year");
    reader->parsed->has_max_age = true;
    pointer_leave(reader, 0);
    return true;
}

/* The top of a template without the keys that only a template has. */
static json_t *scene_part(json_t *template)
{
    if (!json_is_object(template))
        return template;
    json_t *scene = json_object();
    for (void *member = json_object_iter(template); member;
         member = json_object_iter_next(template, member)) {
        const char *key = json_object_iter_key(member);
        if (!same_name(key, "variables") && !same_name(key, "max_age"))
            json_object_set_nocheck(scene, key, json_object_iter_value(member));
    }
    return scene;
}

static bool read_filled(struct variables *variables, json_t *template)
{
    struct reader *reader = variables->reader;
    if (!variables_check_required(variables) || !read_max_age(reader, template))
        return false;
    json_t *scene = expand_template(variables, scene_part(template));
    return scene && read_scene(reader, scene) && variables_check_uploads_used(variables);
}

static bool take_posted_body(struct variables *variables, struct body body)
{
    struct error *error = variables->reader->error;
    if (variables_take_body(variables, body))
        return true;
    bool of_another_kind =
        error->status == STATUS_MALFORMED && !is_multipart(body.content_type) && body.bytes[0] != '{';
    return of_another_kind &&
           fail(error, STATUS_MALFORMED,
                "%s The body must be a JSON object or a multipart form, as from curl -F.", error->detail);
}

struct template_job {
    const uint8_t *template;
    size_t template_nbytes;
    const struct parameter *query;
    int query_count;
    struct body values;
};

static bool read_template(struct reader *reader, const void *context)
{
    const struct template_job *job = context;
    uint8_t *copy =
        job->template_nbytes ? (uint8_t *)keep_copy(reader, job->template, job->template_nbytes) : NULL;
    json_t *root = document_load(reader, copy, job->template_nbytes);
    if (!root && reader->error->status == STATUS_MALFORMED)
        return refuse(reader, "The template's file is at fault. %s", reader->error->detail);
    struct variables variables;
    return root && variables_declare(&variables, reader, root) &&
           variables_take_query(&variables, job->query, job->query_count) &&
           take_posted_body(&variables, job->values) && read_filled(&variables, root);
}

bool parse_template(const uint8_t *template, size_t template_nbytes, const struct parameter *query,
                    int query_count, struct body values, const struct scene_limits *limits,
                    struct parsed_scene *parsed, struct error *error)
{
    struct template_job job = {template, template_nbytes, query, query_count, values};
    return reader_run(read_template, &job, limits, parsed, error);
}

static bool is_template(json_t *root)
{
    return has_member(root, "variables") || has_member(root, "max_age");
}

static bool read_posted(struct reader *reader, const void *context)
{
    json_t *root = form_load_scene(reader, *(const struct body *)context);
    if (!root)
        return false;
    if (!is_template(root))
        return read_scene(reader, root);
    struct variables variables;
    return variables_declare(&variables, reader, root) && read_filled(&variables, root);
}

bool parse_scene_or_template(struct body body, const struct scene_limits *limits, struct parsed_scene *parsed,
                             struct error *error)
{
    return reader_run(read_posted, &body, limits, parsed, error);
}

static bool read_scene_file(struct reader *reader, const void *context)
{
    const struct scene_file *file = context;
    reader->parsed->scene.output.file.format = file->format;
    json_t *root = document_load(reader, file->text.bytes, file->text.nbytes);
    if (!root)
        return false;
    if (!is_template(root) && !file->values.nbytes && !file->override_count)
        return read_scene(reader, root);
    struct variables variables;
    if (!variables_declare(&variables, reader, root))
        return false;
    if (!variables_take_body(&variables, file->values))
        return reader->error->status == STATUS_MALFORMED &&
               refuse(reader, "The file of values is at fault. %s", reader->error->detail);
    for (int i = 0; i < file->override_count; i++)
        json_object_del(variables.given, file->overrides[i].name);
    return variables_take_query(&variables, file->overrides, file->override_count) &&
           read_filled(&variables, root);
}

bool parse_scene_file(const struct scene_file *file, const struct scene_limits *limits,
                      struct parsed_scene *parsed, struct error *error)
{
    return reader_run(read_scene_file, file, limits, parsed, error);
}
