#include "server/scene/keys.h"

#include <string.h>

#include "server/scene/document.h"
#include "server/template/variables.h"

static int key_index(const struct object *object, const char *name)
{
    for (int i = 0; i < object->count; i++)
        if (object->keys[i].name[0] == name[0] && strcmp(object->keys[i].name, name) == 0)
            return i;
    for (int i = 0; i < object->count; i++) {
        const struct key *key = &object->keys[i];
        if (same_name(key->name, name) || (key->alias && same_name(key->alias, name)))
            return i;
    }
    return -1;
}

static bool refuse_unknown_key(struct reader *reader, const struct object *object, const char *name)
{
    struct name *names = scratch(reader, (size_t)(object->count + 1) * sizeof *names);
    for (int i = 0; i < object->count; i++)
        names[i] = (struct name){object->keys[i].name, i};
    return refuse(reader, "\"%.60s\" is not a key of %s; %s", name, object->noun,
                  name_advice(names, name).text);
}

static bool check_choice(struct reader *reader, const struct object *object, uint64_t given)
{
    uint64_t chosen = given & ((UINT64_C(1) << object->choice_count) - 1);
    if (object->choice_count == 0 || __builtin_popcountll(chosen) == 1)
        return true;
    const char *choices = "";
    for (int i = 0; i < object->choice_count; i++) {
        const char *lead = i == 0 ? "" : i < object->choice_count - 1 ? ", " : " or ";
        choices = scratch_print(reader, "%s%s\"%s\"", choices, lead, object->keys[i].name);
    }
    if (!chosen)
        return refuse(reader, "A key is missing: %s needs %s.", object->noun, choices);
    return refuse(reader, "There are both \"%s\" and \"%s\", but %s has only one of %s.",
                  object->keys[__builtin_ctzll(chosen)].name,
                  object->keys[__builtin_ctzll(chosen & (chosen - 1))].name, object->noun, choices);
}

static bool read_value(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (json_is_string(value) && !key->type->raw)
        value = fill_variables(reader, value, FILL_AS_TEXT);
    return value && key->type->read(reader, key, value, field);
}

static const char *describe(struct reader *reader, const json_t *value)
{
    switch (json_typeof(value)) {
    case JSON_STRING:
        if (long_string_of(reader, value))
            return "a long string";
        return scratch_print(reader, "\"%.60s%s\"", json_string_value(value),
                             json_string_length(value) > 60 ? "..." : "");
    case JSON_INTEGER:
    case JSON_REAL:
        return scratch_print(reader, "%.10g", json_number_value(value));
    case JSON_ARRAY:
        return scratch_print(reader, "an array of %zu", json_array_size(value));
    case JSON_OBJECT:
        return "an object";
    default:
        return json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false";
    }
}

bool refuse_value(struct reader *reader, const struct key *key, const json_t *value, const char *expected)
{
    return refuse(reader, "\"%.60s\" must be %s, not %s.", key->name, expected, describe(reader, value));
}

bool read_object(struct reader *reader, const struct object *object, json_t *value, void *target,
                 uint64_t *given)
{
    if (!json_is_object(value))
        return refuse(reader, "This must be %s, written as a JSON object, not %s.", object->noun,
                      describe(reader, value));
    uint64_t seen = 0;
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member)) {
        if (json_is_null(json_object_iter_value(member)))
            continue;
        const char *name = json_object_iter_key(member);
        size_t outer = pointer_enter(reader, name);
        int index = key_index(object, name);
        if (index < 0)
            return refuse_unknown_key(reader, object, name);
        const struct key *key = &object->keys[index];
        if (seen >> index & 1)
            return refuse(reader, "\"%.60s\" repeats the key \"%s\"; give it once.", name, key->name);
        seen |= UINT64_C(1) << index;
        if (!read_value(reader, key, json_object_iter_value(member), (char *)target + key->offset))
            return false;
        pointer_leave(reader, outer);
    }
    if (given)
        *given = seen;
    return check_choice(reader, object, seen);
}

bool read_item(struct reader *reader, const struct key *key, json_t *array, size_t index, void *field)
{
    size_t outer = pointer_enter_index(reader, index);
    if (!read_value(reader, key, json_array_get(array, index), field))
        return false;
    pointer_leave(reader, outer);
    return true;
}

static void *find_member(json_t *object, const char *name)
{
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member))
        if (same_name(json_object_iter_key(member), name) && !json_is_null(json_object_iter_value(member)))
            return member;
    return NULL;
}

bool has_member(json_t *object, const char *name)
{
    return find_member(object, name);
}

json_t *enter_member(struct reader *reader, json_t *object, const char *name)
{
    void *member = find_member(object, name);
    if (member)
        pointer_enter(reader, json_object_iter_key(member));
    return json_object_iter_value(member);
}
