/* Small allocations that are all freed together. One thread at a time. */
#pragma once

#include <stddef.h>

/* All zero is an empty arena. */
struct arena {
    struct arena_block *newest;
    size_t nbytes; /* Held in all. */
};

/* Zeroed and aligned for any scalar; NULL when memory runs out. */
void *arena_allocate(struct arena *arena, size_t nbytes);
#define ARENA_NEW(arena, type, count) ((type *)arena_allocate(arena, sizeof(type) * (size_t)(count)))

/* NULL when memory runs out. */
char *arena_print(struct arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Leaves the arena empty and usable. */
void arena_free(struct arena *arena);
