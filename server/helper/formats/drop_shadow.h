/* feDropShadow, for a librsvg that lacks it. */
#pragma once

#include <glib.h>

/* The markup, with each one replaced by the primitives that define it. Lines keep their numbers. */
GString *expand_drop_shadows(const char *text, size_t nbytes);
