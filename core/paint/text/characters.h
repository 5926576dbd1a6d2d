/* A text's characters, and what Unicode's algorithms say of each. */
#pragma once

#include "core/paint/text.h"
#include "core/paint/text/character.h"

/* Free the result whether or not this succeeds. */
bool characters_analyse(const struct text *text, const struct deadline *deadline,
                        struct characters *characters, struct error *error);
void characters_free(struct characters *characters);

/* A text without runs has one. */
static inline int run_count_of(const struct text *text)
{
    return MAX(text->run_count, 1);
}

static inline const struct text_style *style_of_run(const struct text *text, int run)
{
    return text->run_count > 0 ? &text->runs[run].style : &text->style;
}
