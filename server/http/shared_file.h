/* A rendered file that several replies send. It stays in the memory budget until the last has let go. */
#pragma once

#include <stdatomic.h>

#include "core/codec/encode.h"
#include "server/http/budget.h"

struct shared_file {
    struct encoded file; /* Any holder may read it. */
    struct budget *budget;
    struct reservation reservation;
    atomic_int holders;
};

/* Takes over the file and its part of `reservation`, and has one holder. NULL, with nothing taken, on
 * failure. */
struct shared_file *shared_file_create(struct encoded file, struct budget *budget,
                                       struct reservation *reservation);

/* These two accept NULL, from any thread. */
struct shared_file *shared_file_hold(struct shared_file *shared);
void shared_file_let_go(struct shared_file *shared);
