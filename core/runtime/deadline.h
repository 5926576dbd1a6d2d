/* When a request's work must stop. Any thread may check or cancel. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/runtime/error.h"

/* All zero means never. */
struct deadline {
    double at; /* On the clock of seconds_now(). */
    atomic_bool cancelled;
    /* Or NULL. Once raised, the time counts as past. Set by the work's own thread, between its steps. */
    const atomic_bool *preempted;
};

/* Monotonic. */
double seconds_now(void);

/* pthread_cond_wait, for at most this long. */
void wait_at_most(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds);

/* True while work may go on; else STATUS_TIMEOUT or STATUS_CANCELLED. Costs one reading of the clock. */
bool deadline_check(const struct deadline *deadline, struct error *error);
