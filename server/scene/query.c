#include "server/scene/query.h"

#include <string.h>

#include "server/scene/keys.h"

/* Numbers with commas between them, as in "0.5,0.25"; or NULL if the text is anything else. */
static json_t *list_of_numbers(const char *text)
{
    json_t *list = json_array();
    double number;
    for (const char *rest; scan_number(text, &number, &rest); text = rest + 1) {
        json_array_append_new(list, json_real(number));
        if (*rest != ',')
            return !*rest && json_array_size(list) > 1 ? list : NULL;
    }
    return NULL;
}

/* NULL if the text is not UTF-8. */
static json_t *value_of(const char *text)
{
    /* A form sends the fields that were left empty too. */
    if (!text[0])
        return json_null();
    json_t *structured =
        strchr("[{", text[0]) ? json_loads(text, JSON_REJECT_DUPLICATES, NULL) : list_of_numbers(text);
    return structured ? structured : json_string(text);
}

static bool add_parameter(struct reader *reader, json_t *object, const struct parameter *parameter)
{
    const char *name = parameter->name;
    for (const char *dot; json_is_object(object) && (dot = strchr(name, '.')); name = dot + 1) {
        const char *outer = scratch_print(reader, "%.*s", (int)(dot - name), name);
        if (!json_object_get(object, outer))
            json_object_set_new_nocheck(object, outer, json_object());
        object = json_object_get(object, outer);
    }
    if (!json_is_object(object) || json_object_get(object, name))
        return refuse(reader, "The parameter \"%.60s\" is given twice; give it once.", parameter->name);
    json_t *value = value_of(parameter->value);
    if (!value)
        return refuse(reader, "The value of \"%.60s\" must be UTF-8 text.", parameter->name);
    json_object_set_new_nocheck(object, name, value);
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
