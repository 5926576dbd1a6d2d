#include "core/render.h"

#include <stdlib.h>

#include "core/render/frame.h"
#include "core/render/lone_image.h"
#include "core/render/plan/encoding.h"
#include "core/render/plan/output.h"
#include "core/render/reel/shoot.h"
#include "core/render/survey.h"

/* What belongs to the request as a whole, and the frames that it draws. */
struct plan {
    struct account account;
    struct probe probe;
    struct survey survey;
    struct lone_image lone_image;
    struct timeline timeline;
    struct plan_cost cost;

    /* A still has these two, and an animation the reel. */
    struct encoder *encoder;
    struct frame frame;
    struct reel reel;
};

/* `resized` says that the layer's size is really the output's. */
static void blame(struct error *error, const struct account *account, bool resized)
{
    if (resized && error->status == STATUS_OVER_LIMIT)
        error->pointer[0] = '\0';
    bool overworked = error->limit && account->seconds > account->limits->max_work_seconds;
    fail_at(error, overworked && !resized ? "/layers" : "/output", NULL);
}

static bool plan_still(struct plan *plan, struct planner setup)
{
    struct frame *frame = &plan->frame;
    const struct layout *layout = &frame->moment.layout;
    if (!frame_lay_out(frame, setup, &plan->timeline, timeline_still_time(&plan->timeline)) ||
        !encoder_node(&frame->planner, op_of_output(&frame->planner, layout, layout->canvas), &plan->encoder))
        return false;
    plan->cost = (struct plan_cost){frame_finish_plan(frame), plan->account.seconds};
    return true;
}

static bool plan_animation(struct plan *plan, struct planner setup)
{
    if (!reel_plan(&plan->reel, setup, &plan->timeline))
        return false;
    plan->cost = plan->reel.cost;
    return true;
}

static bool plan_frames(struct plan *plan, struct planner setup, bool animated)
{
    bool resized = resize_lone_image(setup.scene, &plan->lone_image);
    plan->timeline = timeline_of(resized ? &plan->lone_image.scene : setup.scene, &plan->probe);
    if (!fix_canvas(&plan->timeline, plan->account.limits, setup.deadline, setup.error) ||
        !(animated && plan->timeline.duration > 0 ? plan_animation : plan_still)(plan, setup)) {
        blame(setup.error, &plan->account, resized);
        return false;
    }
    plan->cost.nbytes += plan->probe.arena.nbytes;
    return true;
}

static bool survey_and_plan(struct plan *plan, size_t allowance_nbytes, struct error *error)
{
    struct survey *survey = &plan->survey;
    survey->allowance_nbytes = allowance_nbytes;
    survey->setup.error = error;
    if (!survey_scene(survey))
        return false;
    plan->cost = survey->pending;
    return plan_awaits_survey(plan) ||
           plan_frames(plan, survey->setup, scene_is_animated(survey->setup.scene));
}

struct plan *plan_create(const struct renderer *renderer, const struct scene *scene,
                         const struct deadline *deadline, struct error *error)
{
    struct plan *plan = calloc(1, sizeof *plan);
    if (!plan) {
        fail_memory(error);
        return NULL;
    }
    plan->account.limits = &renderer->limits;
    struct planner setup = {.renderer = renderer,
                            .scene = scene,
                            .probe = &plan->probe,
                            .deadline = deadline,
                            .account = &plan->account,
                            .error = error};
    plan->survey = (struct survey){.setup = setup, .probe = &plan->probe};
    struct probe_request request = {scene, &plan->account, renderer->cache, deadline,
                                    scene_is_animated(scene) || scene->output.has_time};
    if (probe_scene(&request, &plan->probe, error) && survey_and_plan(plan, 0, error))
        return plan;
    plan_free(plan);
    return NULL;
}

struct plan_cost plan_cost(const struct plan *plan)
{
    return plan->cost;
}

bool plan_awaits_survey(const struct plan *plan)
{
    return plan->survey.pending.nbytes > 0;
}

bool plan_survey(struct plan *plan, size_t max_held_nbytes, struct error *error)
{
    plan->survey.max_kept_nbytes = max_held_nbytes;
    return survey_and_plan(plan, plan->cost.nbytes, error);
}

size_t plan_held_nbytes(const struct plan *plan)
{
    return plan->probe.kept_nbytes;
}

bool plan_render(struct plan *plan, struct rendering *result, struct error *error)
{
    if (plan->reel.shot_count > 0)
        return reel_shoot(&plan->reel, result, error);
    const struct picture *picture = &plan->frame.planner.graph.root->picture;
    *result = (struct rendering){.width = picture->width, .height = picture->height};
    bool drawn = frame_draw(&plan->frame, result->stage_seconds, error);
    frame_release_pixels(&plan->frame);
    result->changed_pixels = plan->frame.planner.graph.changed_pixels;
    double finishing_since = seconds_now();
    bool finished = drawn && encoder_finish(plan->encoder, &result->file, error);
    result->stage_seconds[STAGE_ENCODE] += seconds_now() - finishing_since;
    encoder_close(plan->encoder);
    plan->encoder = NULL;
    return finished;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    frame_free(&plan->frame);
    reel_free(&plan->reel);
    probe_free(&plan->probe);
    free(plan);
}
