#include "server/helper/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    STACK_NBYTES = 1 << 20,
    FONTS_NBYTES = 192 << 20, /* Of addresses only: fonts are mapped, and cannot be written. */
};

/* The fields of /proc/self/statm. */
enum { TOTAL, DATA = 5, FIELD_COUNT };

static size_t used[FIELD_COUNT];
static struct helper_answer *answer_of_child;

void memory_prepare(void)
{
    /* The limits count addresses, of which an arena for each thread and the usual stacks take too many. */
    mallopt(M_ARENA_MAX, 1);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_NBYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

static bool set_limit(int resource, size_t nbytes)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) < 0)
        return false;
    limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_max, nbytes);
    return setrlimit(resource, &limit) == 0;
}

bool memory_measure(void)
{
    char text[256] = "", *at = text;
    int fd = open("/proc/self/statm", O_RDONLY);
    if (fd < 0)
        return false;
    ssize_t count = read(fd, text, sizeof text - 1);
    close(fd);
    for (int i = 0; i < FIELD_COUNT; i++)
        used[i] = strtoul(at, &at, 10) * (size_t)getpagesize();
    return count > 0;
}

bool memory_limit(const struct helper_job *job, struct helper_answer *answer)
{
    answer_of_child = answer;
    return set_limit(RLIMIT_DATA, used[DATA] + job->heap_nbytes) &&
           set_limit(RLIMIT_AS,
                     used[TOTAL] + job->heap_nbytes + job->input_nbytes + job->result_nbytes + FONTS_NBYTES);
}

void memory_populate(void *start, size_t nbytes)
{
    madvise(start, nbytes, MADV_POPULATE_WRITE);
}

static void *checked(void *memory)
{
    if (!memory && answer_of_child) {
        answer_of_child->outcome = OUTCOME_NO_MEMORY;
        _exit(EXIT_SUCCESS);
    }
    return memory;
}

void *memory_for_canvas(size_t nbytes)
{
    /* A huge page is cleared in about the time that a sixth as much takes in small ones. */
    const size_t huge = 2 << 20, page = nbytes > huge / 6 ? huge : 1,
                 rounded = DIVIDE_UP(nbytes, page) * page;
    uint8_t *start = mmap(NULL, rounded + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return checked(NULL);
    start += -(uintptr_t)start % page;
    if (page == huge)
        madvise(start, rounded, MADV_HUGEPAGE);
    memory_populate(start, nbytes);
    return start;
}

/* glibc lets a program replace its allocator, and exports its own under these names for such wrappers. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t nbytes);
void *__libc_calloc(size_t count, size_t nbytes);
void *__libc_realloc(void *old, size_t nbytes);
void *__libc_memalign(size_t alignment, size_t nbytes);

void *malloc(size_t nbytes)
{
    return checked(__libc_malloc(nbytes));
}

void *calloc(size_t count, size_t nbytes)
{
    return checked(__libc_calloc(count, nbytes));
}

void *realloc(void *old, size_t nbytes)
{
    return nbytes ? checked(__libc_realloc(old, nbytes)) : __libc_realloc(old, 0);
}

void *memalign(size_t alignment, size_t nbytes)
{
    return checked(__libc_memalign(alignment, nbytes));
}

void *aligned_alloc(size_t alignment, size_t nbytes)
{
    return memalign(alignment, nbytes);
}

int posix_memalign(void **memory, size_t alignment, size_t nbytes)
{
    *memory = memalign(alignment, nbytes);
    return *memory ? 0 : ENOMEM;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
