#include "core/codec/frames/patch.h"

#include "core/runtime/costs.h"
#include "core/runtime/parallel.h"

struct strips {
    struct encoder *encoder;
    const struct picture *picture;
    int rows;
};

struct patch_cost still_patch_cost(const struct encoding *canvas, int width, int height)
{
    struct encoding encoding = {canvas->options, width, height, .opaque = false};
    struct encode_plan plan = {.strip_rows = 1};
    encode_plan(&encoding, &plan, &(struct error){0});
    /* The frames of an opaque film have only masks, which take next to no time. */
    struct encode_plan likely = plan;
    encoding.opaque = canvas->opaque;
    encode_plan(&encoding, &likely, &(struct error){0});
    int at_once = MIN(DIVIDE_UP(height, plan.strip_rows), MAX_PARALLEL_TURNS);
    return (struct patch_cost){0, plan.working_nbytes + plan.strip_nbytes * at_once,
                               likely.seconds + COST_FRAME_WRITE};
}

static bool write_strip(void *context, int index, struct error *error)
{
    const struct strips *strips = context;
    int top = index * strips->rows;
    return encoder_write(strips->encoder, strips->picture, top,
                         MIN(top + strips->rows, strips->picture->height), error);
}

bool encode_patch_as_still(const struct encoding *canvas, const struct patch *patch, bool opaque,
                           const struct deadline *deadline, struct encoded *file, struct error *error)
{
    enum { SHARED_PIXELS = 256 << 10 };
    const struct picture *picture = &patch->picture;
    struct encoding encoding = {canvas->options,
                                picture->width,
                                picture->height,
                                opaque,
                                rect_pixels(patch->area) >= SHARED_PIXELS ? canvas->pool : NULL,
                                patch->blends,
                                patch->steady};
    struct encode_plan plan;
    if (!encode_plan(&encoding, &plan, error))
        return false;
    struct strips strips = {encoder_open(&encoding, deadline, error), picture, plan.strip_rows};
    bool ok =
        strips.encoder &&
        parallel_for(encoding.pool, DIVIDE_UP(picture->height, strips.rows), write_strip, &strips, error) &&
        encoder_finish(strips.encoder, file, error);
    encoder_close(strips.encoder);
    return ok;
}
