#include "server/scene/query.h"

#include <string.h>

#include "server/scene/parse.h"
#include "server/scene/scene.h"

static bool add_parameter(struct reader *reader, json_t *object, const struct parameter *parameter)
{
    const char *name = parameter->name, *dot = strchr(name, '.');
    if (dot) {
        const char *outer = scratch_print(reader, "%.*s", (int)(dot - name), name);
        if (!json_object_get(object, outer))
            json_object_set_new_nocheck(object, outer, json_object());
        object = json_object_get(object, outer);
        name = dot + 1;
    }
    if (!json_is_object(object) || json_object_get(object, name))
        return refuse(reader, "The parameter \"%.60s\" is given twice; give it once.", parameter->name);
    json_t *value = json_string(parameter->value);
    if (!value)
        return refuse(reader, "The value of \"%.60s\" must be UTF-8 text.", parameter->name);
    /* A form sends the fields that were left empty too. */
    json_object_set_new_nocheck(object, name, parameter->value[0] ? value : json_null());
    return true;
}

json_t *query_object(struct reader *reader, const struct asset_query *query)
{
    json_t *object = json_object();
    for (int i = 0; i < query->count; i++)
        if (!add_parameter(reader, object, &query->parameters[i]))
            return NULL;
    return object;
}

json_t *query_source(const struct asset_query *query)
{
    return json_pack("{s:o}", "asset", json_string_nocheck(query->path));
}

static bool read_asset_query(struct reader *reader, const void *job)
{
    json_t *output = query_object(reader, job);
    return output && read_scene(reader, json_pack("{s:[{s:o}],s:o}", "layers", "image", query_source(job),
                                                  "output", output));
}

bool parse_asset_query(const char *path, const struct parameter *query, int query_count,
                       const struct scene_limits *limits, struct parsed_scene *parsed, struct error *error)
{
    return reader_run(read_asset_query, &(struct asset_query){path, query, query_count}, limits, parsed,
                      error);
}
