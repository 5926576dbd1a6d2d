/* Which scenes an HTTP thread may try to render itself. It must be able to give up at any moment. */
#pragma once

#include "core/scene.h"

/*
 * True if planning and rendering it check the deadline throughout. That rules out fonts, colour profiles, and
 * every format but PNG and JPEG, which all need long calls into libraries. A new kind of layer is ruled out
 * too.
 */
bool scene_is_interruptible(const struct scene *scene);
