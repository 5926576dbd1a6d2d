#include <glib.h>

#include "core/codec/confined/helper.h"
#include "tests/support/suite.h"

void prepare_suite(void)
{
    static const char *helper;
    helper = g_strconcat(g_getenv("BLENDD") ? g_getenv("BLENDD") : "build/blendd", "-helper", NULL);
    helper_configure((struct helper_options){.program = helper, .threads = 2});
}
