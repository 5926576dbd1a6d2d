#include <string.h>

#include "tests/support/suite.h"

/* Only ends a hung test; no test depends on it. */
enum { HANG_SECONDS = 180 };

int main(int argc, char **argv)
{
    (void)argc;
    prepare_suite();

    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, HANG_SECONDS);
    add_tests(tests);

    Suite *suite = suite_create(basename(argv[0]));
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed > 0;
}
