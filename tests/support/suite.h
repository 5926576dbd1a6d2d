/* What every test program shares. main() comes from the support library. */
#pragma once

#include <check.h>
#include <stdint.h>

#include "core/runtime/numbers.h"

/* Each test program defines this, and adds its tests to `tests`. */
void add_tests(TCase *tests);

/* Seeded random numbers: the same sequence for the same starting state, on every machine. */
uint32_t random_bits(uint64_t *state);
int random_between(uint64_t *state, int low, int high); /* Both ends included. */
double random_unit(uint64_t *state);                    /* 0 to 1. */

/* Runs before any test: points this process at the helper beside $BLENDD. */
void prepare_suite(void);
