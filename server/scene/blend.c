#include "server/scene/blend.h"

#include <string.h>

#include "core/runtime/numbers.h"
#include "server/scene/shaderlab.h"
#include "server/scene/topic.h"

struct name blend_names[BLEND_EQUATION * COUNT_OF(blend_modes->names) + 2];

void blend_names_start(void)
{
    struct name *next = blend_names;
    for (int mode = 0; mode < BLEND_EQUATION; mode++)
        for (const char *const *name = blend_modes[mode].names; *name; name++)
            *next++ = (struct name){*name, mode};
    *next = (struct name){"premultiplied", BLEND_PREMULTIPLIED};
}

static bool read_term(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (json_is_string(value) && name_find(key->names, without_gl_prefix(json_string_value(value))))
        value = json_string(without_gl_prefix(json_string_value(value)));
    return integer_type.read(reader, key, value, field);
}
static const struct type term_type = {.read = read_term, .schema = "{'type':'integer'}"};

#define FACTOR(member) &term_type, FIELD(struct blend, member), .names = factor_names, .max = FACTOR_COUNT - 1
#define OPERATION(member) \
    &term_type, FIELD(struct blend, member), .names = operation_names, .max = OPERATION_COUNT - 1

static const struct key equation_keys[] = {
    {"src", FACTOR(colour.src), .help = "Multiplies the layer's colour."},
    {"dst", FACTOR(colour.dst), .help = "Multiplies the colour beneath."},
    {"op", OPERATION(colour.operation), .help = "Joins the two colours."},
    {"src_alpha", FACTOR(alpha.src), .help = "Multiplies the layer's alpha."},
    {"dst_alpha", FACTOR(alpha.dst), .help = "Multiplies the alpha beneath."},
    {"op_alpha", OPERATION(alpha.operation), .help = "Joins the two alphas."},
};
static const struct object equation_object = {"Equation", "a blend equation", KEYS(equation_keys),
                                              .defaults = &default_equation};

static bool is_shaderlab(const char *text)
{
    return text && (strchr(text, '{') || (strcasestr(text, "blend") && !name_find(blend_names, text)));
}

static bool read_blend(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    struct blend *blend = field;
    if (json_is_object(value)) {
        *blend = default_equation;
        return read_object(reader, key->object, value, blend, NULL);
    }
    if (!json_is_string(value))
        return refuse_value(reader, key, value, "a mode's name, ShaderLab or an equation");
    const char *text = json_string_value(value);
    const struct name *name = name_find(blend_names, text);
    if (name) {
        blend->mode = name->value;
        return true;
    }
    if (is_shaderlab(text))
        return shaderlab_parse(text, blend, reader->error);
    if (shaderlab_parse(scratch_print(reader, "Blend %.100s", text), blend, reader->error))
        return refuse(reader, "\"%.60s\" is not a blend mode; did you mean \"Blend %.60s\"?", text, text);
    return refuse(reader, "\"%.60s\" is not a blend mode; %s", text, name_advice(blend_names, text).text);
}
const struct type blend_type = {.read = read_blend};

/* ShaderLab waits for the layer's "pass" and "properties". */
static bool read_layer_blend(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (!is_shaderlab(json_string_value(value)))
        return read_blend(reader, key, value, field);
    struct draft *draft = (struct draft *)((char *)field - key->offset);
    draft->shader = json_string_value(value);
    draft->layer.blend = default_equation;
    return true;
}
static const struct type layer_blend_type = {
    .read = read_layer_blend, .schema = "{'type':'string','title':'ShaderLab','pattern':'Blend|[{]'}"};

static bool read_properties(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    *(json_t **)field = value;
    return json_is_object(value) ||
           refuse_value(reader, key, value, "an object of a material's properties and their values");
}
static const struct type properties_type = {.read = read_properties,
                                            .schema = "{'type':'object','additionalProperties':true}"};

static bool read_pass(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    return json_is_string(value) || json_is_number(value)
               ? string_type.read(reader, key, value, field)
               : refuse_value(reader, key, value, "a pass's number or name");
}
static const struct type pass_type = {.read = read_pass, .schema = "{'type':['integer','string']}"};

static const struct name fragment_names[] = {{"straight", FRAGMENT_STRAIGHT},
                                             {"premultiplied", FRAGMENT_PREMULTIPLIED},
                                             {"multiply-ready", FRAGMENT_MULTIPLY_READY},
                                             {0}};

static const struct key blend_keys[] = {
    {"blend", &layer_blend_type, LAYER(blend), .names = blend_names, .object = &equation_object,
     .needs_isolation = true, .help = "A mode, ShaderLab or an equation."},
    {"fragment", &name_type, FIELD(struct draft, fragment), .names = fragment_names, .needs_isolation = true,
     .help = "What the shader hands to an equation."},
    {"properties", &properties_type, .offset = offsetof(struct draft, properties),
     .help = "A material's values for the [_Properties] in ShaderLab."},
    {"pass", &pass_type, FIELD(struct draft, pass),
     .help = "Which of a shader's passes, by its name or its number from 0."},
};

/* A material has many properties that blending does not use, so only one that is nearly right is a mistake.
 */
static bool check_not_misspelt(const struct draft *draft, const char *property, struct error *error)
{
    json_t *properties = draft->properties;
    struct guess guess = {.text = property};
    for (void *member = json_object_iter(properties); member;
         member = json_object_iter_next(properties, member))
        guess_consider(&guess, json_object_iter_key(member));
    return !guess.nearest || guess.distance == 0 || guess.distance > 2 ||
           strstr(draft->shader, guess.nearest) ||
           fail(error, STATUS_BAD_SCENE, "The shader has no property \"%.60s\"; did you mean \"%s\"?",
                guess.nearest, property);
}

static bool get_property(void *context, const char *property, struct token *token, struct error *error)
{
    const struct draft *draft = context;
    const json_t *value = json_object_get(draft->properties, property);
    if (!value)
        value = member_of(draft->properties, property);
    if (!value || json_is_null(value))
        return check_not_misspelt(draft, property, error);
    if (json_is_number(value))
        snprintf(token->text, sizeof token->text, "%g", json_number_value(value));
    else if (json_is_string(value))
        snprintf(token->text, sizeof token->text, "%s", json_string_value(value));
    return token->text[0] || fail(error, STATUS_BAD_SCENE,
                                  "The property \"%s\" must be a name or one of Unity's numbers.", property);
}

static bool settle_shader(struct reader *reader, json_t *value, struct draft *draft)
{
    if (!draft->shader) {
        const char *key = draft->pass ? "pass" : "properties";
        return (!draft->pass && !draft->properties) || !enter_member(reader, value, key) ||
               refuse(reader, "\"%s\" needs a \"blend\" that is ShaderLab.", key);
    }
    size_t outer = reader->pointer.length;
    struct shader_pass pass;
    enter_member(reader, value, "blend");
    if (!shaderlab_read(draft->shader, &(struct material){draft->pass, get_property, draft}, &pass,
                        reader->error))
        return false;
    if (pass.has_program && draft->fragment == UNSAID)
        return refuse(
            reader,
            "The shader has a program, whose output cannot be known; set the layer's \"fragment\" to "
            "\"straight\", "
            "\"premultiplied\" (colour times alpha) or \"multiply-ready\" (white where it is clear).");
    draft->layer.blend = pass.blend;
    pointer_leave(reader, outer);
    return true;
}

static bool settle_blend(struct reader *reader, json_t *value, struct draft *draft)
{
    struct layer *layer = &draft->layer;
    if (!settle_shader(reader, value, draft))
        return false;
    if (draft->fragment > FRAGMENT_STRAIGHT && layer->blend.mode != BLEND_EQUATION &&
        enter_member(reader, value, "fragment"))
        return refuse(
            reader,
            "\"fragment\" needs a \"blend\" that is an equation or ShaderLab, such as \"Blend One One\".");
    bool by_name = (int)layer->blend.mode == BLEND_PREMULTIPLIED;
    if (by_name)
        layer->blend.mode = BLEND_NORMAL;
    if (draft->fragment != UNSAID)
        layer->blend.fragment = draft->fragment;
    bool implied = by_name || draft->fragment == FRAGMENT_PREMULTIPLIED;
    layer->premultiplied = layer->kind == LAYER_IMAGE && (draft->alpha == UNSAID ? implied : draft->alpha);
    return true;
}

const struct topic blend_topic = {KEYS(blend_keys), settle_blend};
