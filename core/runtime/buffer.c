#include "core/runtime/buffer.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>

#include <sanitizer/asan_interface.h>

#include "core/runtime/deadline.h"
#include "core/runtime/numbers.h"

enum {
    HEADER_NBYTES = 64,
    SMALLEST_MAPPED = 32 << 10, /* malloc reuses anything smaller well enough. */
    HUGE_PAGE = 2 << 20,
    STEPS_PER_DOUBLING = 8,
    CLASSES = 64 * STEPS_PER_DOUBLING,
    /* A somewhat larger idle buffer beats a fresh one, and keeps mixed sizes from piling up. */
    LARGER_CLASSES_TRIED = 2,
};

struct header {
    TAILQ_ENTRY(header) by_age;
    LIST_ENTRY(header) by_class;
    size_t footprint;
    double idle_since;
};
_Static_assert(sizeof(struct header) <= HEADER_NBYTES, "the header must fit before the buffer");

TAILQ_HEAD(age_list, header);

static struct {
    pthread_mutex_t lock;
    struct age_list idle; /* Oldest first. */
    LIST_HEAD(, header) classes[CLASSES];
    struct buffer_usage usage;
    size_t limit;
} store = {.lock = PTHREAD_MUTEX_INITIALIZER, .idle = TAILQ_HEAD_INITIALIZER(store.idle), .limit = SIZE_MAX};

static int doublings(size_t nbytes)
{
    return 63 - __builtin_clzll(nbytes);
}

static size_t class_step(size_t nbytes)
{
    return ((size_t)1 << doublings(nbytes)) / STEPS_PER_DOUBLING;
}

static int class_of(size_t footprint)
{
    return (doublings(footprint) - 1) * STEPS_PER_DOUBLING + (int)(footprint / class_step(footprint));
}

size_t buffer_footprint(size_t nbytes)
{
    nbytes += HEADER_NBYTES;
    return ROUND_UP(nbytes, nbytes < SMALLEST_MAPPED ? HEADER_NBYTES : class_step(nbytes));
}

static void leave_idle(struct header *header)
{
    TAILQ_REMOVE(&store.idle, header, by_age);
    LIST_REMOVE(header, by_class);
    store.usage.idle_nbytes -= header->footprint;
}

/* Called with the lock, and returns without it: unmapping is too slow to do while others wait. */
static void unmap_surplus_and_unlock(double idle_before)
{
    struct age_list surplus = TAILQ_HEAD_INITIALIZER(surplus);
    struct header *header;
    while ((header = TAILQ_FIRST(&store.idle)) &&
           (header->idle_since <= idle_before ||
            store.usage.in_use_nbytes + store.usage.idle_nbytes > store.limit)) {
        leave_idle(header);
        TAILQ_INSERT_TAIL(&surplus, header, by_age);
    }
    pthread_mutex_unlock(&store.lock);

    for (struct header *next = TAILQ_FIRST(&surplus); (header = next);) {
        next = TAILQ_NEXT(header, by_age);
        ASAN_UNPOISON_MEMORY_REGION(header, header->footprint);
        munmap(header, header->footprint);
    }
}

static struct header *acquire_mapped(size_t footprint)
{
    pthread_mutex_lock(&store.lock);
    struct header *header = NULL;
    for (int larger = 0; larger <= LARGER_CLASSES_TRIED && !header; larger++)
        header = LIST_FIRST(&store.classes[class_of(footprint) + larger]);
    if (header)
        leave_idle(header);
    store.usage.in_use_nbytes += header ? header->footprint : footprint;
    unmap_surplus_and_unlock(0);
    if (header)
        return header;

    header = mmap(NULL, footprint, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (header == MAP_FAILED) {
        pthread_mutex_lock(&store.lock);
        store.usage.in_use_nbytes -= footprint;
        pthread_mutex_unlock(&store.lock);
        return NULL;
    }
    if (footprint >= HUGE_PAGE)
        madvise(header, footprint, MADV_HUGEPAGE);
    header->footprint = footprint;
    return header;
}

void *buffer_acquire(size_t nbytes)
{
    if (nbytes > SIZE_MAX / 8)
        return NULL;
    size_t footprint = buffer_footprint(nbytes);
    struct header *header;
    if (footprint >= SMALLEST_MAPPED)
        header = acquire_mapped(footprint);
    else if ((header = aligned_alloc(HEADER_NBYTES, footprint)))
        header->footprint = footprint;
    if (!header)
        return NULL;

    char *buffer = (char *)header + HEADER_NBYTES;
    ASAN_POISON_MEMORY_REGION(buffer, header->footprint - HEADER_NBYTES);
    ASAN_UNPOISON_MEMORY_REGION(buffer, nbytes);
    return buffer;
}

void buffer_release(void *buffer)
{
    if (!buffer)
        return;
    struct header *header = (struct header *)((char *)buffer - HEADER_NBYTES);
    if (header->footprint < SMALLEST_MAPPED) {
        free(header);
        return;
    }
    ASAN_POISON_MEMORY_REGION(buffer, header->footprint - HEADER_NBYTES);
    header->idle_since = seconds_now();

    pthread_mutex_lock(&store.lock);
    TAILQ_INSERT_TAIL(&store.idle, header, by_age);
    LIST_INSERT_HEAD(&store.classes[class_of(header->footprint)], header, by_class);
    store.usage.in_use_nbytes -= header->footprint;
    store.usage.idle_nbytes += header->footprint;
    unmap_surplus_and_unlock(0);
}

void buffers_set_limit(size_t nbytes)
{
    pthread_mutex_lock(&store.lock);
    store.limit = nbytes;
    unmap_surplus_and_unlock(0);
}

void buffers_trim(double idle_seconds)
{
    pthread_mutex_lock(&store.lock);
    unmap_surplus_and_unlock(seconds_now() - idle_seconds);
}

struct buffer_usage buffers_usage(void)
{
    pthread_mutex_lock(&store.lock);
    struct buffer_usage usage = store.usage;
    pthread_mutex_unlock(&store.lock);
    return usage;
}
