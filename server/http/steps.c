#include "server/http/steps.h"

#include <glib.h>

#include "server/http/delivery.h"
#include "server/http/interruptible.h"
#include "server/http/negotiation.h"
#include "server/http/route.h"
#include "server/http/upload.h"

/* Estimates of one core's time: up to the first an HTTP thread does the work; past the second it is long. */
static const double QUICK_SECONDS = 0.001, BRIEF_SECONDS = 0.02;
/* An HTTP thread that has worked this long gives the request to the workers, whatever the estimate was. */
static const double PATIENCE_SECONDS = 0.005;

#define REQUEST_OF(pointer, member) ((struct request *)((char *)(pointer)-offsetof(struct request, member)))

/* After STEP_LEFT another thread may already have the request. */
enum step_outcome { STEP_FAILED, STEP_DONE, STEP_LEFT };

static enum step_outcome outcome_of(bool done)
{
    return done ? STEP_DONE : STEP_FAILED;
}

static enum job_length length_of(const struct request *request)
{
    return request->outran_estimate || request->cost.seconds > BRIEF_SECONDS ? JOB_LONG : JOB_BRIEF;
}

static void queue(void *context)
{
    struct request *request = context;
    pool_submit(request->service->renderer.pool, &request->job, length_of(request));
}

static bool fail_waiting(struct error *error)
{
    return fail_overloaded(error, "timeout", "The server was too busy to start on the request in time");
}

/* The steps, in their order. */
enum { RECALL, PREPARE, LOAD, EXAMINE, CONSULT, PLAN, TAKE_TURN, RESERVE, PRODUCE, STEP_COUNT };

static enum step_outcome recall(struct request *request, struct error *error)
{
    (void)error;
    delivery_recall(request);
    return STEP_DONE;
}

static enum step_outcome prepare(struct request *request, struct error *error)
{
    if (!request->route->prepare(request, error))
        return STEP_FAILED;
    negotiate_format(request);
    return STEP_DONE;
}

static enum step_outcome load(struct request *request, struct error *error)
{
    if (!request->loading && !request->parsed.references)
        return STEP_DONE;
    if (!request->loading)
        request->loading =
            loading_create(request->service->sources, request->parsed.references, &request->deadline, error);
    if (request->loading && request->credential == CREDENTIAL_SIGNATURE)
        loading_withhold_names(request->loading);
    enum loading_state state = request->loading ? loading_advance(request->loading, error) : LOADING_FAILED;
    if (state != LOADING_NEEDS_FETCH)
        return outcome_of(state == LOADING_DONE);
    request->next_step--;
    loading_fetch(request->loading, queue, request);
    return STEP_LEFT;
}

static enum step_outcome examine(struct request *request, struct error *error)
{
    if ((request->fallback = loading_reuse(request->loading).fallback_reason)) {
        request->service->fallbacks++;
        reply_header(&request->reply, "X-Fallback", "%s", request->fallback);
    }
    return outcome_of(!request->route->examine || request->route->examine(request, error));
}

static enum step_outcome consult(struct request *request, struct error *error)
{
    request->next_step--; /* A request that has waited consults again. */
    enum delivery_state state = delivery_consult(request, queue, error);
    if (state == DELIVERY_WAITS)
        return STEP_LEFT;
    request->next_step++;
    return outcome_of(state == DELIVERY_GOES_ON);
}

static enum step_outcome plan(struct request *request, struct error *error)
{
    if (request->route->measure)
        return outcome_of(request->route->measure(request, error));
    if (request->route->perform || request->plan)
        return STEP_DONE;
    request->plan =
        plan_create(&request->service->renderer, &request->parsed.scene, &request->deadline, error);
    if (request->plan)
        request->cost = plan_cost(request->plan);
    return outcome_of(request->plan);
}

static bool check_memory(const struct request *request, struct error *error)
{
    size_t most = budget_largest_reservation(request->service->budget);
    return request->cost.nbytes <= most ||
           fail_limit(error, "memory",
                      "The request needs %zu MiB, and memory allows one %zu MiB; use smaller images.",
                      DIVIDE_UP(request->cost.nbytes, 1 << 20), most >> 20);
}

/* A long job waits for a worker before it reserves memory, which would otherwise lie idle meanwhile. */
static enum step_outcome take_turn(struct request *request, struct error *error)
{
    size_t loaded_nbytes = request->loading ? loading_nbytes(request->loading) : 0;
    loaded_nbytes += request->plan ? plan_held_nbytes(request->plan) : 0;
    if (!check_memory(request, error) ||
        !upload_charge(request, request->parsed.arena.nbytes + loaded_nbytes, error))
        return STEP_FAILED;
    if (length_of(request) == JOB_BRIEF || pool_lengthen(request->service->renderer.pool))
        return STEP_DONE;
    queue(request);
    return STEP_LEFT;
}

static void queue_reserved(struct reservation *reservation)
{
    queue(REQUEST_OF(reservation, reservation));
}

static enum step_outcome reserve(struct request *request, struct error *error)
{
    (void)error;
    request->reservation.granted = queue_reserved;
    enum grant grant = budget_reserve(request->service->budget, &request->reservation, request->cost.nbytes);
    return grant == GRANT_NOW ? STEP_DONE : STEP_LEFT;
}

/* Pixels that are kept between two reservations count as a body, and must not crowd out the real ones. */
static size_t room_for_pixels(const struct request *request)
{
    struct budget *budget = request->service->budget;
    struct budget_usage usage = budget_usage(budget);
    size_t share = MIN(usage.body_share, budget_largest_body(budget));
    return (share - MIN(usage.body_nbytes, share)) / 2;
}

/* What a survey has found gives the request a new cost, for which it takes its turn again. */
static enum step_outcome survey(struct request *request, struct error *error)
{
    route_handler *measure = request->route->measure;
    if (!(measure ? measure(request, error) : plan_survey(request->plan, room_for_pixels(request), error)))
        return STEP_FAILED;
    if (request->plan)
        request->cost = plan_cost(request->plan);
    budget_keep(request->service->budget, &request->reservation, 0);
    request->next_step = TAKE_TURN;
    return STEP_DONE;
}

static enum step_outcome produce(struct request *request, struct error *error)
{
    /* A request that has too little time left is refused. Under overload, starting those would finish none.
     */
    double waited = request->phase_seconds[PHASE_WAIT], left = request->service->settings->timeout - waited;
    if (left < waited && left < 2 * request->cost.seconds)
        return outcome_of(fail_waiting(error));
    if (request->route->perform)
        return outcome_of(request->route->perform(request, error));
    if (request->route->measure || plan_awaits_survey(request->plan))
        return survey(request, error);

    struct rendering rendering;
    if (!plan_render(request->plan, &rendering, error))
        return STEP_FAILED;
    memcpy(request->stage_seconds, rendering.stage_seconds, sizeof request->stage_seconds);
    reply_image(&request->reply, rendering.file);
    if (request->parsed.scene.compares)
        reply_header(&request->reply, "X-Changed-Pixels", "%llu",
                     (unsigned long long)rendering.changed_pixels);
    delivery_publish(request);
    return STEP_DONE;
}

static const struct step {
    enum step_outcome (*take)(struct request *request, struct error *error);
    enum phase phase;
    bool preemptible; /* Such a step never gives STEP_LEFT. */
} steps[STEP_COUNT] = {
    [RECALL] = {recall, .phase = PHASE_LOAD},
    [PREPARE] = {prepare, .phase = PHASE_PARSE},
    [LOAD] = {load, .phase = PHASE_LOAD},
    [EXAMINE] = {examine, .phase = PHASE_LOAD},
    [CONSULT] = {consult, .phase = PHASE_WAIT},
    [PLAN] = {plan, .phase = PHASE_PLAN, .preemptible = true},
    [TAKE_TURN] = {take_turn, .phase = PHASE_WAIT},
    [RESERVE] = {reserve, .phase = PHASE_WAIT},
    [PRODUCE] = {produce, .phase = PHASE_RENDER, .preemptible = true},
};

/* A step that succeeds may still have written to its error, so request->error is set only by a failure. */
static enum step_outcome take_step(struct request *request, int step)
{
    struct error error;
    request->next_step = step + 1;
    request_enter(request, steps[step].phase);
    enum step_outcome outcome = steps[step].take(request, &error);
    if (outcome == STEP_FAILED)
        request->error = error;
    return outcome;
}

/* The steps from PLAN on change nothing that they read, so they can be stopped and taken again. */
static void rewind_to_plan(struct request *request)
{
    request->error.status = STATUS_OK;
    g_clear_pointer(&request->plan, plan_free);
    budget_keep(request->service->budget, &request->reservation, 0);
    if (request->route->measure)
        request->cost = (struct plan_cost){0};
    request->next_step = PLAN;
}

/* On a worker. */

/* If the pool wants its thread back for brief jobs, the request starts again from PLAN as a long one. */
static enum step_outcome take_preemptible_step(struct request *request)
{
    const atomic_bool *preempted = request->deadline.preempted = pool_preemption_flag();
    enum step_outcome outcome = take_step(request, request->next_step);
    request->deadline.preempted = NULL;
    if (outcome != STEP_FAILED || !*preempted)
        return outcome;
    rewind_to_plan(request);
    request->outran_estimate = true;
    request->service->preemptions++;
    request_enter(request, PHASE_WAIT);
    queue(request);
    return STEP_LEFT;
}

static void run_job(struct job *job)
{
    struct request *request = REQUEST_OF(job, job);
    struct service *service = request->service;
    enum step_outcome outcome = outcome_of(deadline_check(&request->deadline, &request->error));
    if (request->error.status == STATUS_TIMEOUT && request->phase == PHASE_WAIT)
        fail_waiting(&request->error);

    service->running++;
    while (outcome == STEP_DONE && !request->reply.status && request->next_step < STEP_COUNT)
        outcome = steps[request->next_step].preemptible ? take_preemptible_step(request)
                                                        : take_step(request, request->next_step);
    service->running--;
    service->has_worked = true;
    if (outcome == STEP_LEFT)
        return;
    request_drop_work(request);
    request->returned(request);
}

/* On an HTTP thread. */

void steps_begin(struct request *request)
{
    request_enter(request, PHASE_WAIT);
    request->deadline.at = request->phase_since + request->service->settings->timeout;
    request->job.run = run_job;
    static uint8_t no_bytes[1];
    if (!request->body.bytes)
        request->body.bytes = no_bytes;
}

/* After a failure that sets no error, a worker is to prepare the request afresh. */
static bool prepare_at_once(struct request *request)
{
    /* Parsing decodes payloads in place. */
    uint8_t sent[QUICK_BODY_NBYTES];
    memcpy(sent, request->body.bytes, request->body.nbytes);
    struct error error;
    request_enter(request, PHASE_PARSE);
    bool prepared = request->route->prepare_at_once(request, &error);
    if (!prepared && error.status != STATUS_MALFORMED) {
        parsed_scene_free(&request->parsed);
        memcpy(request->body.bytes, sent, request->body.nbytes);
        return false;
    }
    request->next_step = PREPARE + 1;
    if (prepared)
        negotiate_format(request);
    else
        request->error = error;
    return prepared;
}

/* Leaves the request with a reply, an error, or at most a plan. */
static void try_to_render(struct request *request)
{
    if (take_step(request, PLAN) == STEP_DONE && request->cost.seconds <= QUICK_SECONDS &&
        budget_reserve(request->service->budget, &request->reservation, request->cost.nbytes) == GRANT_NOW)
        take_step(request, PRODUCE);
    if (request->error.status != STATUS_TIMEOUT)
        return;
    rewind_to_plan(request);
}

bool steps_try_at_once(struct request *request)
{
    if (request->route->cacheable)
        return take_step(request, RECALL) == STEP_DONE && request->reply.status;
    if (!request->route->prepare_at_once || request->body.nbytes > QUICK_BODY_NBYTES)
        return false;
    if (!prepare_at_once(request))
        return request_failed(request);
    if (request->parsed.references || !scene_is_interruptible(&request->parsed.scene))
        return false;

    double deadline = request->deadline.at;
    request->deadline.at = MIN(deadline, seconds_now() + PATIENCE_SECONDS);
    try_to_render(request);
    request->deadline.at = deadline;
    request->next_step = PLAN;
    return request->reply.status || request_failed(request);
}

void steps_submit(struct request *request)
{
    request_enter(request, PHASE_WAIT);
    queue(request);
}

bool steps_withdraw(struct request *request)
{
    struct service *service = request->service;
    if (!results_withdraw(service->results, &request->ticket) &&
        !budget_withdraw(service->budget, &request->reservation) &&
        !pool_withdraw(service->renderer.pool, &request->job))
        return false;
    if (deadline_check(&request->deadline, &request->error) || request->error.status == STATUS_TIMEOUT)
        fail_waiting(&request->error);
    request_drop_work(request);
    return true;
}
