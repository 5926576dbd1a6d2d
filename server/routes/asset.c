/* GET /v1/assets/PATH: one asset, as its query describes. */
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

bool examine_asset(struct request *request, struct error *error)
{
    const struct source *source = request->parsed.scene.stack.layers[0].image;
    struct image_header header;
    /* The planner reports a file that cannot be read. */
    if (names_a_format(request) || !source->bytes ||
        !probe_header(request->service->renderer.cache, source, &request->deadline, &header, error))
        return true;
    struct file_options *file = &request->parsed.scene.output.file;
    enum image_format format = format_for_link(&header);
    unsigned needs =
        (file->depth == 16 ? FORMAT_HAS_16_BITS : 0) | (file->lossless ? FORMAT_HAS_LOSSLESS : 0);
    if (format_has(format, needs))
        file->format = format;
    return true;
}
