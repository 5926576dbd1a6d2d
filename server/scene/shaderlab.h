/* A GPU's blend state, as Unity's shaders write it. */
#pragma once

#include "core/blend/modes.h"
#include "core/runtime/error.h"
#include "core/runtime/names.h"

extern const struct name factor_names[], operation_names[];

/* Colour replaces, and alpha is as for `normal`. */
extern const struct blend default_equation;

/* Past OpenGL's prefix, if the name has one. */
const char *without_gl_prefix(const char *name);

/*
 * Reads Blend, BlendOp and ColorMask from anything between one line and a whole shader with one pass.
 * The error has no place.
 */
bool shaderlab_parse(const char *text, struct blend *blend, struct error *error);
