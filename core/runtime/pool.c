#include "core/runtime/pool.h"

#include <stdlib.h>

#include "core/runtime/deadline.h"

/* Several, so that one is free even while others are in library calls that cannot be interrupted. */
enum { SPARES = 4 };

/* A brief job counts as long after the first, and may be preempted on a spare after the second. */
static const double OVERRUN_SECONDS = 0.025, PREEMPTION_SECONDS = 0.15;
static const double MONITOR_TICK_SECONDS = 0.01;

struct worker {
    struct pool *pool;
    pthread_t thread;
    bool spare;
    pthread_cond_t needed; /* Of a spare. */

    /* About its present job or team. */
    double busy_since; /* 0 while it has none. */
    bool on_long_job;
    bool held; /* By a long job, or by anything that has overrun. */
    atomic_bool preempted;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_came, helper_left, monitor_needed;
    TAILQ_HEAD(job_queue, job) queues[JOB_LONG + 1];
    TAILQ_HEAD(, team) teams;
    atomic_int waiting_jobs;
    unsigned long next_ticket, spare_jobs;
    int threads, started;
    int busy_workers, held_workers; /* Without the spares. */
    pthread_t monitor;
    bool has_monitor, monitor_asleep, stopping;
    struct worker workers[]; /* `threads` of them, then the spares. */
};

static _Thread_local struct worker *this_worker;

/* The functions from here to help_a_team are called with the lock. */

static bool brief_jobs_are_stuck(const struct pool *pool)
{
    return pool->held_workers == pool->threads && !TAILQ_EMPTY(&pool->queues[JOB_BRIEF]);
}

/* The spare that is to run brief jobs now; or NULL. The first is preferred, since its fonts are loaded. */
static struct worker *spare_on_duty(struct pool *pool)
{
    for (int i = 0; i < SPARES && brief_jobs_are_stuck(pool); i++)
        if (!pool->workers[pool->threads + i].held)
            return &pool->workers[pool->threads + i];
    return NULL;
}

static void wake_spare(struct pool *pool)
{
    struct worker *spare = spare_on_duty(pool);
    if (spare)
        pthread_cond_signal(&spare->needed);
}

static void hold(struct worker *worker)
{
    worker->pool->held_workers += !worker->held && !worker->spare;
    worker->held = true;
    wake_spare(worker->pool);
}

static void begin_long_job(struct worker *worker)
{
    worker->on_long_job = true;
    hold(worker);
}

static void become_busy(struct worker *worker)
{
    worker->busy_since = seconds_now();
    worker->pool->busy_workers += !worker->spare;
}

static void become_idle(struct worker *worker)
{
    worker->pool->busy_workers -= !worker->spare;
    worker->pool->held_workers -= worker->held && !worker->spare;
    worker->busy_since = 0;
    worker->on_long_job = worker->held = false;
    worker->preempted = false;
}

static void dequeue(struct pool *pool, struct job *job)
{
    TAILQ_REMOVE(&pool->queues[job->length], job, link);
    job->waiting = false;
    pool->waiting_jobs--;
}

/* Spares take the oldest and the newest in turn, so a burst of jobs that all overrun delays no later one. */
static struct job *next_spare_job(struct pool *pool)
{
    struct job_queue *queue = &pool->queues[JOB_BRIEF];
    return pool->spare_jobs++ % 2 ? TAILQ_LAST(queue, job_queue) : TAILQ_FIRST(queue);
}

static struct job *next_job(const struct worker *worker)
{
    struct pool *pool = worker->pool;
    if (worker->spare)
        return spare_on_duty(pool) == worker ? next_spare_job(pool) : NULL;
    struct job *brief = TAILQ_FIRST(&pool->queues[JOB_BRIEF]),
               *lengthy = TAILQ_FIRST(&pool->queues[JOB_LONG]);
    return !lengthy || (brief && brief->ticket < lengthy->ticket) ? brief : lengthy;
}

static bool run_a_job(struct worker *worker)
{
    struct pool *pool = worker->pool;
    struct job *job = next_job(worker);
    if (!job)
        return false;
    dequeue(pool, job);
    become_busy(worker);
    if (job->length == JOB_LONG)
        begin_long_job(worker);

    pthread_mutex_unlock(&pool->lock);
    job->run(job);
    pthread_mutex_lock(&pool->lock);

    become_idle(worker);
    return true;
}

static bool help_a_team(struct worker *worker)
{
    struct pool *pool = worker->pool;
    struct team *team = TAILQ_FIRST(&pool->teams);
    while (team && (team->closed || team->helpers == team->max_helpers))
        team = TAILQ_NEXT(team, link);
    if (!team)
        return false;
    team->helpers++;
    become_busy(worker);

    pthread_mutex_unlock(&pool->lock);
    team->help(team);
    pthread_mutex_lock(&pool->lock);

    become_idle(worker);
    if (--team->helpers == 0)
        pthread_cond_broadcast(&pool->helper_left);
    return true;
}

static void *work(void *argument)
{
    struct worker *worker = this_worker = argument;
    struct pool *pool = worker->pool;
    pthread_setname_np(pthread_self(), worker->spare ? "blendd-spare" : "blendd-worker");

    pthread_mutex_lock(&pool->lock);
    for (;;) {
        if (run_a_job(worker) || (!worker->spare && help_a_team(worker)))
            continue;
        if (pool->stopping)
            break;
        pthread_cond_wait(worker->spare ? &worker->needed : &pool->work_came, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* The monitor, which watches the clock while brief jobs wait. */

static void hold_those_that_overran(struct pool *pool, double now)
{
    for (struct worker *worker = pool->workers; worker < pool->workers + pool->threads + SPARES; worker++)
        if (worker->busy_since && !worker->held && now - worker->busy_since > OVERRUN_SECONDS)
            hold(worker);
}

static void preempt_longest_running_spare(struct pool *pool, double now)
{
    struct worker *spares = pool->workers + pool->threads, *longest = NULL;
    for (struct worker *spare = spares; spare < spares + SPARES; spare++)
        if (!spare->preempted && (!longest || spare->busy_since < longest->busy_since))
            longest = spare;
    if (longest && now - longest->busy_since > PREEMPTION_SECONDS)
        longest->preempted = true;
}

static void *monitor(void *argument)
{
    struct pool *pool = argument;
    pthread_setname_np(pthread_self(), "blendd-monitor");
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if ((pool->monitor_asleep = TAILQ_EMPTY(&pool->queues[JOB_BRIEF]))) {
            pthread_cond_wait(&pool->monitor_needed, &pool->lock);
            continue;
        }
        double now = seconds_now();
        hold_those_that_overran(pool, now);
        if (brief_jobs_are_stuck(pool) && !spare_on_duty(pool))
            preempt_longest_running_spare(pool, now);
        wait_at_most(&pool->monitor_needed, &pool->lock, MONITOR_TICK_SECONDS);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool start_threads(struct pool *pool)
{
    for (int i = 0; i < pool->threads + SPARES; i++) {
        pool->workers[i] = (struct worker){.pool = pool, .spare = i >= pool->threads};
        pthread_cond_init(&pool->workers[i].needed, NULL);
    }
    for (; pool->started < pool->threads + SPARES; pool->started++)
        if (pthread_create(&pool->workers[pool->started].thread, NULL, work, &pool->workers[pool->started]) !=
            0)
            return false;
    pool->has_monitor = pthread_create(&pool->monitor, NULL, monitor, pool) == 0;
    return pool->has_monitor;
}

struct pool *pool_create(int threads)
{
    struct pool *pool = calloc(1, sizeof *pool + (size_t)(threads + SPARES) * sizeof *pool->workers);
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_came, NULL);
    pthread_cond_init(&pool->helper_left, NULL);
    pthread_cond_init(&pool->monitor_needed, NULL);
    TAILQ_INIT(&pool->queues[JOB_BRIEF]);
    TAILQ_INIT(&pool->queues[JOB_LONG]);
    TAILQ_INIT(&pool->teams);
    pool->threads = threads;
    if (start_threads(pool))
        return pool;
    pool_free(pool);
    return NULL;
}

static void join_threads(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->work_came);
    pthread_cond_signal(&pool->monitor_needed);
    for (int i = pool->threads; i < pool->started; i++)
        pthread_cond_signal(&pool->workers[i].needed);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    if (pool->has_monitor)
        pthread_join(pool->monitor, NULL);
}

void pool_free(struct pool *pool)
{
    if (!pool)
        return;
    join_threads(pool);

    /* A spare's last job may have submitted another after the workers left. */
    struct worker last = {.pool = pool};
    this_worker = &last;
    pthread_mutex_lock(&pool->lock);
    while (run_a_job(&last))
        continue;
    pthread_mutex_unlock(&pool->lock);
    this_worker = NULL;
    free(pool);
}

int pool_threads(const struct pool *pool)
{
    return pool->threads;
}

void pool_submit(struct pool *pool, struct job *job, enum job_length length)
{
    pthread_mutex_lock(&pool->lock);
    job->ticket = pool->next_ticket++;
    job->length = length;
    job->waiting = true;
    TAILQ_INSERT_TAIL(&pool->queues[length], job, link);
    pool->waiting_jobs++;
    /* With the lock held: once the job can run, it may be the last, and the pool be freed. */
    pthread_cond_signal(&pool->work_came);
    wake_spare(pool);
    if (length == JOB_BRIEF && pool->monitor_asleep &&
        pool->busy_workers + pool->waiting_jobs > pool->threads)
        pthread_cond_signal(&pool->monitor_needed);
    pthread_mutex_unlock(&pool->lock);
}

bool pool_withdraw(struct pool *pool, struct job *job)
{
    pthread_mutex_lock(&pool->lock);
    bool waiting = job->waiting;
    if (waiting)
        dequeue(pool, job);
    pthread_mutex_unlock(&pool->lock);
    return waiting;
}

bool pool_lengthen(struct pool *pool)
{
    if (this_worker->on_long_job)
        return true;
    pthread_mutex_lock(&pool->lock);
    bool allowed = !this_worker->spare && TAILQ_EMPTY(&pool->queues[JOB_LONG]);
    if (allowed)
        begin_long_job(this_worker);
    pthread_mutex_unlock(&pool->lock);
    return allowed;
}

const atomic_bool *pool_preemption_flag(void)
{
    return &this_worker->preempted;
}

void pool_invite(struct pool *pool, struct team *team)
{
    pthread_mutex_lock(&pool->lock);
    TAILQ_INSERT_TAIL(&pool->teams, team, link);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < team->max_helpers; i++)
        pthread_cond_signal(&pool->work_came);
}

void pool_close_team(struct pool *pool, struct team *team)
{
    pthread_mutex_lock(&pool->lock);
    team->closed = true;
    pthread_mutex_unlock(&pool->lock);
}

void pool_dismiss(struct pool *pool, struct team *team)
{
    pthread_mutex_lock(&pool->lock);
    TAILQ_REMOVE(&pool->teams, team, link);
    while (team->helpers > 0)
        pthread_cond_wait(&pool->helper_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

bool pool_wants_helper_back(const struct pool *pool)
{
    return atomic_load_explicit(&pool->waiting_jobs, memory_order_relaxed) > 0;
}
