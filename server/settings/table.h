/* The settings as a table, shared by the files that read and print them. */
#pragma once

#include "server/settings/settings.h"

/* Each names the type of its member of struct settings. */
enum setting_kind {
    SETTING_COUNT,       /* int */
    SETTING_LARGE_COUNT, /* uint64_t */
    SETTING_NUMBER,      /* double, though whole */
    SETTING_SIZE,        /* size_t */
    SETTING_TIME,        /* double */
    SETTING_CHOICE,      /* int */
    SETTING_SWITCH,      /* bool */
    SETTING_FORMATS,     /* struct format_order */
    SETTING_ADDRESS,     /* char * */
    SETTING_FOLDER,      /* char * */
    SETTING_TEXT,        /* char *; this and the kinds below are lists, which grow when given again. */
    SETTING_ORIGINS,     /* char ** */
    SETTING_KEYS,        /* char ** */
    SETTING_KEY_FILE,    /* char ** */
};

struct setting { // NOLINT(clang-analyzer-optin.performance.Padding): in the order that rows are read
    const char *name;
    enum setting_kind kind;
    size_t offset;
    const char *fallback; /* The default; NULL if it follows from the machine or there is none. */
    const char *help;
    double least, most;         /* Of a quantity. */
    bool is_limit;              /* One that a client may run into. */
    const char *const *choices; /* Ends at a NULL. */
};

extern const struct setting setting_table[];
extern const int setting_count;

static inline bool setting_is_list(const struct setting *setting)
{
    return setting->kind >= SETTING_TEXT;
}

static inline void *setting_member(const struct setting *setting, const struct settings *settings)
{
    return (char *)settings + setting->offset;
}

/* The error's detail is a phrase to follow the setting's name, and never holds a key. */
bool setting_set(const struct setting *setting, const char *text, struct settings *settings,
                 struct error *error);

/* For kinds up to SETTING_TIME. */
double setting_quantity(const struct setting *setting, const struct settings *settings);

/* As setting_set reads it, or NULL if it is empty or secret. To be freed with g_free. */
char *setting_text(const struct setting *setting, const struct settings *settings);

/* Whether a word is true, false, yes, no, on, off, 1 or 0; and if so, which. */
bool setting_parse_switch(const char *text, bool *value);

/* Reads a text file without its byte order mark, with plain spaces and with "\n" for line ends. */
char *setting_read_file(const char *path, struct error *error);

/* Overwrites *settings with the defaults. */
void settings_begin(struct settings *settings);

/* Gives values to the settings that follow from others. */
void settings_finish(struct settings *settings);
