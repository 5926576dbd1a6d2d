#include "server/helper/formats/drop_shadow.h"

#include <stdbool.h>
#include <string.h>

#include "core/runtime/numbers.h"

#define ATTRIBUTE "\\s++([^\\s=<>/]++)\\s*+=\\s*+(\"[^\"<]*+\"|'[^'<]*+')"

static const char tag_pattern[] =
    "<(?<closes>/?)(?<prefix>[\\w.-]++:|)feDropShadow(?<attributes>(?:" ATTRIBUTE ")*+)\\s*+(?<empty>/?)>";

/* A result's name means the nearest before it, so all shadows can use the same ones. */
static const struct primitive_step {
    const char *element, *own;
    const char *taken; /* Of the shadow's attributes. */
} steps[] = {
    {"feOffset", "result='blendd-caster'", " in "},
    {"feGaussianBlur", "", " stdDeviation "},
    {"feOffset", "result='blendd-shape'", " dx dy "},
    {"feFlood", "", " id class style color flood-color flood-opacity "},
    {"feComposite", "in2='blendd-shape' operator='in'", " class style color-interpolation-filters "},
    {"feMerge", "", " class style color-interpolation-filters result x y width height "},
};

/* From each name, with a space on either side, to its value in its quotes. */
static GHashTable *read_attributes(const GRegex *attribute, const char *text)
{
    GHashTable *values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    static const char *const two_by_default[] = {" dx ", " dy ", " stdDeviation "};
    for (int i = 0; i < COUNT_OF(two_by_default); i++)
        g_hash_table_insert(values, g_strdup(two_by_default[i]), g_strdup("'2'"));
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(attribute, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_hash_table_insert(values, g_match_info_expand_references(match, " \\1 ", NULL),
                            g_strdelimit(g_match_info_fetch(match, 2), "\n", ' '));
    return values;
}

static void append_step(GString *to, const char *prefix, const struct primitive_step *step,
                        GHashTable *values)
{
    g_string_append_printf(to, "<%s%s %s", prefix, step->element, step->own);
    GHashTableIter each;
    g_hash_table_iter_init(&each, values);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);)
        if (strstr(step->taken, name) || g_str_has_prefix(name, " xmlns"))
            g_string_append_printf(to, "%s=%s", (char *)name, (char *)value);
}

static bool has_part(const GMatchInfo *tag, const char *name)
{
    g_autofree char *part = g_match_info_fetch_named(tag, name);
    return part && *part;
}

static void append_steps(GString *to, const char *prefix, GHashTable *values)
{
    for (int i = 0; i < COUNT_OF(steps); i++) {
        append_step(to, prefix, &steps[i], values);
        g_string_append(to, i < COUNT_OF(steps) - 1 ? "/>" : ">");
    }
    g_string_append_printf(to, "<%sfeMergeNode/><%sfeMergeNode in='blendd-caster'/>", prefix, prefix);
}

static void append_replacement(GString *to, const GMatchInfo *tag, const GRegex *attribute)
{
    g_autofree char *prefix = g_match_info_fetch_named(tag, "prefix"), *whole = g_match_info_fetch(tag, 0);
    g_autofree char *attributes = g_match_info_fetch_named(tag, "attributes");
    g_autoptr(GHashTable) values = read_attributes(attribute, attributes);
    if (!has_part(tag, "closes"))
        append_steps(to, prefix, values);
    if (has_part(tag, "closes") || has_part(tag, "empty"))
        g_string_append_printf(to, "</%sfeMerge>", prefix);
    for (const char *at = whole; (at = strchr(at, '\n')); at++)
        g_string_append_c(to, '\n');
}

GString *expand_drop_shadows(const char *text, size_t nbytes)
{
    g_autoptr(GRegex) tag = g_regex_new(tag_pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) attribute = g_regex_new(ATTRIBUTE, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GString *expanded = g_string_sized_new(nbytes);
    int copied = 0, start, end;
    for (g_regex_match_full(tag, text, (gssize)nbytes, 0, 0, &match, NULL);
         g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, &end);
         g_match_info_next(match, NULL)) {
        g_string_append_len(expanded, text + copied, start - copied);
        append_replacement(expanded, match, attribute);
        copied = end;
    }
    return g_string_append_len(expanded, text + copied, (gssize)nbytes - copied);
}
