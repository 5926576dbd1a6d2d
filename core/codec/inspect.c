#include "core/codec/inspect.h"

#include "core/runtime/buffer.h"

enum {
    RING_ROWS = 16,
    ROUNDING = 1,        /* In 8-bit codes: what premultiplying tools may leave above alpha. */
    TELLING_ALPHA = 192, /* Below it, straight colour that is not dark would soon pass alpha. */
};

/* What sets the two kinds apart, beyond what is reported. */
struct alpha_evidence {
    uint64_t coloured_faint_pixels; /* Translucent enough to tell, and not black. */
};

static struct picture picture_for(const struct decode_plan *plan)
{
    struct picture picture = picture_shaped(plan->format, plan->width, plan->height);
    if (plan->streams)
        picture.row_mask = 2 * RING_ROWS - 1;
    return picture;
}

/* An opaque image is decoded only to find damage, which shows at any scale. */
static struct decode_plan plan_for(const struct image_header *header)
{
    return decode_plan(header, header->opaque ? 0.01 : 1);
}

size_t image_inspect_nbytes(const struct image_header *header)
{
    struct decode_plan plan = plan_for(header);
    struct picture picture = picture_for(&plan);
    return plan.working_nbytes + buffer_footprint(picture_nbytes(&picture));
}

/* Floats are counted as 16-bit codes. */
static inline int sample_at(const struct picture *picture, const uint8_t *row, int index)
{
    if (picture->format == PIXELS_FLOAT)
        return (int)(((const float *)(row + index % 4 * picture->stride / 4))[index / 4] * 65535 + 0.5f);
    return picture->format == PIXELS_RGBA16 ? ((const uint16_t *)row)[index] : row[index];
}

static void count_row(const struct picture *picture, int y, struct inspection *counts,
                      struct alpha_evidence *evidence)
{
    const uint8_t *row = picture_row(picture, y);
    int code = picture->format == PIXELS_RGBA8 ? 1 : 257;
    for (int i = 0; i < 4 * picture->width; i += 4) {
        int alpha = sample_at(picture, row, i + 3);
        if (alpha == 255 * code) {
            counts->opaque_pixels++;
            continue;
        }
        int red = sample_at(picture, row, i), green = sample_at(picture, row, i + 1),
            blue = sample_at(picture, row, i + 2);
        int brightest = MAX(MAX(red, green), blue);
        if (alpha == 0) {
            counts->clear_pixels++;
            counts->coloured_clear_pixels += brightest > 0;
        } else {
            counts->translucent_pixels++;
            counts->brighter_than_alpha_pixels += brightest > alpha + ROUNDING * code;
            evidence->coloured_faint_pixels += alpha < TELLING_ALPHA * code && brightest > 0;
        }
    }
}

/*
 * Premultiplied colour never passes its alpha, unless it glows. Straight colour nearly always does
 * somewhere, unless it is dark; and black is the same either way.
 */
static enum alpha_verdict verdict(const struct inspection *counts, const struct alpha_evidence *evidence)
{
    uint64_t against = counts->brighter_than_alpha_pixels + counts->coloured_clear_pixels;
    if (counts->translucent_pixels + counts->clear_pixels == 0)
        return ALPHA_OPAQUE;
    if (against == 0)
        return evidence->coloured_faint_pixels > 0 ? ALPHA_PREMULTIPLIED : ALPHA_AMBIGUOUS;
    /* A few strays may come from compression or a filter's ringing. */
    return against * 100 >= evidence->coloured_faint_pixels ? ALPHA_STRAIGHT : ALPHA_AMBIGUOUS;
}

static bool count_pixels(struct decoder *decoder, const struct picture *picture, int rows_at_once,
                         bool opaque, struct inspection *inspection, struct error *error)
{
    struct alpha_evidence evidence = {0};
    for (int top = 0; top < picture->height; top += rows_at_once) {
        int bottom = MIN(top + rows_at_once, picture->height);
        if (!decoder_read(decoder, picture, top, bottom, error))
            return false;
        for (int y = top; y < bottom && !opaque; y++)
            count_row(picture, y, inspection, &evidence);
    }
    inspection->alpha = verdict(inspection, &evidence);
    return true;
}

bool image_inspect(const struct image_header *header, const struct deadline *deadline,
                   struct inspection *inspection, struct error *error)
{
    bool sideways = header->orientation >= 5;
    *inspection =
        (struct inspection){.width = sideways ? header->height : header->width,
                            .height = sideways ? header->width : header->height,
                            .opaque_pixels = header->opaque ? (uint64_t)header->width * header->height : 0};
    struct decode_plan plan = plan_for(header);
    struct picture picture = picture_for(&plan);
    picture.pixels = buffer_acquire(picture_nbytes(&picture));
    if (!picture.pixels)
        return fail_memory(error);
    struct decoder *decoder = decoder_open(header, &plan, deadline, error);
    bool ok = decoder && count_pixels(decoder, &picture, plan.streams ? RING_ROWS : plan.height,
                                      header->opaque, inspection, error);
    if (header->premultiplied && inspection->alpha != ALPHA_OPAQUE)
        inspection->alpha = ALPHA_PREMULTIPLIED;
    decoder_close(decoder);
    buffer_release(picture.pixels);
    return ok;
}
