#include "server/http/shared_file.h"

#include <stdlib.h>

struct shared_file *shared_file_create(struct encoded file, struct budget *budget,
                                       struct reservation *reservation)
{
    struct shared_file *shared = malloc(sizeof *shared);
    if (shared)
        *shared = (struct shared_file){file, budget, reservation_split(reservation, file.held_nbytes), 1};
    return shared;
}

struct shared_file *shared_file_hold(struct shared_file *shared)
{
    if (shared)
        shared->holders++;
    return shared;
}

void shared_file_let_go(struct shared_file *shared)
{
    if (!shared || --shared->holders > 0)
        return;
    encoded_free(&shared->file);
    budget_keep(shared->budget, &shared->reservation, 0);
    free(shared);
}
