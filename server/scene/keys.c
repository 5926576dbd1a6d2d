#include "server/scene/keys.h"

#include <string.h>

#include "server/scene/document.h"

bool key_belongs(const struct key *key, const struct key *chosen)
{
    return !key->only || !chosen || key->only & chosen->only;
}

static bool is_named(const struct key *key, const char *name)
{
    return same_name(key->name, name) || (key->alias && same_name(key->alias, name));
}

static const struct key *find_key(const struct object *object, const char *name, const struct key *chosen)
{
    const struct key *end = object->keys + object->count;
    const struct key *indexed = object->index ? g_hash_table_lookup(object->index, name) : NULL;
    for (const struct key *key = indexed ? indexed : object->keys; key < end; key++)
        if (key->name[0] == name[0] && strcmp(key->name, name) == 0 && key_belongs(key, chosen))
            return key;
    for (const struct key *key = object->keys; key < end; key++)
        if (is_named(key, name) && key_belongs(key, chosen))
            return key;
    return NULL;
}

/* Whether two names differ in their first letters, which is far quicker to see than whether they are the
 * same. */
static bool start_apart(const char *given, const char *known)
{
    return (*given | 0x20) != (*known | 0x20) && g_ascii_isalpha(*given) && g_ascii_isalpha(*known);
}

/* A bit for each of the object's choices that is there. */
static unsigned find_choices(const struct object *object, json_t *value)
{
    unsigned found = 0;
    for (void *member = object->choice_count ? json_object_iter(value) : NULL; member;
         member = json_object_iter_next(value, member)) {
        const char *name = json_object_iter_key(member);
        for (int i = 0; i < object->choice_count; i++) {
            const struct key *key = &object->keys[i];
            if ((key->alias || !start_apart(name, key->name)) && is_named(key, name) &&
                !json_is_null(json_object_iter_value(member)))
                found |= 1U << i;
        }
    }
    return found;
}

static bool refuse_misplaced_key(struct reader *reader, const struct object *object, const char *name,
                                 const struct key *chosen)
{
    const char *owners = NULL;
    for (int i = 0; i < object->choice_count; i++) {
        const struct key *kind = &object->keys[i];
        if (find_key(object, name, kind))
            owners = owners ? scratch_print(reader, "%s or %s", owners, kind->makes) : kind->makes;
    }
    return refuse(reader, "\"%s\" is a key of %s, but this is %s.", find_key(object, name, NULL)->name,
                  owners, chosen->makes);
}

static bool refuse_key(struct reader *reader, const struct object *object, const char *name,
                       const struct key *chosen)
{
    if (chosen && find_key(object, name, NULL))
        return refuse_misplaced_key(reader, object, name, chosen);
    struct name *names = scratch(reader, (size_t)(object->count + 1) * sizeof *names);
    for (int i = 0, count = 0; i < object->count; i++)
        if (key_belongs(&object->keys[i], chosen))
            names[count++] = (struct name){object->keys[i].name, i};
    return refuse(reader, "\"%.60s\" is not a key of %s; %s", name, object->noun,
                  name_advice(names, name).text);
}

static const char *list_choices(struct reader *reader, const struct object *object)
{
    const char *choices = "";
    for (int i = 0; i < object->choice_count; i++) {
        const char *lead = i == 0 ? "" : i < object->choice_count - 1 ? ", " : " or ";
        choices = scratch_print(reader, "%s%s\"%s\"", choices, lead, object->keys[i].name);
    }
    return choices;
}

static bool refuse_no_choice(struct reader *reader, const struct object *object, json_t *value)
{
    for (int i = 0; i < object->choice_count; i++) {
        const char *name = object->keys[i].name;
        if (!json_object_get(value, name))
            continue;
        pointer_enter(reader, name);
        return refuse(reader, "\"%s\" is %s, but %s needs %s.", name,
                      reader->is_expanded ? "filled with an empty value" : "null", object->noun,
                      list_choices(reader, object));
    }
    return refuse(reader, "A key is missing: %s needs %s.", object->noun, list_choices(reader, object));
}

static bool read_value(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (json_is_string(value) && !key->type->raw)
        value = plain_value(reader, value);
    return value && key->type->read(reader, key, value, field);
}

static const char *describe(struct reader *reader, const json_t *value)
{
    switch (json_typeof(value)) {
    case JSON_STRING:
        if (long_string_of(value))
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

static bool read_members(struct reader *reader, const struct object *object, json_t *value, void *target,
                         const struct key *chosen)
{
    uint64_t seen[MAX_KEYS / 64] = {0};
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member)) {
        if (json_is_null(json_object_iter_value(member)))
            continue;
        const char *name = json_object_iter_key(member);
        size_t outer = pointer_enter(reader, name);
        const struct key *key = find_key(object, name, chosen);
        if (!key)
            return refuse_key(reader, object, name, chosen);
        ptrdiff_t index = key - object->keys;
        if (seen[index / 64] >> index % 64 & 1)
            return refuse(reader, "\"%.60s\" repeats the key \"%s\"; give it once.", name, key->name);
        seen[index / 64] |= UINT64_C(1) << index % 64;
        /* Without its kind, a layer's values have no meaning, but a misspelt key may explain why. */
        bool meaningful = chosen || !key->only;
        if (meaningful &&
            !read_value(reader, key, json_object_iter_value(member), (char *)target + key->offset))
            return false;
        pointer_leave(reader, outer);
    }
    return true;
}

bool read_object(struct reader *reader, const struct object *object, json_t *value, void *target,
                 const struct key **chosen)
{
    if (!json_is_object(value))
        return refuse(reader, "This must be %s, written as a JSON object, not %s.", object->noun,
                      describe(reader, value));
    unsigned found = find_choices(object, value), others = found & (found - 1);
    const struct key *choice = found ? &object->keys[__builtin_ctz(found)] : NULL;
    const struct key *rival = others ? &object->keys[__builtin_ctz(others)] : NULL;
    if (rival)
        return refuse(reader, "There are both \"%s\" and \"%s\", but %s has only one of %s.", choice->name,
                      rival->name, object->noun, list_choices(reader, object));
    if (chosen)
        *chosen = choice;
    if (!read_members(reader, object, value, target, choice))
        return false;
    return choice || object->choice_count == 0 || refuse_no_choice(reader, object, value);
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
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member)) {
        const char *key = json_object_iter_key(member);
        if (!start_apart(key, name) && same_name(key, name) && !json_is_null(json_object_iter_value(member)))
            return member;
    }
    return NULL;
}

json_t *member_of(json_t *object, const char *name)
{
    return json_object_iter_value(find_member(object, name));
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
