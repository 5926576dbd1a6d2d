/* The helper's first process. It never looks at a file or a picture: it forks a confined child for each. */
#pragma once

#include "core/codec/confined/protocol.h"

/* All that a child has. */
struct work {
    const struct helper_job *job;
    const uint8_t *input;
    struct helper_answer *answer; /* Zero at first. */
    void *result;                 /* The same. NULL when a file is only to be described. */
};

struct service {
    /* Runs in the zygote before each fork, and must leave no thread behind. */
    void (*prepare)(const struct helper_job *job);
    /* Runs in the child. On failure it has set the answer's outcome. */
    bool (*perform)(const struct work *work);
};

/* Serves until the daemon has gone. Returns an exit status. */
int zygote_serve(struct service service);
