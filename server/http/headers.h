/* A request's header fields, with their values as RFC 9110 defines them. */
#pragma once

#include <stdbool.h>

#include "core/runtime/arena.h"

struct MHD_Connection;

/* All zero is none. */
struct headers {
    struct header_field {
        const char *name, *value;
    } * fields;
    int count;
};

/* The texts are the connection's or the arena's. False when memory runs out. */
bool headers_read(struct headers *headers, struct MHD_Connection *connection, struct arena *arena);

/*
 * The value, without white space around it; or NULL. The lines of a list, such as Accept or If-None-Match,
 * come joined by commas. Of any other field that is repeated, the first line counts.
 */
const char *headers_find(const struct headers *headers, const char *name);
