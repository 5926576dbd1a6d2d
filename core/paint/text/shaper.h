/* Pango contexts, each with a font map of its own, lent to one thread at a time. */
#pragma once

#include "core/paint/text.h"
#include "core/paint/text/face.h"

struct shaper {
    PangoContext *context;
    GHashTable *styles; /* Each font description that it has served. */
};

struct shaper *shaper_borrow(void);
void shaper_return(struct shaper *shaper);

/* Sets the context to the text's font, and returns that font's face. NULL on failure. */
const struct face *shaper_choose_font(struct shaper *shaper, const struct text *text, const char *family,
                                      struct error *error);
