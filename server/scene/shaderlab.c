#include "server/scene/shaderlab.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/runtime/numbers.h"
#include "server/scene/shaderlab/outline.h"

/* Choosing a pass */

static bool is_named(const struct shader_block *pass, int number, const char *wanted)
{
    char digits[16];
    snprintf(digits, sizeof digits, "%d", number);
    return strcmp(digits, wanted) == 0 || strcasecmp(pass->name.text, wanted) == 0;
}

static const struct shader_block *find_pass(const struct shader_outline *outline, const char *wanted)
{
    int number = 0;
    for (const struct shader_block *pass = outline->passes; pass; pass = pass->next_pass)
        if (is_named(pass, number++, wanted))
            return pass;
    for (const struct shader_block *pass = outline->passes; pass; pass = pass->next_pass)
        if (strcasecmp(pass->light_mode.text, wanted) == 0)
            return pass;
    return NULL;
}

static bool refuse_choice(const struct shader_outline *outline, const char *problem, struct error *error)
{
    char list[200] = "";
    int number = 0;
    for (const struct shader_block *pass = outline->passes; pass; pass = pass->next_pass, number++) {
        const char *name = pass->name.text[0] ? pass->name.text : pass->light_mode.text;
        size_t length = strlen(list);
        snprintf(list + length, sizeof list - length, "%s%d%s%s%s", number ? ", " : "", number,
                 *name ? " (" : "", name, *name ? ")" : "");
    }
    return fail(error, STATUS_BAD_SCENE, "%s; set \"pass\" to one of %s.", problem, list);
}

enum rank { RANK_ELSEWHERE, RANK_AUXILIARY, RANK_OPAQUE, RANK_BLENDED };

/* How likely it is to be the pass that shows the material. */
static enum rank rank_of(const struct shader_block *pass)
{
    static const char *const auxiliary[] = {"shadow",   "depth",     "meta",       "gbuffer",
                                            "deferred", "prepass",   "forwardadd", "motion",
                                            "normals",  "selection", "picking",    "distortion"};
    const struct state_values *mask = block_state(pass, STATE_COLOR_MASK);
    if (pass->kind != BLOCK_PASS)
        return RANK_ELSEWHERE;
    for (int i = 0; i < COUNT_OF(auxiliary); i++)
        if (strcasestr(pass->light_mode.text, auxiliary[i]))
            return RANK_AUXILIARY;
    if (mask && strcmp(mask->tokens[0].text, "0") == 0)
        return RANK_AUXILIARY;
    return block_state(pass, STATE_BLEND) || block_state(pass, STATE_BLEND_OP) ? RANK_BLENDED : RANK_OPAQUE;
}

static const struct shader_block *subshader_of(const struct shader_block *block)
{
    while (block && block->kind != BLOCK_SUBSHADER)
        block = block->parent;
    return block;
}

static bool blend_alike(const struct shader_block *a, const struct shader_block *b)
{
    for (enum state state = 0; state < STATE_COUNT; state++) {
        const struct state_values *x = block_state(a, state), *y = block_state(b, state);
        for (int i = 0; i < COUNT_OF(x->tokens); i++)
            if (strcasecmp(x ? x->tokens[i].text : "", y ? y->tokens[i].text : "") != 0)
                return false;
    }
    return true;
}

/* Unity draws with the first SubShader that it can. NULL if two of its passes that are drawn together
 * disagree. */
static const struct shader_block *usual_pass(const struct shader_outline *outline)
{
    const struct shader_block *best = outline->passes, *subshader = subshader_of(best);
    bool contested = false;
    for (const struct shader_block *pass = best->next_pass; pass && subshader_of(pass) == subshader;
         pass = pass->next_pass) {
        /* Passes for different pipelines are alternatives, of which the first is the main one. */
        bool alternative = pass->light_mode.text[0] && best->light_mode.text[0] &&
                           strcasecmp(pass->light_mode.text, best->light_mode.text) != 0;
        if (rank_of(pass) > rank_of(best) && !(alternative && rank_of(best) == RANK_OPAQUE)) {
            best = pass;
            contested = false;
        } else if (rank_of(pass) == RANK_BLENDED && !alternative) {
            contested |= !blend_alike(pass, best);
        }
    }
    return contested ? NULL : best;
}

/* Its equation */

struct evaluation {
    const struct shader_outline *outline;
    const struct material *material;
    struct error *error;
};

/* Puts a [property]'s value in its place. */
static bool look_up(const struct evaluation *evaluation, struct token *token)
{
    const struct material *material = evaluation->material;
    if (token->text[0] != '[')
        return true;
    struct token name = token_inside(*token), value = {0};
    if (material->get && !material->get(material->context, name.text, &value, evaluation->error))
        return false;
    if (!value.text[0])
        value = outline_default(evaluation->outline, name.text);
    if (!value.text[0])
        return fail(evaluation->error, STATUS_BAD_SCENE,
                    "%s is a material's property with no default here; give its value in \"properties\".",
                    token->text);
    *token = value;
    return true;
}

/* -1 unless it is a small whole number, which a material writes as 5 or 5.0. */
static int number_in(const char *text)
{
    size_t digit_count = strspn(text, "0123456789");
    const char *rest = text + digit_count;
    rest += *rest == '.' ? 1 + strspn(rest + 1, "0") : 0;
    return digit_count > 0 && digit_count < 4 && !*rest ? (int)strtol(text, NULL, 10) : -1;
}

/* Leaves *value as it is for an empty token. */
static bool evaluate(const struct evaluation *evaluation, struct token token, const struct name *names,
                     int *value)
{
    if (!token.text[0] || !look_up(evaluation, &token))
        return !token.text[0];
    const struct name *name = name_find(names, without_gl_prefix(token.text));
    for (const struct name *row = names; !name && row->text; row++)
        if (number_in(token.text) == row->value)
            name = row;
    if (!name)
        return fail(evaluation->error, STATUS_BAD_SCENE, "\"%s\" is not a %s; %s", token.text,
                    names == factor_names ? "blend factor" : "blend operation that can be previewed",
                    name_advice(names, token.text).text);
    *value = name->value;
    return true;
}

/* `first` is 0 for colour and 2 for alpha. */
static bool evaluate_term(const struct evaluation *evaluation, const struct shader_block *pass, int first,
                          struct blend_term *term)
{
    const struct state_values *factors = block_state(pass, STATE_BLEND),
                              *operation = block_state(pass, STATE_BLEND_OP);
    int src = term->src, dst = term->dst, op = term->operation;
    if (factors && strcmp(factors->tokens[0].text, "Off") == 0)
        return true;
    if (factors && (!evaluate(evaluation, factors->tokens[first], factor_names, &src) ||
                    !evaluate(evaluation, factors->tokens[first + 1], factor_names, &dst)))
        return false;
    if (operation && !evaluate(evaluation, operation->tokens[first], operation_names, &op))
        return false;
    *term = (struct blend_term){src, dst, op};
    return true;
}

/* The bits of Unity's ColorWriteMask. */
enum { WRITES_ALPHA = 1, WRITES_RED = 8, WRITES_COLOUR = 14, WRITES_ALL = 15 };

static int channels_in(const char *text)
{
    static const struct name names[] = {{"All", WRITES_ALL},
                                        {"Red", WRITES_RED},
                                        {"Green", WRITES_RED >> 1},
                                        {"Blue", WRITES_RED >> 2},
                                        {"Alpha", WRITES_ALPHA},
                                        {"None", 0},
                                        {"Off", 0},
                                        {0}};
    static const char letters[] = "ABGRabgr";
    const struct name *name = name_find(names, text);
    if (name || text[strspn(text, letters)])
        return name ? name->value : number_in(text);
    int channels = 0;
    for (; *text; text++)
        channels |= 1 << (strchr(letters, *text) - letters) % 4;
    return channels;
}

static bool apply_mask(const struct evaluation *evaluation, struct token token, struct blend *blend)
{
    static const struct blend_term keep = {FACTOR_ZERO, FACTOR_ONE, OPERATION_ADD};
    if (!look_up(evaluation, &token))
        return false;
    int channels = channels_in(token.text), colour = channels & WRITES_COLOUR;
    if (channels < 0 || channels > WRITES_ALL)
        return fail(evaluation->error, STATUS_BAD_SCENE,
                    "ColorMask must be some of the letters RGBA, or a number from 0 to 15, not \"%s\".",
                    token.text);
    blend->colour = colour ? blend->colour : keep;
    for (int i = 0; i < 3; i++)
        blend->is_masked[i] = colour && !(colour & WRITES_RED >> i);
    blend->alpha = channels & WRITES_ALPHA ? blend->alpha : keep;
    return true;
}

static bool read_pass(const struct evaluation *evaluation, struct shader_pass *result)
{
    const struct shader_outline *outline = evaluation->outline;
    const char *wanted = evaluation->material->pass;
    struct error *error = evaluation->error;
    if (!outline->passes)
        return fail(error, STATUS_BAD_SCENE,
                    "The ShaderLab has no Pass, and no Blend or BlendOp for render target 0; add one, as in "
                    "\"Blend SrcAlpha One\".");
    const struct shader_block *pass = wanted ? find_pass(outline, wanted) : usual_pass(outline);
    if (!pass)
        return refuse_choice(
            outline, wanted ? "The shader has no such pass" : "The shader's passes blend differently", error);
    if (pass->kind != BLOCK_PASS)
        return fail(error, STATUS_BAD_SCENE, "%s",
                    pass->kind == BLOCK_GRAB_PASS
                        ? "A GrabPass draws nothing; choose another pass."
                        : "UsePass takes its states from another shader; paste that one.");
    *result = (struct shader_pass){.blend = default_equation};
    for (const struct shader_block *block = pass; block; block = block->parent)
        result->has_program |= block->has_program;
    const struct state_values *mask = block_state(pass, STATE_COLOR_MASK);
    return evaluate_term(evaluation, pass, 0, &result->blend.colour) &&
           evaluate_term(evaluation, pass, 2, &result->blend.alpha) &&
           (!mask || apply_mask(evaluation, mask->tokens[0], &result->blend));
}

bool shaderlab_read(const char *text, const struct material *material, struct shader_pass *pass,
                    struct error *error)
{
    struct shader_outline outline;
    bool done = outline_read(text, &outline, error) &&
                read_pass(&(struct evaluation){&outline, material, error}, pass);
    arena_free(&outline.arena);
    return done;
}

bool shaderlab_parse(const char *text, struct blend *blend, struct error *error)
{
    struct shader_pass pass = {0};
    if (!shaderlab_read(text, &(struct material){0}, &pass, error))
        return false;
    *blend = pass.blend;
    return true;
}
