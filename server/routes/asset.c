/* GET /v1/assets/PATH: one asset, as its query describes. */
#include "core/codec/frames/list.h"
#include "core/probe/header.h"
#include "core/runtime/names.h"
#include "server/routes/handlers.h"

bool prepare_asset(struct request *request, struct error *error)
{
    request_drop_parameter(request, "v");
    return parse_asset_query(request->subpath, request->query, request->query_count,
                             &request->service->settings->scene_limits, &request->parsed, error);
}

static bool names_a_format(const struct request *request)
{
    for (int i = 0; i < request->query_count; i++)
        if (same_name(request->query[i].name, "format") && request->query[i].value[0])
            return true;
    return false;
}

/* The formats that are written are those that browsers show. A phone's photograph would be huge as PNG. */
static enum image_format format_for_link(const struct image_header *source)
{
    if (format_has(source->format, FORMAT_IS_WRITTEN))
        return source->format;
    return source->opaque && source->format == FORMAT_HEIC ? FORMAT_JPEG : FORMAT_PNG;
}

/* One that is cut off counts too, so that it is refused rather than frozen. */
static bool is_animation(const struct image_header *header)
{
    struct frame_list frames;
    return !frames_list(header, NULL, &frames, &(struct error){0}) || frames.count > 1;
}

static void keep_format(struct scene *scene, const struct image_header *source)
{
    struct file_options *file = &scene->output.file;
    const struct layer *layer = scene->stack.layers;
    enum image_format format = format_for_link(source);
    unsigned needs = (file->depth == 16 ? FORMAT_HAS_16_BITS : 0) |
                     (file->lossless ? FORMAT_HAS_LOSSLESS : 0) | (file->colours ? FORMAT_HAS_PALETTE : 0);
    if (format_has(format, needs))
        file->format = format;
    bool moves = scene->output.animate != CHOICE_NO && (is_animation(source) || layer->flipbook.columns);
    if (moves && !scene->output.has_time && !format_has(file->format, FORMAT_MOVES) && file->depth == 8 &&
        !file->colours)
        file->format = FORMAT_APNG;
}

bool examine_asset(struct request *request, struct error *error)
{
    struct scene *scene = &request->parsed.scene;
    const struct source *source = scene->stack.layers[0].image;
    if (scene->output.animate == CHOICE_AUTOMATIC)
        scene->output.animate = CHOICE_YES;
    struct image_header header;
    /* The planner reports a file that cannot be read. */
    if (!names_a_format(request) && source->bytes &&
        probe_header(request->service->renderer.cache, source, &request->deadline, &header, error))
        keep_format(scene, &header);
    return true;
}
