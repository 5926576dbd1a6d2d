/* ShaderLab's tokens: words, "strings", [properties] and punctuation, without comments. */
#pragma once

#include <stdbool.h>

/* Cut short if it is longer than any name; empty at the end of the text. */
struct token {
    char text[64];
};

/* A copy reads on by itself. */
struct shader_tokens {
    const char *rest;
    struct token next;
};

struct shader_tokens tokens_of(const char *text);

/* Returns the one that was next. */
struct token tokens_take(struct shader_tokens *tokens);

/* Takes the next if it is this, in any letter case. */
bool tokens_take_if(struct shader_tokens *tokens, const char *text);

/* What is between the quotes or brackets. */
struct token token_inside(struct token token);
