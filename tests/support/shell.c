#include "tests/support/shell.h"

#include <stdlib.h>

#include "tests/support/scratch.h"
#include "tests/support/suite.h"

char *shell_run(const char *script)
{
    const char *program = getenv("BLENDD");
    g_autofree char *project = g_get_current_dir();
    g_autofree char *full_program = g_canonicalize_filename(program ? program : "build/blendd", NULL);
    g_autofree char *whole =
        g_strconcat("exec 2>&1; export no_proxy='*'; PROJECT=$1 PATH=${2%/*}:$PATH\n", script, NULL);
    const char *words[] = {"/bin/sh", "-ec", whole, "sh", project, full_program, NULL};

    char *printed;
    int status;
    ck_assert(g_spawn_sync(scratch_path(""), (char **)words, NULL, G_SPAWN_DEFAULT, NULL, NULL, &printed,
                           NULL, &status, NULL));
    ck_assert_msg(status == 0 && !strstr(printed, "Sanitizer") && !strstr(printed, "runtime error:"),
                  "%.500s\nprinted: %.1500s", script, printed);
    return printed;
}

void shell_expect(const char *script, const char *words)
{
    g_autofree char *printed = shell_run(script);
    ck_assert_msg(strstr(printed, words), "%.500s\nprinted: %.1500s", script, printed);
}
