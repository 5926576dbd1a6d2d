#include "core/scene.h"

#include <stdio.h>

const struct layer default_layer = {
    .visible = true,
    .isolate = true,
    .text = {.style = {.size = 32, .weight = 400, .fill.colour = {0, 0, 0, 1}},
             .stroke_colour = {0, 0, 0, 1}},
    .qr = {.level = QR_LEVEL_M, .colour = {0, 0, 0, 1}},
    .flow = {.align = ALIGNMENT_STRETCH, .columns = 1},
    .zoom = 1,
    .sizing = {.position = ANCHOR_CENTER, .enlarge = true},
    .border = {.colour = {0, 0, 0, 1}},
    .shrink = -1,
    .opacity = 1,
    .occlusion = 1,
    .intensity = 1,
    .tint = {1, 1, 1, 1},
};

const struct scene default_scene = {
    .animation = {.loop = LOOP_AUTOMATIC},
    .output = {.file = {.format = FORMAT_PNG, .quality = 80, .depth = 8, .dither = 1},
               .scale = 1,
               .sizing = {.position = ANCHOR_CENTER, .enlarge = true}},
};

double layer_shrink(const struct layer *layer)
{
    return layer->shrink >= 0 ? layer->shrink : layer->kind == LAYER_TEXT || layer->kind == LAYER_GROUP;
}

static bool asks_for_motion(struct layer_list list)
{
    for (int i = 0; i < list.count; i++) {
        const struct layer *layer = &list.layers[i];
        if (layer->flipbook.columns || layer->tracks || (layer->image && layer->image->cel_count > 1) ||
            asks_for_motion(layer->group))
            return true;
    }
    return false;
}

/* A scene from before files could move asks for nothing of the kind, and so still gives their first frames.
 */
bool scene_is_animated(const struct scene *scene)
{
    const struct output *output = &scene->output;
    enum image_format format = output->file.format;
    if (output->has_time || scene->compares ||
        !(output->automatic_format ? output->file.depth == 8 : format_has(format, FORMAT_MOVES)))
        return false;
    if (output->animate != CHOICE_AUTOMATIC)
        return output->animate == CHOICE_YES;
    return format == FORMAT_GIF || format == FORMAT_APNG || scene->animation.present ||
           asks_for_motion(scene->stack);
}

bool layer_has_radius(const struct layer *layer)
{
    const struct length *radius = layer->radius;
    return radius[0].value > 0 || radius[1].value > 0 || radius[2].value > 0 || radius[3].value > 0;
}

bool layer_clips(const struct layer *layer)
{
    /* A tile, or a picture in perspective, is the box and nothing else. */
    if (layer->kind != LAYER_GROUP || layer->tile.present || layer->corners.present)
        return true;
    if (layer->clip != CHOICE_AUTOMATIC)
        return layer->clip == CHOICE_YES;
    return layer->flow.layout == LAYOUT_NONE || layer_has_radius(layer);
}

bool fail_in_layer(struct error *error, const struct layer *layer, const char *key, const char *format,
                   va_list arguments)
{
    char detail[sizeof error->detail], pointer[sizeof error->pointer];
    vsnprintf(detail, sizeof detail, format, arguments);
    fail(error, STATUS_BAD_SCENE, "%s", detail);
    if (!layer->pointer)
        return false;
    snprintf(pointer, sizeof pointer, "%s%s%s", layer->pointer, key ? "/" : "", key ? key : "");
    return fail_at(error, pointer, layer->name);
}
