/* POST /v1/layout. */
#include <math.h>

#include "core/animation/moment.h"
#include "core/render/survey.h"
#include "server/routes/handlers.h"

static bool add_boxes(json_t *list, struct box_list boxes)
{
    for (int i = 0; i < boxes.count; i++) {
        const struct box *box = &boxes.boxes[i];
        json_t *entry = json_pack("{ss ss? si si si si}", "pointer", box->layer->pointer, "name",
                                  box->layer->name, "x", box->outer.left, "y", box->outer.top, "width",
                                  rect_width(box->outer), "height", rect_height(box->outer));
        if (json_array_append_new(list, entry) != 0 ||
            (box->layer->kind == LAYER_GROUP && !add_boxes(list, box->group)))
            return false;
    }
    return true;
}

static bool reply_layout(struct request *request, const struct layout *layout, double duration,
                         struct error *error)
{
    json_t *list = json_array();
    if (!list || !add_boxes(list, layout->stack)) {
        json_decref(list);
        return fail_memory(error);
    }
    return reply_json(&request->reply,
                      json_pack("{si si sf so}", "width", layout->canvas.right, "height",
                                layout->canvas.bottom, "duration", round(duration * 1e6) / 1e6, "layers",
                                list),
                      error);
}

static bool reply_moment(struct request *request, struct timeline timeline, struct error *error)
{
    struct moment_request asked = {&timeline, &request->service->renderer.limits, &request->deadline};
    struct moment moment = {0};
    bool done = fix_canvas(&timeline, asked.limits, asked.deadline, error) &&
                moment_at(&asked, timeline_still_time(&timeline), &moment, error) &&
                reply_layout(request, &moment.layout, timeline.duration, error);
    moment_free(&moment);
    return done;
}

bool measure_layout(struct request *request, struct error *error)
{
    const struct renderer *renderer = &request->service->renderer;
    /* The boxes are given in the scene's own pixels. */
    struct scene unscaled = request->parsed.scene, *scene = &unscaled;
    unscaled.output.scale = 1;
    struct account account = {.limits = &renderer->limits};
    struct probe probe;
    struct survey survey = {.setup = {renderer, scene, &probe, &request->deadline, &account, .error = error},
                            .probe = &probe,
                            .boxes_only = true,
                            .allowance_nbytes = request->cost.nbytes};
    bool done =
        probe_scene(&(struct probe_request){scene, &account, renderer->cache, &request->deadline, true},
                    &probe, error) &&
        survey_scene(&survey) &&
        (survey.pending.nbytes || reply_moment(request, timeline_of(scene, &probe), error));
    request->cost = survey.pending;
    probe_free(&probe);
    return done;
}
