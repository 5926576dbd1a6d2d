/* A layer's blend: a mode's name, an equation or ShaderLab. */
#pragma once

#include "server/scene/keys.h"

/* The value, in blend_names, of `premultiplied`: `normal` with another default for the layer's alpha. */
enum { BLEND_PREMULTIPLIED = BLEND_EQUATION + 1 };

/* Filled by blend_names_start. */
extern struct name blend_names[];
void blend_names_start(void);
/* ShaderLab takes its own defaults. */
extern const struct type blend_type; /* struct blend, whose mode may be BLEND_PREMULTIPLIED */
