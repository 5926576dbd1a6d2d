/* What is known of each character of a text. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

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
