#include "server/wire/accept.h"

#include <glib.h>

enum specificity { MATCHES_NOT, MATCHES_ANY_TYPE, MATCHES_ANY_SUBTYPE, MATCHES_BY_NAME };

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t");
}

/* The next comma or semicolon outside a quoted string, or else the end. */
static const char *next_separator(const char *text)
{
    for (bool quoted = false; *text && (quoted || !strchr(",;", *text)); text++) {
        if (*text == '"')
            quoted = !quoted;
        else if (quoted && *text == '\\' && text[1])
            text++;
    }
    return text;
}

static enum specificity match(const char *range, const char *media_type)
{
    size_t length = strcspn(range, " \t,;"), type_length = strcspn(media_type, "/") + 1;
    if (length == strlen(media_type) && g_ascii_strncasecmp(range, media_type, length) == 0)
        return MATCHES_BY_NAME;
    if (length == type_length + 1 && g_ascii_strncasecmp(range, media_type, type_length) == 0 &&
        range[type_length] == '*')
        return MATCHES_ANY_SUBTYPE;
    return length == strlen("*/*") && g_str_has_prefix(range, "*/*") ? MATCHES_ANY_TYPE : MATCHES_NOT;
}

/* Leaves *weight alone unless the parameter is a weight. */
static void read_weight(const char *parameter, double *weight)
{
    if (g_ascii_tolower(*parameter) != 'q')
        return;
    const char *equals = skip_space(parameter + 1);
    if (*equals != '=')
        return;
    const char *number = skip_space(equals + 1);
    if (g_ascii_isdigit(number[*number == '.']))
        *weight = MIN(g_ascii_strtod(number, NULL), 1);
}

struct acceptance accept_weigh(const char *header, const char *media_type)
{
    if (!header || !*header)
        return (struct acceptance){.weight = 1};
    enum specificity best = MATCHES_NOT;
    double best_weight = 0;
    for (const char *text = header; *text; text += *text == ',') {
        enum specificity specificity = match(skip_space(text), media_type);
        double weight = 1;
        while (*(text = next_separator(text)) == ';')
            read_weight(text = skip_space(text + 1), &weight);
        if (specificity > best) {
            best = specificity;
            best_weight = weight;
        }
    }
    return (struct acceptance){best_weight, best == MATCHES_BY_NAME};
}
