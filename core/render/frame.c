#include "core/render/frame.h"

#include "core/render/run/schedule.h"
#include "core/render/run/storage.h"

bool frame_lay_out(struct frame *frame, struct planner setup, const struct timeline *timeline, double seconds)
{
    *frame = (struct frame){.planner = setup};
    frame->planner.scene = &frame->moment.scene;
    struct moment_request request = {timeline, setup.account->limits, setup.deadline};
    return planner_check(&frame->planner, moment_at(&request, seconds, &frame->moment, setup.error));
}

size_t frame_finish_plan(struct frame *frame)
{
    struct planner *planner = &frame->planner;
    planner->graph.workers = schedule_workers(&planner->graph, planner->renderer->pool);
    return storage_plan(&planner->graph) + planner->arena.nbytes + frame->moment.arena.nbytes +
           frame->moment.layout.arena.nbytes;
}

bool frame_draw(struct frame *frame, double stage_seconds[STAGE_COUNT], struct error *error)
{
    struct planner *planner = &frame->planner;
    const struct renderer *renderer = planner->renderer;
    frame->storage = storage_open(&planner->graph, renderer->cache, planner->deadline, error);
    frame->is_drawn = frame->storage &&
                      schedule_run(&planner->graph, renderer->pool, planner->deadline, stage_seconds, error);
    return frame->is_drawn;
}

void frame_release_pixels(struct frame *frame)
{
    storage_close(&frame->planner.graph, frame->storage, frame->is_drawn);
    frame->storage = NULL;
    frame->is_drawn = false;
}

void frame_free(struct frame *frame)
{
    planner_free(&frame->planner);
    moment_free(&frame->moment);
}
