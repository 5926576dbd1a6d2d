#include "server/log/line.h"

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

static void add_bytes(struct line *line, const char *bytes, size_t nbytes)
{
    nbytes = MIN(nbytes, line->capacity - line->length);
    memcpy(line->bytes + line->length, bytes, nbytes);
    line->length += nbytes;
}

void line_add(struct line *line, const char *text)
{
    add_bytes(line, text, strlen(text));
}

void line_add_number(struct line *line, double number)
{
    unsigned long long thousandths = (unsigned long long)(number * 1000 + 0.5);
    char digits[32];
    if (thousandths % 1000)
        snprintf(digits, sizeof digits, "%llu.%03llu", thousandths / 1000, thousandths % 1000);
    else
        snprintf(digits, sizeof digits, "%llu", thousandths / 1000);
    line_add(line, digits);
}

/* Returns how many bytes it took. */
static size_t add_character(struct line *line, const char *text, size_t nbytes)
{
    gunichar character = g_utf8_get_char_validated(text, (gssize)nbytes);
    if (!g_unichar_validate(character)) {
        line_add(line, "\uFFFD");
        return 1;
    }
    size_t length = (size_t)(g_utf8_next_char(text) - text);
    char escape[16];
    if (g_unichar_iscntrl(character)) {
        snprintf(escape, sizeof escape, "\\u%04x", character);
        line_add(line, escape);
        return length;
    }
    if (character == '"' || character == '\\')
        line_add(line, "\\");
    add_bytes(line, text, length);
    return length;
}

void line_add_quoted(struct line *line, const char *text, size_t max_nbytes)
{
    line_add(line, "\"");
    for (const char *end = text + strnlen(text, max_nbytes); text < end;) {
        size_t plain = 0;
        while (text + plain < end && g_ascii_isprint(text[plain]) && text[plain] != '"' &&
               text[plain] != '\\')
            plain++;
        add_bytes(line, text, plain);
        text += plain ? plain : add_character(line, text, (size_t)(end - text));
    }
    line_add(line, "\"");
}
