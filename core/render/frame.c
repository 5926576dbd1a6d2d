#include "core/render/frame.h"

#include "core/render/plan/output.h"
#include "core/render/run/schedule.h"
#include "core/render/run/storage.h"

struct op frame_plan(struct frame *frame, struct planner setup)
{
    struct planner *planner = &frame->planner;
    *planner = setup;
    struct layout_request request = {setup.scene, setup.probe, setup.account->limits, setup.deadline};
    if (!planner_check(planner, lay_out(&request, &frame->layout, setup.error)))
        return (struct op){0};
    return op_of_output(planner, &frame->layout);
}

size_t frame_finish_plan(struct frame *frame)
{
    struct planner *planner = &frame->planner;
    planner->graph.workers = schedule_workers(&planner->graph, planner->renderer->pool);
    return storage_plan(&planner->graph) + planner->arena.nbytes + frame->layout.arena.nbytes;
}

bool frame_draw(struct frame *frame, double stage_seconds[STAGE_COUNT], struct error *error)
{
    struct planner *planner = &frame->planner;
    const struct renderer *renderer = planner->renderer;
    void *pixels = storage_open(&planner->graph, renderer->cache, planner->deadline, error);
    bool drawn =
        pixels && schedule_run(&planner->graph, renderer->pool, planner->deadline, stage_seconds, error);
    storage_close(&planner->graph, pixels, drawn);
    return drawn;
}

void frame_free(struct frame *frame)
{
    planner_free(&frame->planner);
    layout_free(&frame->layout);
}
