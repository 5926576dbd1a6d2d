/* Shell scripts, run as a user would. */
#pragma once

/*
 * Runs in the scratch folder, with the program under test as `blendd` and the project's root in $PROJECT.
 * Any command that fails, fails the test. Returns all that was printed, to be freed with g_free.
 */
char *shell_run(const char *script);

/* The same, requiring that `words` were printed. */
void shell_expect(const char *script, const char *words);
