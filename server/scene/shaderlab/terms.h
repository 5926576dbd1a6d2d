/* The terms of a blend equation, as Unity and OpenGL name them. */
#pragma once

#include "core/blend/modes.h"
#include "core/runtime/names.h"

extern const struct name factor_names[], operation_names[];

/* Colour replaces, and alpha is as for `normal`. */
extern const struct blend default_equation;

/* Past OpenGL's prefix, if the name has one. */
const char *without_gl_prefix(const char *name);
