#include "core/codec/confined/write.h"

#include "core/runtime/costs.h"

enum { DEFAULT_QUALITY = 50 };

/* The method is libaom's speed. */
static struct confined_method method_of(const struct encoding *encoding)
{
    static const struct confined_method methods[] = {
        [EFFORT_FAST] = {8, .heap_nbytes_per_pixel = 48, .seconds_per_pixel = COST_AVIF_FAST_PIXEL},
        [EFFORT_SMALL] = {6, .heap_nbytes_per_pixel = 64, .seconds_per_pixel = COST_AVIF_SMALL_PIXEL},
    };
    struct confined_method method = methods[encoding->options.effort];
    /* Alpha has an encoder of its own. */
    if (!encoding->opaque)
        method.heap_nbytes_per_pixel *= 2;
    return method;
}

static bool plan(const struct encoding *encoding, struct encode_plan *result, struct error *error)
{
    (void)error;
    *result = confined_plan(encoding, method_of(encoding));
    return true;
}

static bool finish(struct encoder *encoder, struct encoded *file, struct error *error)
{
    struct encoding *encoding = &((struct gathering_encoder *)encoder)->encoding;
    if (!encoding->options.quality_is_stated)
        encoding->options.quality = DEFAULT_QUALITY;
    return confined_finish(encoder, method_of(encoding), file, error);
}

const struct format_writer writer_for_avif = {
    .plan = plan,
    .open = gathering_open,
    .write = gathering_write,
    .finish = finish,
    .close = gathering_close,
};
