/* When a request's work must stop. Any thread may check or cancel. */
#pragma once

#include <stdatomic.h>

#include "core/runtime/error.h"

/* All zero means never. */
struct deadline {
    double at; /* On the clock of seconds_now(). */
    atomic_bool cancelled;
};

/* Monotonic. */
double seconds_now(void);

/* True while work may go on; else STATUS_TIMEOUT or STATUS_CANCELLED. Costs one reading of the clock. */
bool deadline_check(const struct deadline *deadline, struct error *error);
