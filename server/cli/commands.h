/* What the program can be asked to do. Each command is a row of the table in server/main.c. */
#pragma once

#include "server/settings/settings.h"

struct command {
    const char *name;
    const char *usage;                    /* What follows the name, as in "SCENE.json -o OUT.png". */
    const char *summary;                  /* One line of --help. */
    const struct command_option *options; /* Or NULL. */
    int operand_count;                    /* Exactly this many. */
    /*
     * Called once the instruction set, the font folder, the log and the scene parser are set up.
     * A failure is printed with its place, and makes the exit status 1.
     */
    bool (*run)(const struct settings *settings, const struct arguments *arguments, struct error *error);
};

extern const struct command serve_command, render_command, sign_command, health_command;
