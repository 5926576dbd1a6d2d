/* POST /v1/inspect and GET /v1/inspect/PATH. */
#include <math.h>
#include <string.h>

#include "core/codec/frames/list.h"
#include "core/codec/inspect.h"
#include "server/routes/handlers.h"

static const struct verdict {
    const char *name, *blend;
} verdicts[] = {
    [ALPHA_OPAQUE] = {"opaque", "alpha"},
    [ALPHA_STRAIGHT] = {"straight", "alpha"},
    [ALPHA_PREMULTIPLIED] = {"premultiplied", "premultiplied"},
    [ALPHA_AMBIGUOUS] = {"ambiguous", "alpha"},
};

static bool prepare_inspect(struct request *request, const uint8_t *bytes, size_t nbytes, struct error *error)
{
    struct image_header *header = request->context = ARENA_NEW(&request->arena, struct image_header, 1);
    if (!header)
        return fail_memory(error);
    struct account account = {.limits = &request->service->settings->render_limits};
    if (!image_read_header_until(bytes, nbytes, &request->deadline, header, error) ||
        !limits_admit_size(account.limits, "The image", header->width, header->height, error) ||
        !account_charge(&account, (double)header->width * header->height, decode_plan(header, 1).seconds,
                        error))
        return false;
    request->cost = (struct plan_cost){image_inspect_nbytes(header), account.seconds};
    return true;
}

bool prepare_inspect_body(struct request *request, struct error *error)
{
    const struct body *body = &request->body;
    if (prepare_inspect(request, body->bytes, body->nbytes, error))
        return true;
    if (error->status == STATUS_UNSUPPORTED_FORMAT && body->content_type &&
        (strcasestr(body->content_type, "multipart/") || strcasestr(body->content_type, "json")))
        fail(error, STATUS_UNSUPPORTED_FORMAT,
             "The body must be the image file itself, as from curl --data-binary, not a form or JSON.");
    return false;
}

bool prepare_inspect_asset(struct request *request, struct error *error)
{
    struct source *source = ARENA_NEW(&request->arena, struct source, 1);
    struct reference *reference = ARENA_NEW(&request->arena, struct reference, 1);
    if (!source || !reference)
        return fail_memory(error);
    *reference = (struct reference){.kind = REFERENCE_ASSET, .address = request->subpath, .source = source};
    request->parsed.references = reference;
    return true;
}

bool examine_inspect_asset(struct request *request, struct error *error)
{
    const struct source *source = request->parsed.references->source;
    return prepare_inspect(request, source->bytes, source->nbytes, error);
}

static json_t *pixel_counts(const struct inspection *found)
{
    return json_pack("{sI sI sI sI sI}", "opaque", (json_int_t)found->opaque_pixels, "translucent",
                     (json_int_t)found->translucent_pixels, "clear", (json_int_t)found->clear_pixels,
                     "brighter_than_alpha", (json_int_t)found->brighter_than_alpha_pixels, "coloured_clear",
                     (json_int_t)found->coloured_clear_pixels);
}

bool perform_inspect(struct request *request, struct error *error)
{
    const struct image_header *header = request->context;
    struct inspection found;
    struct frame_list frames;
    if (!frames_list(header, NULL, &frames, error) ||
        !image_inspect(header, &request->deadline, &found, error))
        return false;
    const struct verdict *verdict = &verdicts[found.alpha];
    reply_header(&request->reply, "Cache-Control", "no-store");
    return reply_json(&request->reply,
                      json_pack("{ss si si si si sf si ss ss so}", "format", format_name(header->format),
                                "width", found.width, "height", found.height, "depth", header->depth,
                                "frames", frames.count, "duration", round(frames.duration * 1e6) / 1e6,
                                "loop", frames.loop, "alpha", verdict->name, "blend", verdict->blend,
                                "pixels", pixel_counts(&found)),
                      error);
}
