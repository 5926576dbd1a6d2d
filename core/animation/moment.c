#include "core/animation/moment.h"

#include <math.h>
#include <string.h>

#include "core/animation/cycle.h"
#include "core/animation/keyframes.h"

struct layer_setter {
    const struct probe *probe;
    struct arena *arena;
    bool largest; /* Sizes are the greatest that keyframes give. */
};

/* Before its delay has passed, a layer is laid out as it will begin. */
static void set_layer(const struct layer_setter *setter, struct layer *layer, double seconds)
{
    layer->now.waiting = seconds < -TIME_TOLERANCE;
    seconds = fmax(seconds, 0);
    layer->now.cell = phase_of(layer, CYCLE_CELLS, setter->probe, seconds).index;
    layer->now.cel = phase_of(layer, CYCLE_CELS, setter->probe, seconds).index;
    layer->now.frame = phase_of(layer, CYCLE_FRAMES, setter->probe, seconds).index;
    layer->now.mask_frame = phase_of(layer, CYCLE_MASK_FRAMES, setter->probe, seconds).index;
    keyframes_apply(layer, seconds);
    if (setter->largest)
        keyframes_apply_largest(layer);
}

/* A list in which nothing moves is shared rather than copied. False when memory runs out. */
static bool set_layers(const struct layer_setter *setter, struct layer_list *list, double seconds)
{
    struct layer *copies = NULL;
    for (int i = 0; i < list->count; i++) {
        if (!list->layers[i].visible || !layer_moves(&list->layers[i], setter->probe))
            continue;
        if (!copies) {
            if (!(copies = ARENA_NEW(setter->arena, struct layer, list->count)))
                return false;
            list->layers = memcpy(copies, list->layers, list->count * sizeof *copies);
        }
        set_layer(setter, &copies[i], seconds - copies[i].delay);
        if (!set_layers(setter, &copies[i].group, seconds - copies[i].delay))
            return false;
    }
    return true;
}

static bool make_moment(const struct moment_request *request, double seconds, bool largest,
                        struct moment *moment, struct error *error)
{
    const struct timeline *timeline = request->timeline;
    *moment = (struct moment){.scene = timeline->scene};
    if (!set_layers(&(struct layer_setter){timeline->probe, &moment->arena, largest}, &moment->scene.stack,
                    seconds))
        return fail_memory(error);
    if (largest)
        moment->scene.output.scale = 1;
    return lay_out(
        &(struct layout_request){&moment->scene, timeline->probe, request->limits, request->deadline},
        &moment->layout, error);
}

bool moment_at(const struct moment_request *request, double seconds, struct moment *moment,
               struct error *error)
{
    return make_moment(request, seconds, false, moment, error);
}

static bool first_layer_changes_size(struct layer_list stack)
{
    for (const struct layer *layer = stack.layers; layer && layer < stack.layers + stack.count; layer++)
        if (layer->visible)
            return may_resize(layer) || has_track(layer, PROPERTY_ROTATE);
    return false;
}

bool fix_canvas(struct timeline *timeline, const struct render_limits *limits,
                const struct deadline *deadline, struct error *error)
{
    struct canvas *canvas = &timeline->scene.canvas;
    if ((canvas->width && canvas->height) || !first_layer_changes_size(timeline->scene.stack))
        return true;
    struct moment largest;
    bool ok = make_moment(&(struct moment_request){timeline, limits, deadline}, 0, true, &largest, error);
    canvas->width = largest.layout.canvas.right;
    canvas->height = largest.layout.canvas.bottom;
    moment_free(&largest);
    return ok;
}

void moment_free(struct moment *moment)
{
    layout_free(&moment->layout);
    arena_free(&moment->arena);
}
