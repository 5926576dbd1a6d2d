/* How a test steers the allocator of blendd-failing: both map the file that the variable names. */
#pragma once

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define ALLOCATOR_VARIABLE "FAILING_ALLOCATOR_FILE"

struct allocator_controls {
    atomic_long count;                       /* Of allocations; the test resets it. */
    atomic_long first_failing, last_failing; /* Counted from 1. */
    atomic_long
        buffer_microseconds; /* How long acquiring a buffer takes, to make work outrun its estimate. */
    atomic_long buffers;     /* Acquired and not yet released. */
};

static inline struct allocator_controls *map_allocator_controls(void)
{
    const char *path = getenv(ALLOCATOR_VARIABLE);
    int file = path ? open(path, O_RDWR) : -1;
    void *controls =
        mmap(NULL, sizeof(struct allocator_controls), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (controls == MAP_FAILED)
        abort();
    close(file);
    return controls;
}
