/* Unicode's bidirectional algorithm, for one paragraph. Any thread may call it. */
#pragma once

#include <fribidi.h>

#include "core/paint/text/character.h"
#include "core/runtime/error.h"

/*
 * Sets each character's levels, which must be 0 before. A weak `direction` gives way to the first letter, and
 * is left as the paragraph turned out.
 */
bool bidi_find_levels(const struct characters *paragraph, FriBidiParType *direction, struct error *error);
