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
const struct object equation_object = {"Equation", "a blend equation", KEYS(equation_keys),
                                       .defaults = &default_equation};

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
    if (strcasestr(text, "blend"))
        return shaderlab_parse(text, blend, reader->error);
    if (shaderlab_parse(scratch_print(reader, "Blend %.100s", text), blend, reader->error))
        return refuse(reader, "\"%.60s\" is not a blend mode; did you mean \"Blend %.60s\"?", text, text);
    return refuse(reader, "\"%.60s\" is not a blend mode; %s", text, name_advice(blend_names, text).text);
}
const struct type blend_type = {.read = read_blend,
                                .schema = "{'type':'string','title':'ShaderLab','pattern':'Blend'}"};

static const struct name fragment_names[] = {{"straight", FRAGMENT_STRAIGHT},
                                             {"premultiplied", FRAGMENT_PREMULTIPLIED},
                                             {"multiply-ready", FRAGMENT_MULTIPLY_READY},
                                             {0}};

static const struct key blend_keys[] = {
    {"blend", &blend_type, LAYER(blend), .names = blend_names, .object = &equation_object,
     .needs_isolation = true, .help = "A mode, ShaderLab or an equation."},
    {"fragment", &name_type, FIELD(struct draft, fragment), .names = fragment_names, .needs_isolation = true,
     .help = "What the shader hands to an equation."},
};

static bool settle_blend(struct reader *reader, json_t *value, struct draft *draft)
{
    struct layer *layer = &draft->layer;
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
