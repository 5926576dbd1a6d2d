/* Small arithmetic that every part needs. The macros evaluate their arguments more than once. */
#pragma once

#include <stddef.h>

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
#ifndef CLAMP
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#endif
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* For values from 0 up. */
#define DIVIDE_UP(value, step) (((value) + (step)-1) / (step))
#define ROUND_UP(value, step) (DIVIDE_UP(value, step) * (step))
