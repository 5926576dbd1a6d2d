#include "server/scene/shaderlab/outline.h"

#include <glib.h>
#include <string.h>

enum { MAX_BLOCKS = 1024 };

struct shader_parser {
    struct shader_tokens tokens;
    struct shader_outline *outline;
    struct shader_block *block, **passes_end;
    int block_count;
    struct error *error;
};

static const struct name state_names[] = {
    {"Blend", STATE_BLEND}, {"BlendOp", STATE_BLEND_OP}, {"ColorMask", STATE_COLOR_MASK}, {0}};

static bool take_if(struct shader_parser *parser, const char *text)
{
    return tokens_take_if(&parser->tokens, text);
}

static bool at_end(const struct shader_parser *parser)
{
    return !parser->tokens.next.text[0];
}

/* States */

static bool is_digit(struct token token)
{
    return g_ascii_isdigit(token.text[0]) && !token.text[1];
}

/* A number before the values is a render target's; but the values may be numbers too. */
static bool starts_with_target(struct shader_tokens tokens, enum state state)
{
    if (!is_digit(tokens_take(&tokens)))
        return false;
    if (tokens_take_if(&tokens, "Off"))
        return true;
    if (state == STATE_BLEND && tokens_take(&tokens).text[0] == ',')
        return false;
    const char *last = tokens.next.text;
    return *last == '[' || g_ascii_isdigit(*last) ||
           name_find(state == STATE_BLEND ? factor_names : operation_names, without_gl_prefix(last));
}

static bool take_values(struct shader_parser *parser, enum state state, struct token *values)
{
    static const char *const usage[] = {
        "Blend takes two factors, and two more for alpha after a comma: \"Blend One One, Zero One\".",
        "BlendOp takes an operation, and one more for alpha after a comma: \"BlendOp Max, Add\".",
        "ColorMask takes channels, such as RGB, or 0."};
    for (int i = 0; i < (state == STATE_BLEND ? 2 : 1); i++) {
        if (strchr("{},", parser->tokens.next.text[0]))
            return fail(parser->error, STATUS_BAD_SCENE, "%s", usage[state]);
        values[i] = tokens_take(&parser->tokens);
    }
    return true;
}

static bool take_state(struct shader_parser *parser, enum state state)
{
    struct state_values values = {0};
    struct token target = {"0"};
    if (state != STATE_COLOR_MASK && starts_with_target(parser->tokens, state))
        target = tokens_take(&parser->tokens);
    if (state == STATE_BLEND && take_if(parser, "Off"))
        values.tokens[0] = (struct token){"Off"};
    else if (!take_values(parser, state, values.tokens) ||
             (state != STATE_COLOR_MASK && take_if(parser, ",") &&
              !take_values(parser, state, values.tokens + 2)))
        return false;
    if (state == STATE_COLOR_MASK && is_digit(parser->tokens.next))
        target = tokens_take(&parser->tokens);
    if (target.text[0] != '0')
        return true;
    /* In a shader the last one counts, but loose lines were probably gathered from several passes. */
    if (!parser->block->parent && parser->block->states[state].tokens[0].text[0])
        return fail(parser->error, STATUS_BAD_SCENE,
                    "%s is there twice; paste the states of one pass, or the whole shader.",
                    state_names[state].text);
    parser->block->states[state] = values;
    return true;
}

/* Blocks */

static struct shader_block *add_block(struct shader_parser *parser, enum block_kind kind)
{
    if (++parser->block_count > MAX_BLOCKS) {
        fail(parser->error, STATUS_BAD_SCENE, "A shader may have at most %d passes and other blocks.",
             MAX_BLOCKS);
        return NULL;
    }
    struct shader_block *block = arena_allocate(&parser->outline->arena, sizeof *block);
    if (!block) {
        fail_memory(parser->error);
        return NULL;
    }
    block->kind = kind;
    block->parent = parser->block;
    if (kind >= BLOCK_PASS) {
        *parser->passes_end = block;
        parser->passes_end = &block->next_pass;
    }
    return block;
}

static bool open_block(struct shader_parser *parser, enum block_kind kind)
{
    return !take_if(parser, "{") || (parser->block = add_block(parser, kind));
}

/* Passes a block that holds no states, if one is next, and notes the two things in such blocks that matter.
 */
static void skip_block(struct shader_parser *parser, const char *keyword)
{
    bool tags = strcasecmp(keyword, "Tags") == 0, combiner = strcasecmp(keyword, "SetTexture") == 0;
    for (int depth = take_if(parser, "{"); depth > 0 && !at_end(parser);) {
        if (tags && take_if(parser, "\"LightMode\"") && take_if(parser, "="))
            parser->block->light_mode = token_inside(parser->tokens.next);
        if (combiner && (take_if(parser, "lerp") || take_if(parser, "alpha")))
            parser->block->has_program = true;
        char first = tokens_take(&parser->tokens).text[0];
        depth += (first == '{') - (first == '}');
    }
}

/* Unity writes a surface shader's Blend from the options of `#pragma surface FUNCTION LIGHTING`. */
static void note_surface_options(struct shader_tokens tokens, struct shader_block *pass)
{
    static const struct state_values fade = {{{"SrcAlpha"}, {"OneMinusSrcAlpha"}}},
                                     premultiplied = {{{"One"}, {"OneMinusSrcAlpha"}}},
                                     added = {{{"One"}, {"One"}}};
    const char *line_end = tokens.rest + strcspn(tokens.rest, "\r\n");
    tokens_take(&tokens);
    bool physical = g_str_has_prefix(tokens_take(&tokens).text, "Standard");
    while (tokens.next.text[0] && tokens.rest <= line_end) {
        if (tokens_take_if(&tokens, "alpha") || tokens_take_if(&tokens, "alpha:auto"))
            pass->states[STATE_BLEND] = physical ? premultiplied : fade;
        else if (tokens_take_if(&tokens, "alpha:fade") || tokens_take_if(&tokens, "alpha:blend") ||
                 tokens_take_if(&tokens, "decal:blend"))
            pass->states[STATE_BLEND] = fade;
        else if (tokens_take_if(&tokens, "alpha:premul"))
            pass->states[STATE_BLEND] = premultiplied;
        else if (tokens_take_if(&tokens, "decal:add"))
            pass->states[STATE_BLEND] = added;
        else
            tokens_take(&tokens);
    }
}

/* A program outside any Pass, as a surface shader is, makes a pass of its own. */
static bool take_program(struct shader_parser *parser, bool only_included)
{
    struct shader_block *pass =
        only_included || parser->block->kind == BLOCK_PASS ? parser->block : add_block(parser, BLOCK_PASS);
    if (!pass)
        return false;
    pass->has_program |= !only_included;
    for (bool seeking = pass != parser->block; !at_end(parser) && !take_if(parser, "ENDCG") &&
                                               !take_if(parser, "ENDHLSL") && !take_if(parser, "ENDGLSL");) {
        if (strcmp(tokens_take(&parser->tokens).text, "#pragma") == 0 && seeking &&
            take_if(parser, "surface")) {
            note_surface_options(parser->tokens, pass);
            seeking = false;
        }
    }
    return true;
}

/* Other states */

static bool check_not_misspelt(struct shader_parser *parser, const char *word)
{
    if (!g_ascii_isalpha(word[0]) || strlen(word) < 3)
        return true;
    struct guess guess = {.text = word};
    for (const struct name *name = state_names; name->text; name++)
        guess_consider(&guess, name->text);
    if (guess.nearest && guess.distance <= 2)
        return fail(parser->error, STATUS_BAD_SCENE, "\"%s\" is not a ShaderLab state; did you mean \"%s\"?",
                    word, guess.nearest);
    return !name_find(factor_names, word) || fail(parser->error, STATUS_BAD_SCENE,
                                                  "The factor \"%s\" belongs to no Blend; alpha's factors "
                                                  "follow a comma, as in \"Blend One One, Zero One\".",
                                                  word);
}

/* Any other state is a word, then strings, numbers, [properties] or (vectors), then perhaps a block. */
static bool skip_state(struct shader_parser *parser, struct token word)
{
    if (!check_not_misspelt(parser, word.text))
        return false;
    if (word.text[0] == ',' && !parser->block->parent)
        return fail(parser->error, STATUS_BAD_SCENE,
                    "A comma in ShaderLab goes only between a state's values.");
    while (!strchr("{},", parser->tokens.next.text[0]) && !g_ascii_isalpha(parser->tokens.next.text[0])) {
        tokens_take(&parser->tokens);
        take_if(parser, ",");
    }
    skip_block(parser, word.text);
    return true;
}

enum keyword {
    KEYWORD_SHADER,
    KEYWORD_CATEGORY,
    KEYWORD_SUBSHADER,
    KEYWORD_PASS,
    KEYWORD_GRAB_PASS,
    KEYWORD_USE_PASS,
    KEYWORD_NAME,
    KEYWORD_PROPERTIES,
    KEYWORD_PROGRAM,
    KEYWORD_INCLUDE
};

static const struct name keywords[] = {
    {"Shader", KEYWORD_SHADER},       {"Category", KEYWORD_CATEGORY},     {"SubShader", KEYWORD_SUBSHADER},
    {"Pass", KEYWORD_PASS},           {"GrabPass", KEYWORD_GRAB_PASS},    {"UsePass", KEYWORD_USE_PASS},
    {"Name", KEYWORD_NAME},           {"Properties", KEYWORD_PROPERTIES}, {"CGPROGRAM", KEYWORD_PROGRAM},
    {"HLSLPROGRAM", KEYWORD_PROGRAM}, {"GLSLPROGRAM", KEYWORD_PROGRAM},   {"CGINCLUDE", KEYWORD_INCLUDE},
    {"HLSLINCLUDE", KEYWORD_INCLUDE}, {"GLSLINCLUDE", KEYWORD_INCLUDE},   {NULL, 0}};

static struct token take_string(struct shader_parser *parser)
{
    return parser->tokens.next.text[0] == '"' ? token_inside(tokens_take(&parser->tokens))
                                              : (struct token){0};
}

static bool take_keyword(struct shader_parser *parser, enum keyword keyword)
{
    struct token string = take_string(parser);
    struct shader_block *borrowed;
    switch (keyword) {
    case KEYWORD_SHADER:
    case KEYWORD_CATEGORY:
        return open_block(parser, BLOCK_GROUP);
    case KEYWORD_SUBSHADER:
        return open_block(parser, BLOCK_SUBSHADER);
    case KEYWORD_PASS:
        return open_block(parser, BLOCK_PASS);
    case KEYWORD_GRAB_PASS:
        skip_block(parser, "");
        return add_block(parser, BLOCK_GRAB_PASS);
    case KEYWORD_USE_PASS:
        if ((borrowed = add_block(parser, BLOCK_USE_PASS)))
            borrowed->name = string;
        return borrowed;
    case KEYWORD_NAME:
        parser->block->name = string;
        return true;
    case KEYWORD_PROPERTIES:
        parser->outline->properties = parser->tokens;
        skip_block(parser, "");
        return true;
    default:
        return take_program(parser, keyword == KEYWORD_INCLUDE);
    }
}

/* States with no Pass after them are a pass themselves. */
static bool finish_block(struct shader_parser *parser)
{
    return parser->outline->passes ||
           (!block_state(parser->block, STATE_BLEND) && !block_state(parser->block, STATE_BLEND_OP)) ||
           add_block(parser, BLOCK_PASS);
}

/* Braces need not balance, since what is pasted may be any part of a shader. */
static bool take_statement(struct shader_parser *parser)
{
    if (parser->tokens.next.text[0] == '{')
        return open_block(parser, BLOCK_GROUP);
    struct token word = tokens_take(&parser->tokens);
    if (word.text[0] == '}') {
        bool finished = finish_block(parser);
        parser->block = parser->block->parent ? parser->block->parent : parser->block;
        return finished;
    }
    const struct name *state = name_find(state_names, word.text), *keyword = name_find(keywords, word.text);
    return state     ? take_state(parser, state->value)
           : keyword ? take_keyword(parser, keyword->value)
                     : skip_state(parser, word);
}

bool outline_read(const char *text, struct shader_outline *outline, struct error *error)
{
    *outline = (struct shader_outline){0};
    struct shader_parser parser = {tokens_of(text), outline, &outline->root, &outline->passes,
                                   .error = error};
    while (!at_end(&parser))
        if (!take_statement(&parser))
            return false;
    return finish_block(&parser);
}

const struct state_values *block_state(const struct shader_block *block, enum state state)
{
    while (block && !block->states[state].tokens[0].text[0])
        block = block->parent;
    return block ? &block->states[state] : NULL;
}

/* A declaration is `[Attribute] NAME ("Label", Type) = DEFAULT`. */
struct token outline_default(const struct shader_outline *outline, const char *property)
{
    struct shader_tokens tokens = outline->properties;
    bool found = false;
    for (int depth = tokens_take_if(&tokens, "{"); depth > 0 && tokens.next.text[0];) {
        struct token token = tokens_take(&tokens);
        if (found && token.text[0] == '=')
            return tokens.next;
        found |= tokens.next.text[0] == '(' && strcmp(token.text, property) == 0;
        depth += (token.text[0] == '{') - (token.text[0] == '}');
    }
    return (struct token){0};
}
