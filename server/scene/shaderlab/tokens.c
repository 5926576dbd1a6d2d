#include "server/scene/shaderlab/tokens.h"

#include <string.h>

#include "core/runtime/numbers.h"

/* Text copied from a web page has no-break spaces, from a chat, backticks, and from a file, a byte order
 * mark. */
static size_t space_length(const char *text)
{
    if (text[0] == '/' && text[1] == '/')
        return strcspn(text, "\r\n");
    if (text[0] == '/' && text[1] == '*') {
        const char *end = text + 2;
        while (*end && !(end[0] == '*' && end[1] == '/'))
            end++;
        return (size_t)(end - text) + (*end ? 2 : 0);
    }
    if (text[0] == '\xc2' && text[1] == '\xa0')
        return 2;
    if (text[0] == '\xef' && text[1] == '\xbb' && text[2] == '\xbf')
        return 3;
    return *text && strchr(" \t\r\n;`", *text);
}

static size_t token_length(const char *text)
{
    if (*text == '"' || *text == '[') {
        size_t length = 1 + strcspn(text + 1, *text == '"' ? "\"\r\n" : "]\r\n");
        return length + (text[length] != '\0');
    }
    size_t length = 0;
    while (text[length] && !strchr("{}(),=[\"", text[length]) && !space_length(text + length))
        length++;
    return length == 0 && *text ? 1 : length;
}

struct shader_tokens tokens_of(const char *text)
{
    struct shader_tokens tokens = {.rest = text};
    tokens_take(&tokens);
    return tokens;
}

struct token tokens_take(struct shader_tokens *tokens)
{
    struct token taken = tokens->next;
    for (size_t length; (length = space_length(tokens->rest));)
        tokens->rest += length;
    size_t length = token_length(tokens->rest);
    tokens->next = (struct token){0};
    memcpy(tokens->next.text, tokens->rest, MIN(length, sizeof taken.text - 1));
    tokens->rest += length;
    return taken;
}

bool tokens_take_if(struct shader_tokens *tokens, const char *text)
{
    if (strcasecmp(tokens->next.text, text) != 0)
        return false;
    tokens_take(tokens);
    return true;
}

struct token token_inside(struct token token)
{
    const char *start = token.text + strspn(token.text, "\"[ ");
    size_t length = strcspn(start, "\"]");
    while (length > 0 && start[length - 1] == ' ')
        length--;
    struct token inside = {0};
    memcpy(inside.text, start, length);
    return inside;
}
