/* The linker sends the project's own calls here; see http.mk. Those inside shared libraries are not seen. */
#include "tests/http/failing_allocator.h"

#include <errno.h>
#include <stdbool.h>

static struct allocator_controls *controls;

__attribute__((constructor)) static void start(void)
{
    controls = map_allocator_controls();
}

static bool fails(void)
{
    long number = controls ? ++controls->count : 0;
    bool failing = number && number >= controls->first_failing && number <= controls->last_failing;
    if (failing)
        errno = ENOMEM;
    return failing;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker chooses these names. */
#define WRAP(name, parameters, arguments) \
    void *__real_##name parameters, *__wrap_##name parameters; \
    void *__wrap_##name parameters \
    { \
        return fails() ? NULL : __real_##name arguments; \
    }

WRAP(malloc, (size_t nbytes), (nbytes))
WRAP(calloc, (size_t count, size_t nbytes), (count, nbytes))
WRAP(realloc, (void *old, size_t nbytes), (old, nbytes))
WRAP(aligned_alloc, (size_t alignment, size_t nbytes), (alignment, nbytes))
WRAP(strdup, (const char *text), (text))

void *__real_buffer_acquire(size_t nbytes), *__wrap_buffer_acquire(size_t nbytes);
void __real_buffer_release(void *buffer), __wrap_buffer_release(void *buffer);

void *__wrap_buffer_acquire(size_t nbytes)
{
    if (controls->buffer_microseconds)
        usleep((useconds_t)controls->buffer_microseconds);
    void *buffer = fails() ? NULL : __real_buffer_acquire(nbytes);
    controls->buffers += buffer != NULL;
    return buffer;
}

void __wrap_buffer_release(void *buffer)
{
    controls->buffers -= buffer != NULL;
    __real_buffer_release(buffer);
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */
