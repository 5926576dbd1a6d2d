/* The playground's files, which are in page/ and are built into the program. Any thread may look. */
#pragma once

struct playground_file {
    const char *name, *media_type;
    const char *start, *end;
};

/* NULL if there is none of this name. */
const struct playground_file *playground_find(const char *name);
