#include "server/scene/schema.h"

#include <string.h>

#include "server/scene/fill.h"
#include "server/scene/images.h"
#include "server/scene/layer.h"
#include "server/scene/scene.h"
#include "server/scene/timing.h"
#include "server/scene/topic.h"

static json_t *quoted_json(struct reader *reader, const char *text)
{
    char *copy = scratch_print(reader, "%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return json_loads(copy, JSON_REJECT_DUPLICATES, NULL);
}

/* The usual names come apart from the rest, so that a menu can be made of them. */
static void add_names(json_t *forms, const struct name *names)
{
    json_t *usual = json_array(), *others = json_array();
    for (const struct name *name = names; name->text; name++)
        json_array_append_new(name_is_usual(names, name) ? usual : others, json_string(name->text));
    json_array_append_new(forms, json_pack("{s:s,s:o}", "type", "string", "enum", usual));
    if (json_array_size(others) > 0)
        json_array_append_new(
            forms, json_pack("{s:s,s:s,s:o}", "title", "Other names", "type", "string", "enum", others));
}

static json_t *json_number(double number)
{
    return number == (double)(json_int_t)number ? json_integer((json_int_t)number) : json_real(number);
}

/* NULL where the struct's own default stands for "absent". */
static json_t *default_of(const struct key *key, const void *field)
{
    if (key->type == &boolean_type)
        return json_boolean(*(const bool *)field);
    if (key->names && key->type != &integer_type) {
        int value = key->size == sizeof(bool) ? *(const bool *)field : *(const int *)field;
        for (const struct name *name = key->names; name->text; name++)
            if (name->value == value)
                return json_string(name->text);
    }
    if (key->type == &sigma_type || key->type == &font_size_type)
        return json_number(*(const double *)field);
    if (key->type != &integer_type && key->type != &number_type)
        return NULL;
    double number = key->type == &integer_type   ? *(const int *)field
                    : key->size == sizeof(float) ? *(const float *)field
                                                 : *(const double *)field;
    return number >= key->min && number <= key->max ? json_number(number) : NULL;
}

static void add_object(struct reader *reader, json_t *schemas, const struct object *object);

static json_t *key_schema(struct reader *reader, json_t *schemas, const struct object *owner,
                          const struct key *key)
{
    json_t *forms = json_array();
    if (key->names)
        add_names(forms, key->names);
    if (key->type->schema)
        json_array_append_new(forms, quoted_json(reader, key->type->schema));
    if (key->object) {
        add_object(reader, schemas, key->object);
        json_array_append_new(
            forms, quoted_json(reader, scratch_print(reader, SCHEMA_OF("%s"), key->object->title)));
    }
    json_t *schema =
        json_array_size(forms) == 1 ? json_array_get(forms, 0) : json_pack("{s:o}", "anyOf", forms);
    json_object_set_new(schema, "description", json_string(key->help));
    if (key->type->read == refuse_template_key)
        json_object_set_new(schema, "x-template", json_true());
    if (key->min < key->max) {
        json_object_set_new(schema, "minimum", json_number(key->min));
        json_object_set_new(schema, "maximum", json_number(key->max));
    }
    json_t *preset = owner->defaults ? default_of(key, (const char *)owner->defaults + key->offset) : NULL;
    /* Generators of types take a key with a "default" to be always there, as it would be in a reply. */
    if (preset)
        json_object_set_new(schema, "x-default", preset);
    return schema;
}

static void add_forms(json_t *forms, json_t *schema)
{
    json_t *own = json_object_get(schema, "anyOf");
    json_array_extend(forms, own ? own : json_pack("[o]", schema));
}

/* For a name that means something else in another kind of layer. */
static json_t *either(struct reader *reader, json_t *first, json_t *second)
{
    json_t *forms = json_array();
    add_forms(forms, first);
    add_forms(forms, second);
    const char *both =
        scratch_print(reader, "%s %s", json_string_value(json_object_get(first, "description")),
                      json_string_value(json_object_get(second, "description")));
    return json_pack("{s:o,s:s,s:o*}", "anyOf", forms, "description", both, "x-default",
                     json_object_get(first, "x-default"));
}

/*
 * What one choice asks besides the object's own `properties`. Every key that cannot go with it is named,
 * since TypeScript's unions let through the keys of their other members.
 */
static json_t *choice_schema(const struct object *object, const struct key *choice, json_t *properties,
                             json_t *key_schemas)
{
    json_t *narrowed = json_object();
    for (int i = 0; i < object->count; i++) {
        const struct key *key = &object->keys[i];
        json_t *own = json_array_get(key_schemas, (size_t)i);
        bool allowed = i < object->choice_count ? key == choice : key_belongs(key, choice);
        if (allowed && (key == choice || own != json_object_get(properties, key->name)))
            json_object_set_new(narrowed, key->name, own);
        else if (!allowed && !json_object_get(narrowed, key->name))
            json_object_set_new(narrowed, key->name, json_false());
    }
    return json_pack("{s:s,s:[s],s:o}", "type", "object", "required", choice->name, "properties", narrowed);
}

static void add_object(struct reader *reader, json_t *schemas, const struct object *object)
{
    if (json_object_get(schemas, object->title))
        return;
    json_t *properties = json_object(), *key_schemas = json_array(), *choices = json_array();
    json_t *schema =
        json_pack("{s:s,s:o,s:b}", "type", "object", "properties", properties, "additionalProperties", false);
    json_object_set_new(schemas, object->title, schema);
    for (const struct key *key = object->keys; key < object->keys + object->count; key++) {
        json_t *earlier = json_object_get(properties, key->name),
               *own = key_schema(reader, schemas, object, key);
        json_array_append_new(key_schemas, own);
        json_object_set_new(properties, key->name, earlier ? either(reader, earlier, own) : own);
    }
    for (int i = 0; i < object->choice_count; i++)
        json_array_append_new(choices, choice_schema(object, &object->keys[i], properties, key_schemas));
    if (object->choice_count == 1)
        json_object_set_new(schema, "required", json_pack("[s]", object->keys[0].name));
    else if (object->choice_count > 1)
        json_object_set_new(schema, "oneOf", choices);
}

void add_scene_schemas(struct reader *reader, json_t *schemas)
{
    add_object(reader, schemas, &scene_object);
    add_object(reader, schemas, &layer_object);
    add_object(reader, schemas, &source_object);
    add_object(reader, schemas, &stop_object);
    add_object(reader, schemas, &keyframe_object);
    add_object(reader, schemas, &run_object);
}
