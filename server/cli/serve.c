#include "server/cli/commands.h"
#include "server/http/daemon.h"
#include "server/routes/routes.h"

static bool run_serve(const struct settings *settings, const struct arguments *arguments, struct error *error)
{
    (void)arguments;
    return daemon_serve(settings, routes, error);
}

const struct command serve_command = {
    .name = "serve", .usage = "", .summary = "Run the daemon (the default)", .run = run_serve};
