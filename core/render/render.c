#include "core/render.h"

#include <stdlib.h>

#include "core/render/frame.h"
#include "core/render/lone_image.h"
#include "core/render/plan/encoding.h"

/* What belongs to the request as a whole, and the frame that it draws. */
struct plan {
    struct account account;
    struct probe probe;
    struct lone_image lone_image;
    struct encoder *encoder;
    struct frame frame;
    struct plan_cost cost;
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
    bool resized = resize_lone_image(setup.scene, &plan->lone_image);
    setup.scene = resized ? &plan->lone_image.scene : setup.scene;
    if (!encoder_node(&plan->frame.planner, frame_plan(&plan->frame, setup), &plan->encoder)) {
        blame(setup.error, &plan->account, resized);
        return false;
    }
    plan->cost =
        (struct plan_cost){frame_finish_plan(&plan->frame) + plan->probe.arena.nbytes, plan->account.seconds};
    return true;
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
    if (probe_scene(&(struct probe_request){scene, &plan->account, renderer->cache, deadline}, &plan->probe,
                    error) &&
        plan_still(plan, setup))
        return plan;
    plan_free(plan);
    return NULL;
}

struct plan_cost plan_cost(const struct plan *plan)
{
    return plan->cost;
}

bool plan_render(struct plan *plan, struct rendering *result, struct error *error)
{
    const struct picture *picture = &plan->frame.planner.graph.root->picture;
    *result = (struct rendering){.width = picture->width, .height = picture->height};
    bool drawn = frame_draw(&plan->frame, result->stage_seconds, error);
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
    probe_free(&plan->probe);
    free(plan);
}
