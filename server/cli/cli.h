/* The commands that need no server. Each is a `run` of commands.h, with its options. */
#pragma once

#include "server/commands.h"

extern const struct command_option render_options[], sign_options[];

bool run_render(const struct settings *settings, const struct arguments *arguments, struct error *error);
bool run_sign(const struct settings *settings, const struct arguments *arguments, struct error *error);
