/* What an operator may set. Read once at start-up; after that any thread may look at them. */
#pragma once

#include <stdio.h>

#include "core/render.h"
#include "server/log/log.h"
#include "server/scene/parse.h"
#include "server/source/sources.h"

/* Sizes are in bytes and times in seconds. A list is never NULL, and ends at a NULL. */
struct settings {
    char *listen; /* HOST:PORT, with an IPv6 host in brackets. */
    int threads;
    int isa; /* An enum isa. */

    size_t max_body;
    struct scene_limits scene_limits;
    struct render_limits render_limits;
    int max_fetches;

    double timeout, upload_timeout, send_timeout, idle_timeout, fetch_timeout;
    int max_connections, max_queue;
    size_t memory, cache;
    double shutdown_delay, drain, max_age;
    struct format_order auto_formats;

    char *assets, *templates, *fonts; /* Folders that exist, or NULL. */
    char *allow_origins;              /* Separated by commas or spaces; or NULL. */
    char *mounts;                     /* NAME=PLACE, separated by commas; or NULL. */

    char **api_keys, **signing_keys; /* No key is empty. The first signing key signs; all are accepted. */
    bool allow_anonymous;
    char **cors_origins;

    int log_format, log_level; /* An enum log_format and an enum log_level. */
};

/* A flag that belongs to one command, such as render's --output. It takes a value. */
struct command_option {
    const char *name; /* Without dashes; NULL ends a list. */
    char letter;      /* Of its short form, or 0. */
    bool repeats;     /* Its values go into `repeats`. At most one option of a command does. */
};

enum { MAX_COMMAND_OPTIONS = 8, MAX_OPERANDS = 16, MAX_REPEATS = 1024 };

/* What a command line holds besides settings. The strings are the command line's own. */
struct arguments {
    const char *options[MAX_COMMAND_OPTIONS]; /* In the order of the command's list; NULL if absent. */
    const char *operands[MAX_OPERANDS];       /* A lone "-" is one. */
    const char *repeats[MAX_REPEATS + 1];
    int operand_count, repeat_count;
    bool help, version, print_config;
};

/*
 * Takes each setting from the flags in `words`, else its variable, else the config file, else its default.
 * `words` ends at a NULL; `options` may be NULL. *settings is to be freed whether or not this succeeds.
 */
bool settings_read(char *const *words, const struct command_option *options, struct settings *settings,
                   struct arguments *arguments, struct error *error);

void settings_free(struct settings *settings);

/* Borrows from the settings, and has no cache and no bound on what is held. */
struct source_options settings_source_options(const struct settings *settings);

/* As a config file, with the keys left out. */
void settings_print(const struct settings *settings, FILE *stream);
void settings_print_help(FILE *stream);

/* Calls `visit` with each setting that a client may run into, in bytes, seconds or as a count. */
void settings_list_limits(const struct settings *settings,
                          void (*visit)(void *context, const char *name, double value), void *context);
