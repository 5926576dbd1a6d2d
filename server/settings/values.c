/* One setting's value, from text and back. */
#include "server/settings/table.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

#include "server/settings/quantity.h"

#define REFUSE(error, ...) fail(error, STATUS_MALFORMED, __VA_ARGS__)

static enum dimension dimension_of(const struct setting *setting)
{
    return setting->kind == SETTING_SIZE   ? DIMENSION_BYTES
           : setting->kind == SETTING_TIME ? DIMENSION_SECONDS
                                           : DIMENSION_COUNT;
}

static bool set_quantity(const struct setting *setting, const char *text, void *member, struct error *error)
{
    static const char *const forms[] = {[DIMENSION_COUNT] = "a whole number",
                                        [DIMENSION_BYTES] = "a size, such as 512K or 1.5G,",
                                        [DIMENSION_SECONDS] = "a time, such as 250ms or 1.5s,"};
    enum dimension dimension = dimension_of(setting);
    double value;
    if (!quantity_parse(text, dimension, &value) || value < setting->least || value > setting->most)
        return REFUSE(error, "must be %s from %s to %s, not \"%.60s\".", forms[dimension],
                      quantity_format(setting->least, dimension).text,
                      quantity_format(setting->most, dimension).text, text);
    if (setting->kind == SETTING_COUNT)
        *(int *)member = (int)value;
    else if (setting->kind == SETTING_LARGE_COUNT)
        *(uint64_t *)member = (uint64_t)value;
    else if (setting->kind == SETTING_SIZE)
        *(size_t *)member = (size_t)value;
    else
        *(double *)member = value;
    return true;
}

double setting_quantity(const struct setting *setting, const struct settings *settings)
{
    const void *member = setting_member(setting, settings);
    return setting->kind == SETTING_COUNT         ? *(const int *)member
           : setting->kind == SETTING_LARGE_COUNT ? (double)*(const uint64_t *)member
           : setting->kind == SETTING_SIZE        ? (double)*(const size_t *)member
                                                  : *(const double *)member;
}

static int index_of(const char *const *names, const char *text)
{
    for (int i = 0; names[i]; i++)
        if (g_ascii_strcasecmp(names[i], text) == 0)
            return i;
    return -1;
}

static bool set_choice(const struct setting *setting, const char *text, int *member, struct error *error)
{
    g_autofree char *choices = g_strjoinv(", ", (char **)setting->choices);
    *member = index_of(setting->choices, text);
    return *member >= 0 || REFUSE(error, "must be one of %s, not \"%.60s\".", choices, text);
}

bool setting_parse_switch(const char *text, bool *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int index = index_of(words, text);
    *value = index % 2 == 1;
    return index >= 0;
}

static bool set_text(char **member, char *text)
{
    g_free(*member);
    *member = text;
    return true;
}

/* HOST:PORT, HOST, :PORT for every interface, or PORT for loopback. */
static bool set_address(const char *text, char **member, struct error *error)
{
    const char *variable = getenv("PORT"), *colon = strrchr(text, ':');
    bool port_alone = !text[strspn(text, "0123456789")];
    bool bare_ipv6 = text[0] != '[' && colon != strchr(text, ':');
    bool has_port = colon && !bare_ipv6 && !strchr(colon, ']');
    const char *port = port_alone ? text : has_port ? colon + 1 : variable && *variable ? variable : "8080";
    g_autofree char *host = port_alone  ? g_strdup("127.0.0.1")
                            : bare_ipv6 ? g_strdup_printf("[%s]", text)
                            : colon == text
                                ? g_strdup("0.0.0.0")
                                : g_strndup(text, has_port ? (size_t)(colon - text) : strlen(text));
    guint64 number;
    if (strpbrk(host, "/ ") || (host[0] == '[') != g_str_has_suffix(host, "]"))
        return REFUSE(error, "must be HOST:PORT, such as 127.0.0.1:8080 or [::1]:8080, not \"%.60s\".", text);
    if (!g_ascii_string_to_unsigned(port, 10, 0, UINT16_MAX, &number, NULL))
        return REFUSE(error, "needs a port from 0 to 65535, not \"%.60s\"%s.", port,
                      port == variable ? " from PORT" : "");
    return set_text(member, g_strdup_printf("%s:%d", host, (int)number));
}

static bool set_folder(const char *text, char **member, struct error *error)
{
    /* The last component makes a plain file fail too. */
    g_autofree char *inside = g_strconcat(text, "/.", NULL);
    if (access(inside, R_OK) != 0)
        return REFUSE(error, "must be a readable folder, and \"%.200s\" is not: %s.", text, strerror(errno));
    return set_text(member, g_strdup(text));
}

static void append(char ***list, char *item)
{
    guint count = g_strv_length(*list);
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = item;
    (*list)[count + 1] = NULL;
}

static bool add_origins(const char *text, char ***list, struct error *error)
{
    g_auto(GStrv) origins = g_strsplit_set(text, ", \t\r\n", 0);
    for (char **next = origins, *origin; (origin = *next); next++) {
        if (!*origin)
            continue;
        if (!g_regex_match_simple("^(\\*|[a-z][a-z0-9+.-]*://[][a-z0-9:._-]+/?)$", origin, G_REGEX_CASELESS,
                                  0))
            return REFUSE(error, "must list origins such as https://example.com, or *, not \"%.60s\".",
                          origin);
        append(list, g_ascii_strdown(origin, (gssize)strlen(origin) - g_str_has_suffix(origin, "/")));
    }
    return true;
}

static bool add_format(const char *name, struct format_order *order, struct error *error)
{
    enum image_format format;
    if (!format_named(name, &format) || !format_has(format, FORMAT_IS_WRITTEN | FORMAT_IS_NEGOTIATED)) {
        struct format_list known = format_list(FORMAT_IS_WRITTEN | FORMAT_IS_NEGOTIATED, FORMAT_NAMES);
        return REFUSE(error, "must be \"none\" or a list of %s, not \"%.60s\".", known.text, name);
    }
    for (int i = 0; i < order->count; i++)
        if (order->formats[i] == format)
            return true;
    order->formats[order->count++] = format;
    return true;
}

static bool set_formats(const char *text, struct format_order *order, struct error *error)
{
    *order = (struct format_order){0};
    g_auto(GStrv) names = g_strsplit_set(text, ", \t\r\n", 0);
    for (char **name = names; *name; name++)
        if (**name && g_ascii_strcasecmp(*name, "none") != 0 && !add_format(*name, order, error))
            return false;
    return true;
}

static char *formats_text(const struct format_order *order)
{
    const char *names[FORMAT_COUNT + 1] = {"none"};
    for (int i = 0; i < order->count; i++)
        names[i] = format_name(order->formats[i]);
    return g_strjoinv(", ", (char **)names);
}

/* Spaces do not separate keys, or each word of a passphrase would be one. */
static bool add_keys(const char *text, char ***list, struct error *error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    g_auto(GStrv) keys = g_strsplit_set(trimmed, ",\n", 0);
    for (char **key = keys; key == keys || *key; key++) {
        if (!*key || !*g_strstrip(*key))
            return REFUSE(error, "has an empty key; give keys separated by commas, or leave it unset.");
        append(list, g_strdup(*key));
    }
    return true;
}

static bool add_keys_from_file(const char *path, char ***list, struct error *error)
{
    g_autofree char *text = setting_read_file(path, error);
    if (!text)
        return false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    guint before = g_strv_length(*list);
    for (char **line = lines; *line; line++)
        if (*g_strstrip(*line) && **line != '#' && !add_keys(*line, list, error))
            return false;
    return g_strv_length(*list) > before || REFUSE(error, "names \"%.200s\", which has no key.", path);
}

char *setting_read_file(const char *path, struct error *error)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) failure = NULL;
    size_t nbytes;
    if (!g_file_get_contents(path, &text, &nbytes, &failure)) {
        REFUSE(error, "cannot be read: %s.", failure->message);
        return NULL;
    }
    if (strlen(text) < nbytes) {
        REFUSE(error, "names \"%.200s\", which is UTF-16 or not text; save it as UTF-8.", path);
        return NULL;
    }
    for (char *end = text; (end = strchr(end, '\r')); end++)
        *end = end[1] == '\n' ? ' ' : '\n';
    GString *plain = g_string_new(text);
    g_string_replace(plain, "\uFEFF", "", 0);
    g_string_replace(plain, "\u00A0", " ", 0);
    return g_string_free(plain, false);
}

bool setting_set(const struct setting *setting, const char *text, struct settings *settings,
                 struct error *error)
{
    void *member = setting_member(setting, settings);
    switch (setting->kind) {
    case SETTING_CHOICE:
        return set_choice(setting, text, member, error);
    case SETTING_SWITCH:
        return setting_parse_switch(text, member) ||
               REFUSE(error, "must be true or false, not \"%.60s\".", text);
    case SETTING_FORMATS:
        return set_formats(text, member, error);
    case SETTING_ADDRESS:
        return set_address(text, member, error);
    case SETTING_FOLDER:
        return set_folder(text, member, error);
    case SETTING_TEXT:
        return set_text(member,
                        *(char **)member ? g_strjoin(",", *(char **)member, text, NULL) : g_strdup(text));
    case SETTING_ORIGINS:
        return add_origins(text, member, error);
    case SETTING_KEYS:
        return add_keys(text, member, error);
    case SETTING_KEY_FILE:
        return add_keys_from_file(text, member, error);
    default:
        return set_quantity(setting, text, member, error);
    }
}

char *setting_text(const struct setting *setting, const struct settings *settings)
{
    void *member = setting_member(setting, settings);
    switch (setting->kind) {
    case SETTING_CHOICE:
        return g_strdup(setting->choices[*(int *)member]);
    case SETTING_SWITCH:
        return g_strdup(*(bool *)member ? "true" : "false");
    case SETTING_FORMATS:
        return formats_text(member);
    case SETTING_ADDRESS:
    case SETTING_FOLDER:
    case SETTING_TEXT:
        return g_strdup(*(char **)member);
    case SETTING_ORIGINS:
        return **(char ***)member ? g_strjoinv(", ", *(char ***)member) : NULL;
    case SETTING_KEYS:
    case SETTING_KEY_FILE:
        return NULL;
    default:
        return g_strdup(quantity_format(setting_quantity(setting, settings), dimension_of(setting)).text);
    }
}
