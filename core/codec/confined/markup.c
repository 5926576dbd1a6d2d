#include "core/codec/confined/markup.h"

#include <stdbool.h>
#include <string.h>

#include "core/runtime/costs.h"

static bool starts_with(const char *at, const char *end, const char *prefix)
{
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

static const char *past(const char *at, const char *end, const char *closer)
{
    const char *found = memmem(at, (size_t)(end - at), closer, strlen(closer));
    return found ? found + strlen(closer) : end;
}

/* Past a quoted value, or else one letter. */
static const char *past_token(const char *at, const char *end)
{
    return *at == '"' ? past(at + 1, end, "\"") : *at == '\'' ? past(at + 1, end, "'") : at + 1;
}

/* Past a tag, or the "[" that opens a DOCTYPE's declarations, which then read like more of the prologue. */
static const char *past_tag(const char *at, const char *end)
{
    while (at < end && *at != '>' && *at != '[')
        at = past_token(at, end);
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

/* The value's start, or NULL. Only what stands between the quoted values is searched. */
static const char *attribute(const char *at, const char *end, const char *name_and_equals)
{
    for (; at < end; at = past_token(at, end)) {
        const char *value = at + 1 + strlen(name_and_equals);
        if (is_blank(*at) && starts_with(at + 1, end, name_and_equals))
            return value + (*value == '"' || *value == '\'');
    }
    return NULL;
}

/* Whether a value is just so many whole numbers, perhaps in "px". It lies in a tag, which ends with ">". */
static bool read_numbers(const char *at, int count, int *numbers)
{
    for (int i = 0; at && i < count; i++) {
        const char *start = at += i > 0 && *at == ' ';
        for (numbers[i] = 0; *at >= '0' && *at <= '9' && at < start + 5; at++)
            numbers[i] = 10 * numbers[i] + *at - '0';
        if (at == start || (i < count - 1 && *at != ' '))
            return false;
    }
    at = at && count == 1 && at[0] == 'p' && at[1] == 'x' ? at + 2 : at;
    return at && (*at == '"' || *at == '\'');
}

bool read_plain_svg_size(const char *text, size_t nbytes, int *width, int *height)
{
    struct svg_root root = find_svg_root(text, nbytes);
    if (!root.end)
        return false;
    const char *at = text + root.name_end, *end = text + root.end;
    int box[4] = {0};
    bool sized = memmem(at, (size_t)(end - at), "width", 5) || memmem(at, (size_t)(end - at), "height", 6);
    bool read = sized ? read_numbers(attribute(at, end, "width="), 1, &box[2]) &&
                            read_numbers(attribute(at, end, "height="), 1, &box[3])
                      : read_numbers(attribute(at, end, "viewBox="), 4, box);
    *width = box[2];
    *height = box[3];
    return read && *width > 0 && *height > 0;
}

/* Text that is not in an encoding like ASCII's may hold anything. */
static bool may_have(const char *text, size_t nbytes, const char *word)
{
    return memmem(text, nbytes, word, strlen(word)) || memchr(text, 0, MIN(nbytes, 8));
}

/* Each nested group with an effect, and each step of a filter, takes a surface as large as the picture. */
struct confined_facts estimate_svg_cost(const char *text, size_t nbytes)
{
    enum { TREE_NBYTES_PER_TAG = 4 << 10, TREE_NBYTES_PER_BYTE = 16, FONTS_NBYTES = 32 << 20 };
    enum { CANVAS_SLACK_NBYTES = 4 << 20, TAGS_PER_SHADOW = 8 };
    static const char *const effects[] = {"opacity", "mask", "clip", "pattern", "blend", "isolat"};
    bool filters = may_have(text, nbytes, "filter"), layers = false;
    for (int i = 0; i < COUNT_OF(effects); i++)
        layers = layers || may_have(text, nbytes, effects[i]);
    size_t tags = 0;
    int depth = 0, deepest = 0;
    for (size_t i = 0; i + 1 < nbytes; i++) {
        if (text[i] == '<') {
            tags += starts_with(text + i, text + nbytes, "<feDropShadow") ? TAGS_PER_SHADOW : 1;
            depth += text[i + 1] == '/' ? -1 : text[i + 1] != '!' && text[i + 1] != '?';
        }
        depth -= text[i] == '/' && text[i + 1] == '>';
        deepest = MAX(deepest, depth);
    }
    return (struct confined_facts){
        .heap_nbytes = CANVAS_SLACK_NBYTES + tags * TREE_NBYTES_PER_TAG + nbytes * TREE_NBYTES_PER_BYTE +
                       (filters || may_have(text, nbytes, "text") ? FONTS_NBYTES : 0),
        .heap_nbytes_per_pixel =
            (uint16_t)(12 + (filters ? 88 : 0) + (layers ? 6 * CLAMP(deepest, 4, 64) : 0)),
        .nanoseconds_per_pixel = (uint16_t)(1e9 * (filters ? COST_SVG_FILTERED_PIXEL : COST_SVG_PIXEL)),
        .microseconds = (uint32_t)MIN(1e6 * COST_SVG_TAG * (double)tags, UINT32_MAX)};
}
