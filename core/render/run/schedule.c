#include "core/render/run/schedule.h"

#include <sched.h>

#include "core/simd/isa.h"

/* Waking a thread takes tens of microseconds, so each must have several times that to do. */
static const double LEAST_SHARE_SECONDS = 250e-6;
/* A thread without work looks again for this long before it sleeps, and then wakes this often. */
static const double POLL_SECONDS = 60e-6, NAP_SECONDS = 1e-3;

enum { MAX_BLOCKS_AHEAD = 64 };

/* One render's state, shared by the threads of its team. */
struct scheduler {
    struct team team;
    const struct graph *graph;
    struct pool *pool;
    const struct deadline *deadline;

    pthread_mutex_t lock;
    pthread_cond_t work_came;
    struct node *pending; /* Nodes with blocks left to hand out, the most urgent first. */
    int unfinished_nodes, sleepers;
    atomic_uint finished_blocks;
    uint32_t scratch_in_use;
    bool failed;
    struct error *error;
    double *stage_seconds;
};

static double total_seconds(const struct graph *graph)
{
    double seconds = 0;
    for (const struct node *node = graph->root; node; node = node->older)
        seconds += node->cached ? 0 : node->seconds;
    return seconds;
}

int schedule_workers(const struct graph *graph, const struct pool *pool)
{
    double longest_serial = 0, seconds = total_seconds(graph);
    for (const struct node *node = graph->root; node; node = node->older)
        if (node->type->serial && !node->key.label)
            longest_serial = MAX(longest_serial, node->seconds);
    double busy = seconds / MAX(LEAST_SHARE_SECONDS, longest_serial / 2);
    return (int)CLAMP(busy, 1, pool ? MIN(pool_threads(pool), MAX_WORKERS) : 1);
}

/*
 * Readers go before what they read, so that rows are used while they are warm. But in a team, a long serial
 * node goes before all: the render cannot end sooner than it does.
 */
static void order_nodes(struct scheduler *scheduler)
{
    const struct graph *graph = scheduler->graph;
    double long_seconds = graph->workers > 1 ? total_seconds(graph) / (4 * graph->workers) : INFINITY;
    struct node *urgent = NULL, **end = &scheduler->pending;
    for (struct node *node = graph->root; node; node = node->older) {
        if (node->cached)
            node->done_rows = node->picture.height;
        if (node->cached || !node->needed)
            continue;
        scheduler->unfinished_nodes++;
        node->awaited = node->inputs;
        bool is_urgent = node->type->serial && node->seconds > long_seconds;
        struct node **link = is_urgent ? &urgent : end;
        while (*link && (*link)->seconds < node->seconds)
            link = &(*link)->next_pending;
        node->next_pending = *link;
        *link = node;
        end = is_urgent ? end : &node->next_pending;
    }
    for (struct node *node; (node = urgent);) {
        urgent = node->next_pending;
        node->next_pending = scheduler->pending;
        scheduler->pending = node;
    }
}

static int next_bottom(const struct node *node)
{
    return MIN(node->claimed_rows + node->block_rows, node->picture.height);
}

static bool has_inputs(struct node *node)
{
    if (node->awaits_opacity) {
        const struct node *from = node->inputs->from;
        if (!from->translucent && from->done_rows < from->picture.height)
            return false;
    }
    for (const struct input *input; (input = node->awaited); node->awaited = input->next) {
        int last = MIN(next_bottom(node), input->bottom) - 1;
        if (last >= MAX(node->claimed_rows, input->top) &&
            input->from->done_rows < sweep_first(&input->sweep, last) + input->sweep.reach)
            return false;
    }
    return true;
}

/* A ring keeps one row more than is needed: decoders look back at it, and kernels read into its slack. */
static bool has_room(const struct node *node)
{
    if (node->picture.row_mask == ALL_ROWS)
        return true;
    const struct input *reading = node->reading;
    int oldest = node->done_rows;
    if (node->reader->done_rows < reading->bottom)
        oldest = MIN(oldest, sweep_first(&reading->sweep, MAX(node->reader->done_rows, reading->top)));
    return next_bottom(node) - oldest <= (int)node->picture.row_mask;
}

static bool can_go_on(struct node *node)
{
    if (node->state == NODE_BEGINNING)
        return false;
    int ahead = (node->claimed_rows - node->done_rows) / node->block_rows;
    return ahead < (node->type->serial ? 1 : MAX_BLOCKS_AHEAD) && has_room(node) && has_inputs(node);
}

static struct node *next_node(struct scheduler *scheduler)
{
    for (struct node **link = &scheduler->pending, *node; (node = *link);) {
        if (node->claimed_rows == node->picture.height)
            *link = node->next_pending;
        else if (can_go_on(node))
            return node;
        else
            link = &node->next_pending;
    }
    return NULL;
}

static void note_translucency(struct node *node)
{
    /* Its reader can now keep pace, so a ring will do, provided that no row has to move. */
    if (!node->translucent && (uint32_t)node->claimed_rows - 1 <= node->ring_mask)
        node->picture.row_mask = node->ring_mask;
    node->translucent = true;
}

static void note_block(struct node *node, const struct block *block)
{
    if (block->translucent)
        note_translucency(node);
    node->done_ahead |= (uint64_t)1 << (block->top - node->done_rows) / node->block_rows;
    for (; node->done_ahead & 1; node->done_ahead >>= 1)
        node->done_rows = MIN(node->done_rows + node->block_rows, node->picture.height);
}

/* Called with the lock, which it gives up meanwhile. Begins the node if `block` is NULL. */
static bool perform(struct scheduler *scheduler, struct node *node, struct block *block)
{
    bool wakes = scheduler->sleepers && next_node(scheduler);
    pthread_mutex_unlock(&scheduler->lock);
    if (wakes)
        pthread_cond_signal(&scheduler->work_came);
    struct error error;
    double started = seconds_now();
    bool done = deadline_check(scheduler->deadline, &error) &&
                (block ? node->type->make(node, block, &error)
                       : node->type->begin(node, scheduler->deadline, &error));
    double seconds = seconds_now() - started;
    pthread_mutex_lock(&scheduler->lock);

    scheduler->stage_seconds[node->type->stage] += seconds;
    if (!done && !scheduler->failed) {
        bool blames = error.status != STATUS_TIMEOUT && error.status != STATUS_NO_MEMORY;
        fail_at(&error, blames ? node->pointer : NULL, node->layer_name);
        *scheduler->error = error;
        scheduler->failed = true;
    }
    return done;
}

static void advance(struct scheduler *scheduler, struct node *node, void *scratch)
{
    if (node->state == NODE_NEW && node->type->begin) {
        node->state = NODE_BEGINNING;
        if (!perform(scheduler, node, NULL))
            return;
    }
    node->state = NODE_BEGUN;
    struct block block = {node->picture, node->claimed_rows,  next_bottom(node),
                          scratch,       scheduler->deadline, false};
    node->claimed_rows = block.bottom;
    node->awaited = node->inputs;
    if (!perform(scheduler, node, &block))
        return;

    note_block(node, &block);
    scheduler->finished_blocks++;
    if (node->done_rows < node->picture.height)
        return;
    if (node->type->end)
        node->type->end(node);
    scheduler->unfinished_nodes--;
}

static void wait_for_work(struct scheduler *scheduler)
{
    unsigned seen = scheduler->finished_blocks;
    pthread_mutex_unlock(&scheduler->lock);
    for (double until = seconds_now() + POLL_SECONDS;
         scheduler->finished_blocks == seen && seconds_now() < until;)
        sched_yield();
    pthread_mutex_lock(&scheduler->lock);
    if (scheduler->finished_blocks != seen || scheduler->failed || !scheduler->unfinished_nodes ||
        next_node(scheduler))
        return;
    scheduler->sleepers++;
    wait_at_most(&scheduler->work_came, &scheduler->lock, NAP_SECONDS);
    scheduler->sleepers--;
}

/* True when nothing is left to do. A helper may leave sooner. */
static bool work(struct scheduler *scheduler, bool is_helper)
{
    unsigned float_mode = denormals_flush();
    pthread_mutex_lock(&scheduler->lock);
    int slot = __builtin_ctz(~scheduler->scratch_in_use);
    scheduler->scratch_in_use |= 1u << slot;

    while (!scheduler->failed && scheduler->unfinished_nodes &&
           !(is_helper && pool_wants_helper_back(scheduler->pool))) {
        struct node *node = next_node(scheduler);
        if (node)
            advance(scheduler, node, scheduler->graph->scratch + slot * scheduler->graph->scratch_nbytes);
        else if (is_helper && !scheduler->pending)
            break;
        else
            wait_for_work(scheduler);
    }

    scheduler->scratch_in_use &= ~(1u << slot);
    bool over = scheduler->failed || !scheduler->unfinished_nodes || !scheduler->pending;
    pthread_cond_broadcast(&scheduler->work_came);
    pthread_mutex_unlock(&scheduler->lock);
    denormals_restore(float_mode);
    return over;
}

static void help(struct team *team)
{
    struct scheduler *scheduler = (struct scheduler *)team;
    if (work(scheduler, true))
        pool_close_team(scheduler->pool, team);
}

bool schedule_run(struct graph *graph, struct pool *pool, const struct deadline *deadline,
                  double stage_seconds[STAGE_COUNT], struct error *error)
{
    struct scheduler scheduler = {
        .team = {.help = help, .max_helpers = MIN(graph->workers, schedule_workers(graph, pool)) - 1},
        .graph = graph,
        .pool = pool,
        .deadline = deadline,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .work_came = PTHREAD_COND_INITIALIZER,
        .error = error,
        .stage_seconds = stage_seconds,
    };
    order_nodes(&scheduler);
    if (scheduler.team.max_helpers)
        pool_invite(pool, &scheduler.team);
    work(&scheduler, false);
    if (scheduler.team.max_helpers)
        pool_dismiss(pool, &scheduler.team);

    for (struct node *node = graph->root; node; node = node->older)
        if (node->type->end)
            node->type->end(node);
    return !scheduler.failed;
}
