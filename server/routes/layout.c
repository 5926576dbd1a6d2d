/* POST /v1/layout. */
#include "core/layout/layout.h"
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

static bool reply_layout(struct request *request, const struct layout *layout, struct error *error)
{
    json_t *list = json_array();
    if (!list || !add_boxes(list, layout->stack)) {
        json_decref(list);
        return fail_memory(error);
    }
    return reply_json(&request->reply,
                      json_pack("{si si so}", "width", layout->canvas.right, "height", layout->canvas.bottom,
                                "layers", list),
                      error);
}

bool measure_layout(struct request *request, struct error *error)
{
    const struct renderer *renderer = &request->service->renderer;
    /* The boxes are given in the scene's own pixels. */
    struct scene unscaled = request->parsed.scene, *scene = &unscaled;
    unscaled.output.scale = 1;
    struct account account = {.limits = &renderer->limits};
    struct probe probe;
    struct layout layout = {0};
    bool done = probe_scene(&(struct probe_request){scene, &account, renderer->cache, &request->deadline},
                            &probe, error) &&
                lay_out(&(struct layout_request){scene, &probe, &renderer->limits, &request->deadline},
                        &layout, error) &&
                reply_layout(request, &layout, error);
    layout_free(&layout);
    probe_free(&probe);
    return done;
}
