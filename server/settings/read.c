/* Where settings come from: flags, then variables, then the config file. The first to give one decides it. */
#include "server/settings/table.h"

#include <glib.h>
#include <ini.h>
#include <unistd.h>

#include "core/runtime/names.h"
#include "core/simd/isa.h"

#define PREFIX "BLENDD_"

enum { MAX_SETTINGS = 64, MAX_LINE_NBYTES = 64 << 10 };

enum setting_origin { FROM_NOWHERE, FROM_FLAG, FROM_VARIABLE, FROM_FILE };

struct settings_reading {
    struct settings *settings;
    struct error *error;
    const char *config_path;
    enum setting_origin origins[MAX_SETTINGS];
    char *file_texts[MAX_SETTINGS];
};

static const struct setting *find_setting(const char *name, struct error *error)
{
    struct guess guess = {.text = name};
    for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++) {
        if (same_name(setting->name, name))
            return setting;
        guess_consider(&guess, setting->name);
    }
    if (guess.nearest)
        fail(error, STATUS_MALFORMED, "\"%.60s\" is not a setting; did you mean %s?", name, guess.nearest);
    else
        fail(error, STATUS_MALFORMED, "\"%.60s\" is not a setting; --help lists them.", name);
    return NULL;
}

static bool apply(struct settings_reading *reading, const struct setting *setting, const char *text,
                  enum setting_origin origin)
{
    enum setting_origin *first = &reading->origins[setting - setting_table];
    /* An empty value is an absent one; but a key that failed to arrive must not leave the door open. */
    bool secret = setting->kind == SETTING_KEYS || setting->kind == SETTING_KEY_FILE;
    if ((*first && *first != origin) || (!*text && !secret))
        return true;
    *first = origin;
    return setting_set(setting, text, reading->settings, reading->error) ||
           fail(reading->error, STATUS_MALFORMED, "%s %s", setting->name, reading->error->detail);
}

/* Flags */

static bool *plain_flag(const char *word, struct arguments *arguments)
{
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        return &arguments->help;
    if (strcmp(word, "--version") == 0)
        return &arguments->version;
    return strcmp(word, "--print-config") == 0 ? &arguments->print_config : NULL;
}

/* Where the value goes of a flag that is not a setting; or NULL. */
static const char **value_slot(struct settings_reading *reading, const char *name,
                               const struct command_option *options, struct arguments *arguments)
{
    for (int i = 0; options && options[i].name; i++)
        if (strcmp(name, options[i].name) == 0 || (name[0] && name[0] == options[i].letter && !name[1]))
            return options[i].repeats ? &arguments->repeats[arguments->repeat_count++]
                                      : &arguments->options[i];
    return strcmp(name, "config") == 0 ? &reading->config_path : NULL;
}

/* Leaves *words at the last word that the flag took. */
static bool read_flag(struct settings_reading *reading, char *const **words,
                      const struct command_option *options, struct arguments *arguments)
{
    const char *word = **words, *next = (*words)[1], *equals = strchr(word, '=');
    const char *start = word + (word[1] == '-' ? 2 : 1);
    g_autofree char *name = g_strndup(start, strcspn(start, "="));
    const char **slot = value_slot(reading, name, options, arguments);
    const struct setting *setting = slot ? NULL : find_setting(name, reading->error);
    if (!slot && !setting)
        return false;

    if (arguments->repeat_count > MAX_REPEATS)
        return fail(reading->error, STATUS_MALFORMED, "--%s may be given at most %d times.", name,
                    MAX_REPEATS);

    bool is_on;
    if (setting && setting->kind == SETTING_SWITCH && !equals &&
        !(next && setting_parse_switch(next, &is_on)))
        return apply(reading, setting, "true", FROM_FLAG);
    if (!equals && (!next || g_str_has_prefix(next, "--")))
        return fail(reading->error, STATUS_MALFORMED, "%s needs a value.", word);
    const char *value = equals ? equals + 1 : *++*words;
    if (slot)
        *slot = value;
    return slot || apply(reading, setting, value, FROM_FLAG);
}

static bool read_flags(struct settings_reading *reading, char *const *words,
                       const struct command_option *options, struct arguments *arguments)
{
    for (bool flags_ended = false; *words; words++) {
        bool *flag = plain_flag(*words, arguments);
        if (flags_ended || (*words)[0] != '-' || !(*words)[1]) {
            if (arguments->operand_count == MAX_OPERANDS)
                return fail(reading->error, STATUS_MALFORMED, "There are too many arguments.");
            arguments->operands[arguments->operand_count++] = *words;
        } else if (strcmp(*words, "--") == 0) {
            flags_ended = true;
        } else if (flag) {
            *flag = true;
        } else if (!read_flag(reading, &words, options, arguments)) {
            return false;
        }
    }
    return true;
}

/* Variables */

static bool read_variable(struct settings_reading *reading, const char *variable)
{
    g_autofree char *name = g_strndup(variable, strcspn(variable, "="));
    const char *value = variable + strlen(name) + 1;
    /* Kubernetes injects such variables for every service whose name starts with ours. */
    if (strstr(name, "_PORT") || strstr(name, "_SERVICE_"))
        return true;
    if (strcmp(name, PREFIX "CONFIG") == 0) {
        reading->config_path = reading->config_path ? reading->config_path : value;
        return true;
    }
    const struct setting *setting = find_setting(name + strlen(PREFIX), reading->error);
    g_autofree char *trimmed = g_strstrip(g_strdup(value));
    return (setting && apply(reading, setting, trimmed, FROM_VARIABLE)) ||
           fail_at(reading->error, name, NULL);
}

static bool read_variables(struct settings_reading *reading)
{
    for (char **variable = environ; *variable; variable++)
        if (g_str_has_prefix(*variable, PREFIX) && strchr(*variable, '=') &&
            !read_variable(reading, *variable))
            return false;
    return true;
}

/* The config file */

/* Drops quotes and a closing comment, in place. NULL if the quotes are not around the whole value. */
static char *bare_value(char *value)
{
    if (*value == '"' || *value == '\'') {
        char *end = strchr(value + 1, *value);
        if (!end || !strchr("#;", end[1 + strspn(end + 1, " \t")]))
            return NULL;
        *end = '\0';
        return value + 1;
    }
    char *mark = strpbrk(value, "#;");
    while (mark && mark > value && !g_ascii_isspace(mark[-1]))
        mark = strpbrk(mark + 1, "#;");
    if (mark)
        *mark = '\0';
    return g_strchomp(value);
}

static int read_line(void *context, const char *section, const char *name, const char *value)
{
    (void)section;
    struct settings_reading *reading = context;
    const struct setting *setting =
        find_setting(name + (g_str_has_prefix(name, PREFIX) ? strlen(PREFIX) : 0), reading->error);
    if (!setting)
        return false;
    g_autofree char *copy = g_strdup(value);
    const char *text = bare_value(copy);
    if (!text || g_str_has_prefix(text, "\u201C") || g_str_has_prefix(text, "\u2018"))
        return fail(reading->error, STATUS_MALFORMED, "%s must have one pair of straight quotes, or none.",
                    setting->name);

    char **earlier = &reading->file_texts[setting - setting_table];
    if (*earlier && !setting_is_list(setting) && strcmp(*earlier, text) != 0)
        return fail(reading->error, STATUS_MALFORMED, "%s was already set to \"%.60s\".", setting->name,
                    *earlier);
    *earlier = *earlier ? *earlier : g_strdup(text);
    return apply(reading, setting, text, FROM_FILE);
}

static bool read_config_file(struct settings_reading *reading)
{
    struct error *error = reading->error;
    if (!reading->config_path || !*reading->config_path)
        return true;
    g_autofree char *text = setting_read_file(reading->config_path, error);
    if (!text)
        return fail(error, STATUS_MALFORMED, "config %s", error->detail);

    ini_allow_multiline = ini_allow_inline_comments = false;
    ini_stop_on_first_error = true;
    ini_max_line = MAX_LINE_NBYTES;
    fail(error, STATUS_MALFORMED, "A line must be NAME = VALUE, or a comment that starts with #.");
    int wrong_line = ini_parse_string(text, read_line, reading);
    for (int i = 0; i < setting_count; i++)
        g_free(reading->file_texts[i]);
    g_autofree char *location = g_strdup_printf("%s:%d", reading->config_path, wrong_line);
    return !wrong_line || fail_at(error, location, NULL);
}

bool settings_read(char *const *words, const struct command_option *options, struct settings *settings,
                   struct arguments *arguments, struct error *error)
{
    struct settings_reading reading = {.settings = settings, .error = error};
    g_assert(setting_count <= MAX_SETTINGS);
    *arguments = (struct arguments){0};
    settings_begin(settings);
    if (!read_flags(&reading, words, options, arguments))
        return false;
    if (arguments->help || arguments->version)
        return true;
    if (!read_variables(&reading) || !read_config_file(&reading))
        return false;
    settings_finish(settings);
    return isa_supported(settings->isa) ||
           fail(error, STATUS_MALFORMED, "isa cannot be %s on this processor.", isa_names[settings->isa]);
}
