/* Keys and named values, which ignore letter case, hyphens, underscores and spaces. */
#pragma once

#include <stdbool.h>

/* A list ends at a NULL text. The first name of each value is its usual one. */
struct name {
    const char *text;
    int value;
};

bool same_name(const char *a, const char *b);

/* NULL if it is not listed. */
const struct name *name_find(const struct name *names, const char *text);

bool name_is_usual(const struct name *names, const struct name *name);

/* The search for what a client meant to write. Start with only `text` set. */
struct guess {
    const char *text;
    const char *nearest; /* NULL until something is near enough. */
    int distance;
};

void guess_consider(struct guess *guess, const char *candidate);

/* The end of a sentence: `did you mean "x"?`, or else the usual names. */
struct advice {
    char text[256];
};
struct advice name_advice(const struct name *names, const char *text);
