#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "core/codec/confined/helper.h"
#include "core/paint/fonts.h"
#include "core/simd/isa.h"
#include "server/cli/commands.h"

/* The first is run when none is named. */
static const struct command *const commands[] = {&serve_command, &render_command, &sign_command,
                                                 &health_command, NULL};

/* Takes the command's name out of `words`. Flags may come before it. */
static const struct command *take_command(char **words)
{
    for (char **word = words; *word; word++) {
        bool may_be_value = word > words && word[-1][0] == '-' && !strchr(word[-1], '=');
        for (int i = 0; commands[i] && !may_be_value; i++) {
            if (strcmp(*word, commands[i]->name) != 0)
                continue;
            for (; *word; word++)
                word[0] = word[1];
            return commands[i];
        }
    }
    return commands[0];
}

static void print_help(void)
{
    puts("blendd composites stacks of layers into images.\n\nUsage: blendd [COMMAND] [FLAGS]\n");
    for (int i = 0; commands[i]; i++) {
        char usage[128];
        snprintf(usage, sizeof usage, "%s %s", commands[i]->name, commands[i]->usage);
        printf("  %-27s  %s\n", usage, commands[i]->summary);
    }
    puts("\n  --config FILE                Read settings from lines such as \"max-layers = 100\"\n"
         "  --print-config               Show the settings in force\n"
         "  --version, --help\n\n"
         "Settings. A flag (--max-layers) outranks a variable (BLENDD_MAX_LAYERS), which outranks the file.\n"
         "Sizes take K, M or G; times take ms, s, m, h or d; lists take commas.\n");
    settings_print_help(stdout);
}

static bool run(const struct command *command, const struct settings *settings,
                const struct arguments *arguments, struct error *error)
{
    if (arguments->operand_count > command->operand_count)
        return fail(error, STATUS_MALFORMED, "\"%.60s\" was not expected; --help shows the usage.",
                    arguments->operands[command->operand_count]);
    if (arguments->operand_count < command->operand_count)
        return fail(error, STATUS_MALFORMED, "The usage is: blendd %s %s", command->name, command->usage);

    signal(SIGPIPE, SIG_IGN);
    isa_choose(settings->isa);
    if (settings->fonts)
        fonts_set_folder(settings->fonts);
    helper_configure((struct helper_options){.font_folder = settings->fonts, .threads = settings->threads});
    log_start(settings->log_format, settings->log_level);
    scene_parser_start();
    return command->run(settings, arguments, error);
}

/* A URL with a password or token is refused, as it is at start-up, and so is never shown. */
static bool print_config(const struct settings *settings, struct error *error)
{
    struct source_options options = settings_source_options(settings);
    struct sources *sources = sources_create(&options, error);
    if (!sources)
        return false;
    sources_free(sources);
    settings_print(settings, stdout);
    return true;
}

static bool dispatch(const struct command *command, const struct settings *settings,
                     const struct arguments *arguments, struct error *error)
{
    if (arguments->help)
        print_help();
    else if (arguments->version)
        puts("blendd " BLENDD_VERSION);
    else if (arguments->print_config)
        return print_config(settings, error);
    else
        return run(command, settings, arguments, error);
    return true;
}

int main(int argc, char **argv)
{
    char **words = argv + (argc > 0);
    const struct command *command = take_command(words);
    struct settings settings;
    struct arguments arguments;
    struct error error;
    bool done = settings_read(words, command->options, &settings, &arguments, &error) &&
                dispatch(command, &settings, &arguments, &error);
    if (!done)
        fprintf(stderr, "blendd: %s%s%s\n", error.pointer, error.pointer[0] ? ": " : "", error.detail);
    settings_free(&settings);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
