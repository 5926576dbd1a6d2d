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

struct zygote_service {
    /* Or NULL. A child with time to spare runs it before its job, to take the page faults early. */
    void (*rehearse)(void);
    /* Runs in the child. On failure it has set the answer's outcome. */
    bool (*perform)(const struct work *work);
};

/* Serves until the daemon has gone. There must be no other thread. Returns an exit status. */
int zygote_serve(struct zygote_service service);
