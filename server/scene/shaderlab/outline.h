/* A shader's passes and their blend states, as they are written. */
#pragma once

#include "core/runtime/arena.h"
#include "core/runtime/error.h"
#include "server/scene/shaderlab/terms.h"
#include "server/scene/shaderlab/tokens.h"

enum state { STATE_BLEND, STATE_BLEND_OP, STATE_COLOR_MASK, STATE_COUNT };

/* Colour's, then alpha's. Those that are not there are empty. */
struct state_values {
    struct token tokens[4];
};

enum block_kind { BLOCK_GROUP, BLOCK_SUBSHADER, BLOCK_PASS, BLOCK_GRAB_PASS, BLOCK_USE_PASS };

struct shader_block {
    enum block_kind kind;
    struct shader_block *parent; /* Whose states it inherits; NULL for the text as a whole. */
    struct shader_block *next_pass;
    struct state_values states[STATE_COUNT]; /* For the first render target. */
    struct token name, light_mode;
    bool has_program; /* Or a texture combiner that does as much. */
};

struct shader_outline {
    struct shader_block root, *passes;
    struct shader_tokens properties; /* From the start of that block; all zero if there is none. */
    struct arena arena;              /* The caller frees it, whether or not reading succeeds. */
};

bool outline_read(const char *text, struct shader_outline *outline, struct error *error);

/* The block's own, or else the nearest that it inherits; NULL if there is none. */
const struct state_values *block_state(const struct shader_block *block, enum state state);

/* A property's default, as it is written; empty if it is not declared. */
struct token outline_default(const struct shader_outline *outline, const char *property);
