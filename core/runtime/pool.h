/*
 * The worker threads. They run whole jobs and, when none waits, help with a job that has invited them.
 * Every function but pool_free may be called from any thread.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

struct pool;

/*
 * Jobs start in the order they came. While every worker is held by a long job, a spare thread runs the brief
 * ones, so that a small request never waits for a huge one. A length is only a claim: a brief job that
 * overruns counts as long, and if it is on a spare, the next spare takes over.
 */
enum job_length { JOB_BRIEF, JOB_LONG };

/* Embedded in the caller's own struct, which must live until `run` is called or the job is withdrawn. */
struct job {
    void (*run)(struct job *job);

    /* The pool's own; zero at first. */
    TAILQ_ENTRY(job) link;
    unsigned long ticket;
    enum job_length length;
    bool waiting;
};

/* NULL if the threads cannot be started. They inherit the caller's signal mask. */
struct pool *pool_create(int threads);

/* Runs the jobs that still wait, then joins the threads. Accepts NULL. */
void pool_free(struct pool *pool);

int pool_threads(const struct pool *pool);

/* A running job may submit itself again. */
void pool_submit(struct pool *pool, struct job *job, enum job_length length);

/* True if the job was still waiting, and now never runs. */
bool pool_withdraw(struct pool *pool, struct job *job);

/*
 * Called by a brief job that has turned out long. True if it may go on here and now; false if
 * that would jump the queue or hold a spare thread, and it should be submitted as JOB_LONG.
 */
bool pool_lengthen(struct pool *pool);

/*
 * Called by a job, and valid until it returns. The flag is raised when the job has overrun on a spare thread
 * that brief jobs are waiting for. It should then stop, and submit itself as JOB_LONG.
 */
const atomic_bool *pool_preemption_flag(void);

/* An invitation to idle workers. `help` should return when its work is done or pool_wants_helper_back. */
struct team {
    void (*help)(struct team *team);
    int max_helpers;

    /* The pool's own; zero at first. */
    TAILQ_ENTRY(team) link;
    int helpers;
    bool closed;
};

void pool_invite(struct pool *pool, struct team *team);

/* Called by `help` when nothing more will ever be left to do, so that no helper comes again. */
void pool_close_team(struct pool *pool, struct team *team);

/* Withdraws the invitation and waits until every helper has left. */
void pool_dismiss(struct pool *pool, struct team *team);

/* Whether a job waits for a worker. Takes no lock. */
bool pool_wants_helper_back(const struct pool *pool);
