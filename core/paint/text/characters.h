/* A text's characters, and what Unicode's algorithms say of each. */
#pragma once

#include <glib.h>

#include "core/paint/text.h"

struct character {
    uint16_t run;
    int16_t script; /* A GUnicodeScript. Spaces and punctuation have that of their neighbours. */
    uint8_t level, paragraph_level; /* Of bidirectional embedding: odd runs from right to left. */
    bool starts_grapheme, starts_word, is_space;
};

/* There is one kind of line break, and one ends the text. No other control character is left. */
struct characters {
    gunichar *codes;
    struct character *facts;
    int count;
};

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
