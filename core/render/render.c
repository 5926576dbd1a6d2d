#include "core/render.h"

#include <stdlib.h>

#include "core/render/plan/encoding.h"
#include "core/render/plan/output.h"
#include "core/render/run/schedule.h"
#include "core/render/run/storage.h"

struct plan {
    struct planner planner;
    struct plan_cost cost;
};

struct plan *plan_create(const struct renderer *renderer, const struct scene *scene,
                         const struct deadline *deadline, struct error *error)
{
    struct plan *plan = malloc(sizeof *plan);
    if (!plan) {
        fail_memory(error);
        return NULL;
    }
    struct planner *planner = &plan->planner;
    *planner = (struct planner){.renderer = renderer, .scene = scene, .deadline = deadline, .error = error};

    if (!encoder_node(planner, op_of_output(planner))) {
        fail_at(error,
                error->limit && planner->seconds > renderer->limits.max_work_seconds ? "/layers" : "/output",
                NULL);
        plan_free(plan);
        return NULL;
    }
    planner->graph.workers = schedule_workers(&planner->graph, renderer->pool);
    plan->cost = (struct plan_cost){storage_plan(&planner->graph) + planner->arena.nbytes, planner->seconds};
    return plan;
}

struct plan_cost plan_cost(const struct plan *plan)
{
    return plan->cost;
}

bool plan_render(struct plan *plan, struct rendering *result, struct error *error)
{
    const struct renderer *renderer = plan->planner.renderer;
    const struct deadline *deadline = plan->planner.deadline;
    struct graph *graph = &plan->planner.graph;
    *result = (struct rendering){.width = graph->root->picture.width, .height = graph->root->picture.height};

    void *pixels = storage_open(graph, renderer->cache, deadline, error);
    bool drawn = pixels && schedule_run(graph, renderer->pool, deadline, result->stage_seconds, error);
    double finishing_since = seconds_now();
    bool finished = drawn && encoder_node_finish(graph->root, &result->file, error);
    result->stage_seconds[STAGE_ENCODE] += seconds_now() - finishing_since;

    encoder_node_close(graph->root);
    storage_close(graph, pixels, drawn);
    return finished;
}

void plan_free(struct plan *plan)
{
    if (plan)
        planner_free(&plan->planner);
    free(plan);
}
