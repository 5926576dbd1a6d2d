#include "server/scene/layer.h"

#include <glib.h>
#include <string.h>

#include "core/runtime/numbers.h"
#include "server/scene/blend.h"
#include "server/scene/document.h"
#include "server/scene/topic.h"

static const struct key stack_keys[] = {
    {"layers", &layers_type, LAYER(group), .only = GROUPS, .makes = "a group",
     .help = "A group, from the bottom up."},
    {"name", &string_type, LAYER(name), .help = "Appears in errors."},
    {"visible", &boolean_type, LAYER(visible), .help = "A hidden layer is skipped."},
    {"isolate", &boolean_type, LAYER(isolate), .only = GROUPS,
     .help = "False blends the group's layers straight onto what is beneath."},
    {"each", &directive_type, .help = "Only in a template: repeats the layer for each item of this list."},
    {"as", &directive_type, .help = "Only in a template: the name of that item, in place of `item`."},
    {"if", &directive_type, .help = "Only in a template: keeps the layer if this variable is true."},
    {"unless", &directive_type, .help = "Only in a template: drops the layer if this variable is true."},
};

static struct draft default_draft;
struct object layer_object = {"Layer", "a layer", .defaults = &default_draft};

/* A group that is not isolated is never a picture of its own. */
static bool settle_stack(struct reader *reader, json_t *value, struct draft *draft)
{
    for (int i = 0; !draft->layer.isolate && i < layer_object.count; i++) {
        const struct key *key = &layer_object.keys[i];
        if (key->needs_isolation &&
            memcmp((char *)draft + key->offset, (char *)&default_draft + key->offset, key->size) != 0 &&
            (enter_member(reader, value, key->name) ||
             (key->alias && enter_member(reader, value, key->alias))))
            return refuse(
                reader, "\"%s\" needs a picture of the whole group, so it cannot go with \"isolate\": false.",
                key->name);
    }
    return true;
}

static const struct topic stack_topic = {KEYS(stack_keys), settle_stack};

/* In the order in which they are settled. */
static const struct topic *const topics[] = {
    &image_topic, &fill_topic, &text_topic,  &stack_topic, &qr_topic,
    &box_topic,   &flow_topic, &looks_topic, &blend_topic, &timing_topic,
};

enum { TOPIC_COUNT = sizeof topics / sizeof(void *) };

static void gather_keys(bool contents)
{
    static struct key keys[MAX_KEYS];
    for (int i = 0; i < TOPIC_COUNT; i++) {
        for (int j = 0; j < topics[i]->count; j++) {
            g_assert(layer_object.count < MAX_KEYS);
            if ((topics[i]->keys[j].makes != NULL) == contents)
                keys[layer_object.count++] = topics[i]->keys[j];
        }
    }
    layer_object.keys = keys;
}

void layers_start(void)
{
    if (layer_object.keys)
        return;
    default_draft = (struct draft){.layer = default_layer, .alpha = UNSAID, .fragment = UNSAID};
    blend_names_start();

    gather_keys(true);
    layer_object.choice_count = layer_object.count;
    gather_keys(false);
    layer_object.index = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = layer_object.count - 1; i >= 0; i--)
        g_hash_table_insert(layer_object.index, (char *)layer_object.keys[i].name,
                            (void *)&layer_object.keys[i]);
}

/* Read ahead of the other keys, for their errors. */
static bool note_name(struct reader *reader, json_t *value)
{
    size_t outer = reader->pointer.length;
    json_t *name = enter_member(reader, value, "name");
    if (json_is_string(name) && !(name = plain_value(reader, name)))
        return false;
    reader->layer_name = json_string_value(name);
    pointer_leave(reader, outer);
    return true;
}

static bool read_layer(struct reader *reader, json_t *value, struct layer *layer)
{
    struct draft draft = default_draft;
    const struct key *content;
    if (!note_name(reader, value) || !read_object(reader, &layer_object, value, &draft, &content))
        return false;
    draft.layer.kind = __builtin_ctz(content->only);
    for (int i = 0; i < TOPIC_COUNT; i++)
        if (topics[i]->settle && !topics[i]->settle(reader, value, &draft))
            return false;
    *layer = draft.layer;
    struct pointer_origin origin = origin_find(reader);
    layer->pointer = origin.pointer;
    layer->name = origin.name ? origin.name : layer->name;
    return true;
}

static bool read_layers(struct reader *reader, const struct key *key, json_t *value, void *field)
{

    if (!json_is_array(value))
        return refuse_value(reader, key, value, "an array of layers");
    size_t count = json_array_size(value);
    if (!check_group_depth(reader, reader->group_depth++) ||
        !check_layer_count(reader, (size_t)reader->layer_count + count))
        return false;
    reader->layer_count += (int)count;

    const char *group_name = reader->layer_name;
    struct layer *layers = keep(reader, count * sizeof *layers);
    for (size_t i = 0; i < count; i++) {
        size_t outer = pointer_enter_index(reader, i);
        if (!read_layer(reader, json_array_get(value, i), &layers[i]))
            return false;
        pointer_leave(reader, outer);
    }
    reader->layer_name = group_name;
    reader->group_depth--;
    *(struct layer_list *)field = (struct layer_list){layers, (int)count};
    return true;
}
const struct type layers_type = {.read = read_layers,
                                 .schema = "{'type':'array','items':" SCHEMA_OF("Layer") "}"};
