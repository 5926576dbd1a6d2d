/*
 * Linked into blendd-timed, where the project's calls of pthread_mutex_lock come here. At exit it writes a
 * line for each caller to the file that LOCK_WAITS_FILE names: its address, calls, waits and seconds waited.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/runtime/deadline.h"

enum { MAX_CALLERS = 1021 };

static struct caller {
    _Atomic(char *) address;
    atomic_ulong calls, waits, nanoseconds;
} callers[MAX_CALLERS];

static struct caller *caller_at(char *address)
{
    for (size_t slot = (uintptr_t)address;; slot++) {
        struct caller *caller = &callers[slot % MAX_CALLERS];
        char *known = caller->address;
        if ((!known && atomic_compare_exchange_strong(&caller->address, &known, address)) || known == address)
            return caller;
    }
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
int __real_pthread_mutex_lock(pthread_mutex_t *lock), __wrap_pthread_mutex_lock(pthread_mutex_t *lock);

int __wrap_pthread_mutex_lock(pthread_mutex_t *lock)
{
    struct caller *caller = caller_at(__builtin_return_address(0));
    caller->calls++;
    if (pthread_mutex_trylock(lock) == 0)
        return 0;
    double began = seconds_now();
    int result = __real_pthread_mutex_lock(lock);
    caller->waits++;
    caller->nanoseconds += (unsigned long)((seconds_now() - began) * 1e9);
    return result;
}
/* NOLINTEND(bugprone-reserved-identifier) */

__attribute__((destructor)) static void write_waits(void)
{
    const char *path = getenv("LOCK_WAITS_FILE");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (!file)
        return;
    Dl_info program;
    for (const struct caller *caller = callers; caller < callers + MAX_CALLERS; caller++)
        if (caller->address && dladdr(caller->address, &program))
            fprintf(file, "%#tx %lu %lu %.6f\n", caller->address - 1 - (char *)program.dli_fbase,
                    caller->calls, caller->waits, (double)caller->nanoseconds / 1e9);
    fclose(file);
}
