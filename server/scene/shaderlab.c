#include "server/scene/shaderlab.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/runtime/numbers.h"

const struct name factor_names[] = {
    {"Zero", FACTOR_ZERO},
    {"One", FACTOR_ONE},
    {"DstColor", FACTOR_DST_COLOR},
    {"SrcColor", FACTOR_SRC_COLOR},
    {"OneMinusDstColor", FACTOR_ONE_MINUS_DST_COLOR},
    {"SrcAlpha", FACTOR_SRC_ALPHA},
    {"OneMinusSrcColor", FACTOR_ONE_MINUS_SRC_COLOR},
    {"DstAlpha", FACTOR_DST_ALPHA},
    {"OneMinusDstAlpha", FACTOR_ONE_MINUS_DST_ALPHA},
    {"SrcAlphaSaturate", FACTOR_SRC_ALPHA_SATURATE},
    {"OneMinusSrcAlpha", FACTOR_ONE_MINUS_SRC_ALPHA},
    {0},
};

const struct name operation_names[] = {
    {"Add", OPERATION_ADD},
    {"Sub", OPERATION_SUBTRACT},
    {"RevSub", OPERATION_REVERSE_SUBTRACT},
    {"Min", OPERATION_MIN},
    {"Max", OPERATION_MAX},
    {"Subtract", OPERATION_SUBTRACT},
    {"ReverseSubtract", OPERATION_REVERSE_SUBTRACT},
    {"FuncAdd", OPERATION_ADD},
    {"FuncSubtract", OPERATION_SUBTRACT},
    {"FuncReverseSubtract", OPERATION_REVERSE_SUBTRACT},
    {0},
};

const struct blend default_equation = {
    .mode = BLEND_EQUATION,
    .colour = {FACTOR_ONE, FACTOR_ZERO, OPERATION_ADD},
    .alpha = {FACTOR_ONE, FACTOR_ONE_MINUS_SRC_ALPHA, OPERATION_ADD},
};

const char *without_gl_prefix(const char *name)
{
    return strncasecmp(name, "gl", 2) == 0 ? name + 2 : name;
}

enum command {
    COMMAND_BLEND,
    COMMAND_BLEND_OP,
    COMMAND_COLOR_MASK,
    /* The rest cannot change how one flat picture blends, and differ only in how much there is to skip. */
    COMMAND_ALONE,
    COMMAND_WITH_VALUE,
    COMMAND_WITH_PAIR,
    COMMAND_WITH_BLOCK,
    COMMAND_PROGRAM,
};

static const struct name commands[] = {
    {"Blend", COMMAND_BLEND},
    {"BlendOp", COMMAND_BLEND_OP},
    {"ColorMask", COMMAND_COLOR_MASK},
    {"Pass", COMMAND_ALONE},
    {"SubShader", COMMAND_ALONE},
    {"Category", COMMAND_ALONE},
    {"ZWrite", COMMAND_WITH_VALUE},
    {"ZTest", COMMAND_WITH_VALUE},
    {"ZClip", COMMAND_WITH_VALUE},
    {"Cull", COMMAND_WITH_VALUE},
    {"Lighting", COMMAND_WITH_VALUE},
    {"LOD", COMMAND_WITH_VALUE},
    {"AlphaToMask", COMMAND_WITH_VALUE},
    {"Conservative", COMMAND_WITH_VALUE},
    {"Name", COMMAND_WITH_VALUE},
    {"Shader", COMMAND_WITH_VALUE},
    {"Fallback", COMMAND_WITH_VALUE},
    {"CustomEditor", COMMAND_WITH_VALUE},
    {"Offset", COMMAND_WITH_PAIR},
    {"Tags", COMMAND_WITH_BLOCK},
    {"Fog", COMMAND_WITH_BLOCK},
    {"Stencil", COMMAND_WITH_BLOCK},
    {"Properties", COMMAND_WITH_BLOCK},
    {"BindChannels", COMMAND_WITH_BLOCK},
    {"CGPROGRAM", COMMAND_PROGRAM},
    {"CGINCLUDE", COMMAND_PROGRAM},
    {"HLSLPROGRAM", COMMAND_PROGRAM},
    {"HLSLINCLUDE", COMMAND_PROGRAM},
    {"GLSLPROGRAM", COMMAND_PROGRAM},
    {NULL, 0},
};

/* Cut short if it is longer than any name; empty at the end of the text. */
struct word {
    char text[48];
};

struct shader {
    const char *rest;
    struct word word; /* The next one, not yet used. */
    struct blend blend;
    bool seen[COMMAND_COLOR_MASK + 1];
    bool off, keeps_colour, keeps_alpha;
    struct error *error;
};

/* Text copied from a web page has no-break spaces, and from a chat, backticks. */
static size_t space_length(const char *text)
{
    if (text[0] == '/' && text[1] == '/')
        return strcspn(text, "\r\n");
    if (text[0] == '/' && text[1] == '*') {
        const char *end = text + 2;
        while (*end && !(end[0] == '*' && end[1] == '/'))
            end++;
        return (size_t)(end - text) + (*end ? 2 : 0);
    }
    if (text[0] == '\xc2' && text[1] == '\xa0')
        return 2;
    return *text && strchr(" \t\r\n;`", *text);
}

static size_t word_length(const char *text)
{
    if (*text == '"' || *text == '[') {
        size_t length = 1 + strcspn(text + 1, *text == '"' ? "\"" : "]");
        return length + (text[length] != '\0');
    }
    size_t length = 0;
    while (text[length] && !strchr("{},[\"", text[length]) && !space_length(text + length))
        length++;
    return length == 0 && *text ? 1 : length;
}

/* Returns the word that was next. */
static struct word take(struct shader *shader)
{
    struct word taken = shader->word;
    for (size_t length; (length = space_length(shader->rest));)
        shader->rest += length;
    size_t length = word_length(shader->rest);
    shader->word = (struct word){0};
    memcpy(shader->word.text, shader->rest, MIN(length, sizeof taken.text - 1));
    shader->rest += length;
    return taken;
}

static bool take_if(struct shader *shader, const char *text)
{
    if (strcasecmp(shader->word.text, text) != 0)
        return false;
    take(shader);
    return true;
}

static bool at_value(const struct shader *shader)
{
    return !strchr("{},", shader->word.text[0]) && !name_find(commands, shader->word.text);
}

static bool value_of(struct shader *shader, const char *word, const struct name *names, int *value)
{
    const char *noun = names == factor_names ? "blend factor" : "blend operation";
    if (*word == '[')
        return fail(shader->error, STATUS_BAD_SCENE,
                    "%s is a material's property; put its value there, as a name or as Unity's number.",
                    word);
    const struct name *name = name_find(names, without_gl_prefix(word));
    for (const struct name *row = names; !name && row->text; row++)
        if (word[strspn(word, "0123456789")] == '\0' && strtol(word, NULL, 10) == row->value)
            name = row;
    if (!name)
        return fail(shader->error, STATUS_BAD_SCENE, "\"%s\" is not a %s; %s", word, noun,
                    name_advice(names, word).text);
    *value = name->value;
    return true;
}

/* Reads `count` values, one or two, which may follow the number of the first render target. */
static bool take_values(struct shader *shader, const struct name *names, int count, int values[2])
{
    struct word words[3];
    int found = 0;
    while (found <= count && at_value(shader))
        words[found++] = take(shader);
    bool targeted = found > count && words[0].text[0] >= '0' && words[0].text[0] <= '7' && !words[0].text[1];
    if (targeted && words[0].text[0] != '0')
        return fail(shader->error, STATUS_BAD_SCENE, "There is only render target 0, not %s.", words[0].text);
    for (int i = 0; i < count && i + targeted < found; i++)
        if (!value_of(shader, words[i + targeted].text, names, &values[i]))
            return false;
    if (found > count + targeted)
        return fail(shader->error, STATUS_BAD_SCENE,
                    "\"%s\" is neither a ShaderLab state nor, with no comma before it, an alpha term.",
                    words[count].text);
    if (found < count)
        return fail(
            shader->error, STATUS_BAD_SCENE, "%s",
            count == 2
                ? "Blend takes two factors, and two more for alpha after a comma: \"Blend One One, Zero "
                  "One\"."
                : "BlendOp takes an operation, and one more for alpha after a comma: \"BlendOp Max, Add\".");
    return true;
}

static bool take_term(struct shader *shader, enum command command, struct blend_term *term)
{
    int values[2] = {0};
    bool factors = command == COMMAND_BLEND;
    if (!take_values(shader, factors ? factor_names : operation_names, factors ? 2 : 1, values))
        return false;
    if (factors)
        *term = (struct blend_term){values[0], values[1], term->operation};
    else
        term->operation = values[0];
    return true;
}

static bool take_colour_mask(struct shader *shader)
{
    enum { KEEPS_COLOUR = 1, KEEPS_ALPHA = 2 };
    static const struct name masks[] = {
        {"RGBA", 0}, {"RGB", KEEPS_ALPHA}, {"A", KEEPS_COLOUR}, {"0", KEEPS_COLOUR | KEEPS_ALPHA}, {0}};
    struct word word = take(shader);
    const struct name *mask = name_find(masks, word.text);
    if (!mask)
        return fail(shader->error, STATUS_BAD_SCENE, "ColorMask must be RGBA, RGB, A or 0, not \"%s\".",
                    word.text);
    take_if(shader, "0");
    shader->keeps_colour = mask->value & KEEPS_COLOUR;
    shader->keeps_alpha = mask->value & KEEPS_ALPHA;
    return true;
}

static bool take_state(struct shader *shader, const struct name *command)
{
    if (shader->seen[command->value])
        return fail(shader->error, STATUS_BAD_SCENE, "%s is there twice; paste the states of one pass.",
                    command->text);
    shader->seen[command->value] = true;
    if (command->value == COMMAND_COLOR_MASK)
        return take_colour_mask(shader);
    if (command->value == COMMAND_BLEND && take_if(shader, "Off")) {
        shader->off = true;
        return true;
    }
    return take_term(shader, command->value, &shader->blend.colour) &&
           (!take_if(shader, ",") || take_term(shader, command->value, &shader->blend.alpha));
}

static void skip_block(struct shader *shader)
{
    for (int depth = take_if(shader, "{"); depth > 0 && shader->word.text[0];) {
        char first = take(shader).text[0];
        depth += (first == '{') - (first == '}');
    }
}

static void skip_command(struct shader *shader, enum command command)
{
    if (command == COMMAND_WITH_BLOCK)
        skip_block(shader);
    if ((command == COMMAND_WITH_VALUE || command == COMMAND_WITH_PAIR) && at_value(shader))
        take(shader);
    if (command == COMMAND_WITH_PAIR && take_if(shader, ",") && at_value(shader))
        take(shader);
    while (command == COMMAND_PROGRAM && shader->word.text[0] && !take_if(shader, "ENDCG") &&
           !take_if(shader, "ENDHLSL") && !take_if(shader, "ENDGLSL"))
        take(shader);
}

static bool take_command(struct shader *shader)
{
    if (take_if(shader, "{") || take_if(shader, "}"))
        return true;
    struct word word = take(shader);
    const struct name *command = name_find(commands, word.text);
    if (!command)
        return fail(shader->error, STATUS_BAD_SCENE,
                    "\"%s\" is not a ShaderLab state that can be previewed; %s", word.text,
                    name_advice(commands, word.text).text);
    if (command->value <= COMMAND_COLOR_MASK)
        return take_state(shader, command);
    skip_command(shader, command->value);
    return true;
}

bool shaderlab_parse(const char *text, struct blend *blend, struct error *error)
{
    static const struct blend_term keep = {FACTOR_ZERO, FACTOR_ONE, OPERATION_ADD};
    struct shader shader = {.rest = text, .blend = default_equation, .error = error};
    take(&shader);
    while (shader.word.text[0])
        if (!take_command(&shader))
            return false;
    if (!shader.seen[COMMAND_BLEND] && !shader.seen[COMMAND_BLEND_OP])
        return fail(error, STATUS_BAD_SCENE,
                    "The ShaderLab has no Blend or BlendOp; add one, as in \"Blend SrcAlpha One\".");
    *blend = shader.off ? default_equation : shader.blend;
    if (shader.keeps_colour)
        blend->colour = keep;
    if (shader.keeps_alpha)
        blend->alpha = keep;
    return true;
}
