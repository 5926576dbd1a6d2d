/* The emulated suites link only the kernels, so there is no helper to point them at. */
#include "tests/support/suite.h"

void prepare_suite(void)
{
}
