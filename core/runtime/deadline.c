#include "core/runtime/deadline.h"

#include <time.h>

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void wait_at_most(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds)
{
    double end = seconds_now() + seconds;
    struct timespec until = {(time_t)end, (long)((end - (double)(time_t)end) * 1e9)};
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until);
}

bool deadline_check(const struct deadline *deadline, struct error *error)
{
    if (atomic_load_explicit(&deadline->cancelled, memory_order_relaxed))
        return fail(error, STATUS_CANCELLED, "The request was cancelled before its image was finished.");
    bool preempted = deadline->preempted && atomic_load_explicit(deadline->preempted, memory_order_relaxed);
    if (!preempted && (deadline->at == 0 || seconds_now() < deadline->at))
        return true;
    fail(error, STATUS_TIMEOUT, "The image was not finished in time; send a smaller scene or raise timeout.");
    error->limit = "timeout";
    return false;
}
