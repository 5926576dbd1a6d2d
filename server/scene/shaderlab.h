/* A GPU's blend state, from anything between one line of Unity's ShaderLab and a whole shader. */
#pragma once

#include "core/runtime/error.h"
#include "server/scene/shaderlab/terms.h"
#include "server/scene/shaderlab/tokens.h"

/* What the shader's text leaves open. All zero takes its defaults. */
struct material {
    const char *pass; /* Its number or name; or NULL for the one that shows the material. */
    /* Writes a property's value, or leaves it empty for the shader's default. It must return. */
    bool (*get)(void *context, const char *property, struct token *value, struct error *error);
    void *context;
};

struct shader_pass {
    struct blend blend;
    bool has_program; /* Then what it outputs is not known. */
};

/* The error has no pointer. */
bool shaderlab_read(const char *text, const struct material *material, struct shader_pass *pass,
                    struct error *error);

/* The same, with the shader's defaults. */
bool shaderlab_parse(const char *text, struct blend *blend, struct error *error);
