#include "core/runtime/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/runtime/buffer.h"
#include "core/runtime/numbers.h"

enum { FIRST_BLOCK_NBYTES = 8 << 10 };

struct arena_block {
    struct arena_block *older;
    size_t used, capacity;
    _Alignas(max_align_t) char bytes[];
};

void *arena_allocate(struct arena *arena, size_t nbytes)
{
    size_t wanted = nbytes;
    nbytes = ROUND_UP(nbytes, _Alignof(max_align_t));
    struct arena_block *block = arena->newest;
    if (!block || block->capacity - block->used < nbytes) {
        size_t capacity = MAX(nbytes, MAX((size_t)FIRST_BLOCK_NBYTES, arena->nbytes / 2));
        block = buffer_acquire(sizeof *block + capacity);
        if (!block)
            return NULL;
        *block = (struct arena_block){.older = arena->newest, .capacity = capacity};
        ASAN_POISON_MEMORY_REGION(block->bytes, capacity);
        arena->newest = block;
        arena->nbytes += capacity;
    }
    char *memory = block->bytes + block->used;
    block->used += nbytes;
    ASAN_UNPOISON_MEMORY_REGION(memory, wanted);
    return memset(memory, 0, wanted);
}

char *arena_print(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t nbytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = arena_allocate(arena, nbytes);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, nbytes, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->newest, *older; block; block = older) {
        older = block->older;
        buffer_release(block);
    }
    *arena = (struct arena){0};
}
