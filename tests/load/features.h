/* The features that the soak mixes in with its uploads. A new one is a row of the table in features.c. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What requests may draw on. The scratch folder has assets/, templates/ and fonts/. */
struct surroundings {
    const char *origin;  /* "http://127.0.0.1:PORT"; see origin.h. */
    GPtrArray *families; /* Of the system's fonts. */
};

/* A GET, unless it has a body. The body is JSON with single quotes for double ones. */
struct question {
    GString *target, *body;
};

struct feature {
    const char *name;
    int weight;   /* Its share of the requests, against the other features'. */
    int variants; /* How many different requests it has. Each is first put to a quiet daemon, for its answer.
                   */
    /* Makes one variant, at random. The target starts as /v1/composite, and the body empty. */
    void (*ask)(struct question *question, uint64_t *seed, const struct surroundings *surroundings);

    /* Optional: a file in the scratch folder. No request may use more than one file that is replaced. */
    const char *file;
    /* Its bytes, for the caller to free. */
    GString *(*content)(int version);
    enum replacement {
        NEVER_REPLACED,
        RENAMED_OVER, /* Versions 0 and 1 alternate during the soak, and every reply must be that of one of
                         them. */
        OVERWRITTEN,  /* The same, as by `cp`. A reply may meanwhile be any picture, or a 422. */
    } replacement;

    bool confined; /* Its helper may be killed, so the reply may be a 422 that says so. */
};

extern const struct feature features[];
extern const int feature_count;
