/* Reads through bytes without passing their end: it gives zeros there instead, and remembers that it did. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
    const uint8_t *at;
    size_t left;
    bool overrun;
};

#define FOURCC(text) \
    ((uint32_t)(text)[0] << 24 | (uint32_t)(text)[1] << 16 | (uint32_t)(text)[2] << 8 | (uint32_t)(text)[3])

/* The next `nbytes`, as a cursor of their own; an empty and overrun one if there are fewer. */
static inline struct cursor take(struct cursor *cursor, uint64_t nbytes)
{
    if (nbytes > cursor->left || cursor->overrun)
        return *cursor = (struct cursor){cursor->at, 0, true};
    struct cursor part = {cursor->at, nbytes, false};
    if (nbytes > 0)
        *cursor = (struct cursor){cursor->at + nbytes, cursor->left - nbytes, false};
    return part;
}

static inline struct cursor cursor_from(struct cursor cursor, uint64_t offset)
{
    take(&cursor, offset);
    return cursor;
}

/* A big-endian number. */
static inline uint64_t take_big(struct cursor *cursor, int nbytes)
{
    struct cursor part = take(cursor, (uint64_t)nbytes);
    uint64_t value = 0;
    for (size_t i = 0; i < part.left; i++)
        value = value << 8 | part.at[i];
    return value;
}

static inline uint32_t take_little(struct cursor *cursor, int nbytes)
{
    struct cursor part = take(cursor, (uint64_t)nbytes);
    uint32_t value = 0;
    for (size_t i = part.left; i-- > 0;)
        value = value << 8 | part.at[i];
    return value;
}
