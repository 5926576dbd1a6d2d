#include "core/codec/confined/markup.h"

#include <stdbool.h>
#include <string.h>

static bool starts_with(const char *at, const char *end, const char *prefix)
{
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

static const char *past(const char *at, const char *end, const char *closer)
{
    const char *found = memmem(at, (size_t)(end - at), closer, strlen(closer));
    return found ? found + strlen(closer) : end;
}

/* Past a tag, or the "[" that opens a DOCTYPE's declarations, which then read like more of the prologue. */
static const char *past_tag(const char *at, const char *end)
{
    while (at < end && *at != '>' && *at != '[')
        at = *at == '"' ? past(at + 1, end, "\"") : *at == '\'' ? past(at + 1, end, "'") : at + 1;
    return at < end ? at + 1 : end;
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

static const char *past_prologue(const char *at, const char *end)
{
    while (at < end) {
        if (is_blank(*at))
            at++;
        else if (starts_with(at, end, "<?"))
            at = past(at, end, "?>");
        else if (starts_with(at, end, "<!--"))
            at = past(at + 4, end, "-->");
        else if (starts_with(at, end, "<!") || *at == ']')
            at = past_tag(at, end);
        else
            break;
    }
    return at;
}

struct svg_root find_svg_root(const char *text, size_t nbytes)
{
    const char *end = text + nbytes;
    const char *tag = past_prologue(text + (starts_with(text, end, "\xef\xbb\xbf") ? 3 : 0), end);
    if (!starts_with(tag, end, "<"))
        return (struct svg_root){0};
    const char *name = tag + 1, *name_end = name;
    while (name_end < end && !is_blank(*name_end) && *name_end != '>' && *name_end != '/')
        name_end++;
    bool is_svg = name_end - name == 3 ? starts_with(name, end, "svg")
                                       : name_end - name > 4 && starts_with(name_end - 4, end, ":svg");
    if (!is_svg)
        return (struct svg_root){0};
    const char *tag_end = past_tag(name_end, end);
    return (struct svg_root){(size_t)(name - text), (size_t)(name_end - text),
                             tag_end[-1] == '>' ? (size_t)(tag_end - text) : 0};
}
