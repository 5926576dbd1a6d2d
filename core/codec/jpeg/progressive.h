#pragma once

#include "core/codec/encode.h"

/* Rewrites a JPEG of one piece as a progressive one with the same pixels, if that is smaller. Frees the
 * file on failure. */
bool make_progressive(struct encoded *file, const struct deadline *deadline, struct error *error);
