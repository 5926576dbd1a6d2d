#include "core/runtime/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct worker {
    struct pool *pool;
    pthread_t thread;
    bool spare;
    bool on_long_job;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_came, spare_needed, helper_left;
    TAILQ_HEAD(, job) queues[JOB_LONG + 1];
    TAILQ_HEAD(, team) teams;
    atomic_int waiting_jobs;
    unsigned long next_ticket;
    int threads, started, long_jobs;
    bool stopping;
    struct worker workers[]; /* `threads` of them, then the spare. */
};

static _Thread_local struct worker *this_worker;

static bool spare_has_work(const struct pool *pool)
{
    return pool->long_jobs == pool->threads && !TAILQ_EMPTY(&pool->queues[JOB_BRIEF]);
}

static void begin_long_job(struct worker *worker)
{
    worker->on_long_job = true;
    worker->pool->long_jobs++;
    if (spare_has_work(worker->pool))
        pthread_cond_signal(&worker->pool->spare_needed);
}

static void dequeue(struct pool *pool, struct job *job)
{
    TAILQ_REMOVE(&pool->queues[job->length], job, link);
    job->waiting = false;
    pool->waiting_jobs--;
}

static struct job *next_job(const struct worker *worker)
{
    struct job *brief = TAILQ_FIRST(&worker->pool->queues[JOB_BRIEF]);
    struct job *lengthy = TAILQ_FIRST(&worker->pool->queues[JOB_LONG]);
    if (worker->spare)
        return spare_has_work(worker->pool) ? brief : NULL;
    return !lengthy || (brief && brief->ticket < lengthy->ticket) ? brief : lengthy;
}

static bool run_a_job(struct worker *worker)
{
    struct pool *pool = worker->pool;
    struct job *job = next_job(worker);
    if (!job)
        return false;
    dequeue(pool, job);
    if (job->length == JOB_LONG)
        begin_long_job(worker);

    pthread_mutex_unlock(&pool->lock);
    job->run(job);
    pthread_mutex_lock(&pool->lock);

    pool->long_jobs -= worker->on_long_job;
    worker->on_long_job = false;
    return true;
}

static bool help_a_team(struct pool *pool)
{
    struct team *team = TAILQ_FIRST(&pool->teams);
    while (team && (team->closed || team->helpers == team->max_helpers))
        team = TAILQ_NEXT(team, link);
    if (!team)
        return false;
    team->helpers++;

    pthread_mutex_unlock(&pool->lock);
    team->help(team);
    pthread_mutex_lock(&pool->lock);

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
        if (run_a_job(worker) || (!worker->spare && help_a_team(pool)))
            continue;
        if (pool->stopping && (!worker->spare || pool->long_jobs == 0))
            break;
        pthread_cond_wait(worker->spare ? &pool->spare_needed : &pool->work_came, &pool->lock);
    }
    pthread_cond_signal(&pool->spare_needed);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

struct pool *pool_create(int threads)
{
    struct pool *pool = calloc(1, sizeof *pool + (size_t)(threads + 1) * sizeof *pool->workers);
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_came, NULL);
    pthread_cond_init(&pool->spare_needed, NULL);
    pthread_cond_init(&pool->helper_left, NULL);
    TAILQ_INIT(&pool->queues[JOB_BRIEF]);
    TAILQ_INIT(&pool->queues[JOB_LONG]);
    TAILQ_INIT(&pool->teams);
    pool->threads = threads;

    for (; pool->started <= threads; pool->started++) {
        struct worker *worker = &pool->workers[pool->started];
        *worker = (struct worker){.pool = pool, .spare = pool->started == threads};
        if (pthread_create(&worker->thread, NULL, work, worker) != 0) {
            pool_free(pool);
            return NULL;
        }
    }
    return pool;
}

void pool_free(struct pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->work_came);
    pthread_cond_signal(&pool->spare_needed);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);

    /* The spare's last job may have submitted another after the workers left. */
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
    pthread_cond_signal(spare_has_work(pool) ? &pool->spare_needed : &pool->work_came);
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
