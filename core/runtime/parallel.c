#include "core/runtime/parallel.h"

#include "core/runtime/numbers.h"

struct parallel_loop {
    struct team team;
    struct pool *pool;
    parallel_turn *turn;
    void *context;
    int count;
    atomic_int next;
    atomic_bool failed;
    struct error *error; /* Written by the first turn to fail. */
};

/* False once there are no more. */
static bool take_turn(struct parallel_loop *loop)
{
    int index = loop->next++;
    if (index >= loop->count || loop->failed)
        return false;
    struct error error;
    if (!loop->turn(loop->context, index, &error) && !atomic_exchange(&loop->failed, true))
        *loop->error = error;
    return true;
}

static void help(struct team *team)
{
    struct parallel_loop *loop = (struct parallel_loop *)team;
    while (!pool_wants_helper_back(loop->pool)) {
        if (!take_turn(loop)) {
            pool_close_team(loop->pool, team);
            return;
        }
    }
}

bool parallel_for(struct pool *pool, int count, parallel_turn *turn, void *context, struct error *error)
{
    struct parallel_loop loop = {{help, .max_helpers = MIN(count, MAX_PARALLEL_TURNS) - 1},
                                 pool,
                                 turn,
                                 context,
                                 count,
                                 .error = error};
    bool shared = pool && count > 1;
    if (shared)
        pool_invite(pool, &loop.team);
    while (take_turn(&loop))
        continue;
    if (shared)
        pool_dismiss(pool, &loop.team);
    return !loop.failed;
}
