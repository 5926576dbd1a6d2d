#include "server/scene/parameters.h"

#include <string.h>

struct parameter_list {
    struct reader *reader;
    json_t *components;
    json_t *parameters; /* By name. */
};

/* What a {"$ref"} leads to in one section of the components; NULL for any other value. */
static json_t *follow(const struct parameter_list *listing, const char *section, const json_t *value)
{
    const char *reference = json_string_value(json_object_get(value, "$ref"));
    return reference
               ? json_object_get(json_object_get(listing->components, section), strrchr(reference, '/') + 1)
               : NULL;
}

static json_t *properties_of(const struct parameter_list *listing, const json_t *reference)
{
    return json_object_get(follow(listing, "schemas", reference), "properties");
}

static void add_keys(struct parameter_list *listing, const char *prefix, json_t *properties);

/* Two objects may have a key of the same name, and the parameter then takes the values of both. */
static void add_parameter(struct parameter_list *listing, const char *name, json_t *schema)
{
    json_t *earlier = json_object_get(json_object_get(listing->parameters, name), "schema");
    if (earlier)
        schema = json_pack("{s:[o,o]}", "anyOf", earlier, schema);
    json_object_set_new(
        listing->parameters, name,
        json_pack("{s:s,s:s,s:b,s:o}", "name", name, "in", "query", "explode", false, "schema", schema));
}

/* The keys inside an object follow a dot, as in bloom.blur. */
static void add_key(struct parameter_list *listing, const char *name, json_t *schema)
{
    json_t *forms = json_object_get(schema, "anyOf"), *plain = json_array();
    for (size_t i = 0; i < (forms ? json_array_size(forms) : 1); i++) {
        json_t *form = forms ? json_array_get(forms, i) : schema, *inner = properties_of(listing, form);
        if (!inner)
            json_array_append(plain, form);
        else if (!strchr(name, '.'))
            add_keys(listing, scratch_print(listing->reader, "%s.", name), inner);
    }
    if (json_array_size(plain) == 0 || json_object_get(schema, "x-template"))
        return;
    json_t *narrowed = json_copy(schema);
    if (forms)
        json_object_set(narrowed, "anyOf", plain);
    add_parameter(listing, name, narrowed);
}

static void add_keys(struct parameter_list *listing, const char *prefix, json_t *properties)
{
    for (void *member = json_object_iter(properties); member;
         member = json_object_iter_next(properties, member))
        add_key(listing, scratch_print(listing->reader, "%s%s", prefix, json_object_iter_key(member)),
                json_object_iter_value(member));
}

/* Where an object has choices, the route makes the first, so what is left are the keys that go with that. */
static json_t *keys_left(const struct parameter_list *listing, const json_t *reference)
{
    json_t *keys = json_copy(properties_of(listing, reference));
    json_t *choice = json_array_get(json_object_get(follow(listing, "schemas", reference), "oneOf"), 0);
    json_t *narrowed = json_object_get(choice, "properties");
    json_object_update(keys, narrowed);
    for (void *at = json_object_iter(narrowed); at; at = json_object_iter_next(narrowed, at))
        if (json_is_false(json_object_iter_value(at)))
            json_object_del(keys, json_object_iter_key(at));
    json_object_del(keys, json_string_value(json_array_get(json_object_get(choice, "required"), 0)));
    return keys;
}

static void spell_out(struct parameter_list *listing, json_t *parameters)
{
    listing->parameters = json_object();
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        json_t *listed = json_array_get(parameters, i), *shared = follow(listing, "parameters", listed);
        json_t *parameter = shared ? shared : listed,
               *keys = keys_left(listing, json_object_get(parameter, "schema"));
        if (keys)
            add_keys(listing, "", keys);
        else
            json_object_set(listing->parameters, json_string_value(json_object_get(parameter, "name")),
                            listed);
    }
    json_array_clear(parameters);
    for (void *at = json_object_iter(listing->parameters); at;
         at = json_object_iter_next(listing->parameters, at))
        json_array_append(parameters, json_object_iter_value(at));
}

void spell_out_parameters(struct reader *reader, json_t *document)
{
    struct parameter_list listing = {reader, .components = json_object_get(document, "components")};
    json_t *paths = json_object_get(document, "paths");
    for (void *path = json_object_iter(paths); path; path = json_object_iter_next(paths, path))
        spell_out(&listing,
                  json_object_get(json_object_get(json_object_iter_value(path), "get"), "parameters"));
}
