/* GET /v1/assets/PATH as a scene: each parameter goes to the image layer or the output, by their key tables.
 */
#include <string.h>

#include "core/runtime/numbers.h"
#include "server/scene/layer.h"
#include "server/scene/parse.h"
#include "server/scene/query.h"
#include "server/scene/scene.h"

static const struct short_name {
    const char *letter, *name;
} short_names[] = {{"w", "width"}, {"h", "height"}, {"q", "quality"}};

static const char *name_in_full(const char *name)
{
    for (int i = 0; i < COUNT_OF(short_names); i++)
        if (same_name(short_names[i].letter, name))
            return short_names[i].name;
    return name;
}

/* The path gives the layer its image, so none of the keys that choose a layer's kind is a parameter. */
static bool is_parameter(const struct object *object, int index)
{
    unsigned kinds = object->keys[index].only;
    return index >= object->choice_count && (!kinds || kinds & 1U << LAYER_IMAGE);
}

static const struct key *find_key(const struct object *object, const char *name)
{
    for (int i = 0; i < object->count; i++) {
        const struct key *key = &object->keys[i];
        if (is_parameter(object, i) &&
            (same_name(key->name, name) || (key->alias && same_name(key->alias, name))))
            return key;
    }
    return NULL;
}

static void consider_keys(struct guess *guess, const struct object *object)
{
    for (int i = 0; i < object->count; i++)
        if (is_parameter(object, i))
            guess_consider(guess, object->keys[i].name);
}

static bool refuse_unknown(struct reader *reader, const char *name)
{
    pointer_enter(reader, "output");
    pointer_enter(reader, name);
    struct guess guess = {.text = scratch_print(reader, "%.60s", name)};
    consider_keys(&guess, &output_object);
    consider_keys(&guess, &layer_object);
    if (guess.nearest)
        return refuse(reader, "\"%s\" is not a key of an image or its output; did you mean \"%s\"?",
                      guess.text, guess.nearest);
    return refuse(reader,
                  "\"%s\" is not a key of an image or its output, such as width, height, fit or format.",
                  guess.text);
}

/* The output has these too, but knows the source's pixels only where it can hand its size to the image. */
static bool concerns_the_source(const char *name, const json_t *value)
{
    return same_name(name, "enlarge") || (same_name(name, "position") && json_is_string(value) &&
                                          same_name(json_string_value(value), "attention"));
}

/*
 * A size alone resizes the output, as it would in a scene. Beside any key of an image it is the image's own,
 * so that looks follow the resizing. A percentage can only be the output's, since the image has no parent.
 */
static bool sizes_the_image(json_t *parameters)
{
    bool has_image_key = false, has_percentage = false;
    const char *written;
    json_t *value;
    json_object_foreach(parameters, written, value)
    {
        const char *name = name_in_full(written);
        const struct key *of_output = find_key(&output_object, name);
        if (!find_key(&layer_object, name) || json_is_null(value) || same_name(name, "alpha"))
            continue;
        has_image_key |= !of_output || concerns_the_source(name, value);
        has_percentage |= (same_name(name, "width") || same_name(name, "height")) && json_is_string(value) &&
                          strchr(json_string_value(value), '%');
    }
    return has_image_key && !has_percentage;
}

static bool share_out(struct reader *reader, json_t *parameters, json_t *layer, json_t *output)
{
    bool is_image_sized = sizes_the_image(parameters);
    const char *written;
    json_t *value;
    json_object_foreach(parameters, written, value)
    {
        const char *name = name_in_full(written);
        bool of_layer = find_key(&layer_object, name), of_output = find_key(&output_object, name);
        if (!of_layer && !of_output && !json_is_null(value))
            return refuse_unknown(reader, name);
        /* Of the keys that both have, all but `alpha` go with the size. */
        bool goes_to_layer = of_layer && (!of_output || (is_image_sized && !same_name(name, "alpha")));
        json_t *target = goes_to_layer ? layer : output;
        if (json_is_null(value))
            continue;
        if (json_object_get(target, name))
            return refuse(reader, "The parameter \"%.60s\" is given twice; give it once.", name);
        json_object_set_nocheck(target, name, value);
    }
    return true;
}

static bool read_link(struct reader *reader, const void *job)
{
    json_t *parameters = query_object(reader, job);
    json_t *layer = json_pack("{s:o}", "image", query_source(job)), *output = json_object();
    if (!parameters || !share_out(reader, parameters, layer, output))
        return false;
    /* PNG meets every option. The route changes it once it knows the source's own format. */
    if (!has_member(output, "format"))
        json_object_set_new(output, "format", json_string("png"));
    return read_scene(reader, json_pack("{s:[o],s:o}", "layers", layer, "output", output));
}

bool parse_asset_query(const char *path, const struct parameter *query, int query_count,
                       const struct scene_limits *limits, struct parsed_scene *parsed, struct error *error)
{
    return reader_run(read_link, &(struct asset_query){path, query, query_count}, limits, parsed, error);
}
