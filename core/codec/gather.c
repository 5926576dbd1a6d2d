#include "core/codec/gather.h"

#include <stdlib.h>
#include <string.h>

#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

static struct picture picture_for(const struct encoding *encoding)
{
    return picture_shaped(encoding->options.depth == 16 ? PIXELS_RGBA16 : PIXELS_RGBA8, encoding->width,
                          encoding->height);
}

struct encode_plan gathering_plan(const struct encoding *encoding)
{
    struct picture picture = picture_for(encoding);
    return (struct encode_plan){.strip_rows = 32,
                                .working_nbytes = buffer_footprint(picture_nbytes(&picture)),
                                .seconds = (double)picture_nbytes(&picture) * COST_GATHERED_BYTE};
}

struct encoder *gathering_open(const struct encoding *encoding, const struct deadline *deadline,
                               struct error *error)
{
    struct picture picture = picture_for(encoding);
    struct gathering_encoder *encoder = malloc(sizeof *encoder);
    picture.pixels = encoder ? buffer_acquire(picture_nbytes(&picture)) : NULL;
    if (!picture.pixels) {
        free(encoder);
        fail_memory(error);
        return NULL;
    }
    *encoder = (struct gathering_encoder){.encoding = *encoding, .deadline = deadline, .picture = picture};
    return &encoder->base;
}

bool gathering_write(struct encoder *encoder, const struct picture *picture, int top, int bottom,
                     struct error *error)
{
    const struct gathering_encoder *gathering = (struct gathering_encoder *)encoder;
    size_t nbytes = (size_t)gathering->picture.width * (picture->format == PIXELS_RGBA16 ? 8 : 4);
    for (int y = top; y < bottom; y++)
        memcpy(picture_row(&gathering->picture, y), picture_row(picture, y), nbytes);
    return deadline_check(gathering->deadline, error);
}

void gathering_close(struct encoder *encoder)
{
    buffer_release(((struct gathering_encoder *)encoder)->picture.pixels);
    free(encoder);
}
