#include "tests/support/pictures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/blend/transfer.h"
#include "tests/support/suite.h"

enum { LEAD_NBYTES = 2 * ROW_SLACK_NBYTES };

struct picture picture_new(enum pixel_format format, int width, int height)
{
    struct picture picture = picture_shaped(format, width, height);
    uint8_t *memory = aligned_alloc(64, LEAD_NBYTES + picture_nbytes(&picture));
    ck_assert_ptr_nonnull(memory);
    picture.pixels = (uint8_t *)memset(memory, 0xff, LEAD_NBYTES + picture_nbytes(&picture)) + LEAD_NBYTES;
    return picture;
}

void picture_free(struct picture *picture)
{
    free(picture->pixels - LEAD_NBYTES);
}

struct exact picture_get(const struct picture *picture, int x, int y)
{
    const uint8_t *row = picture_row(picture, y);
    struct exact value;
    for (int c = 0; c < 4; c++)
        value.v[c] = picture->format == PIXELS_RGBA8    ? row[4 * x + c] / 255.0
                     : picture->format == PIXELS_RGBA16 ? ((const uint16_t *)row)[4 * x + c] / 65535.0
                                                        : ((const float *)(row + c * picture->stride / 4))[x];
    return value;
}

void picture_set(const struct picture *picture, int x, int y, struct exact value)
{
    uint8_t *row = picture_row(picture, y);
    for (int c = 0; c < 4; c++) {
        if (picture->format == PIXELS_RGBA8)
            row[4 * x + c] = (uint8_t)lround(value.v[c] * 255);
        else if (picture->format == PIXELS_RGBA16)
            ((uint16_t *)row)[4 * x + c] = (uint16_t)lround(value.v[c] * 65535);
        else
            ((float *)(row + c * picture->stride / 4))[x] = (float)value.v[c];
    }
}

static struct exact random_pixel(int kind, uint64_t *seed)
{
    struct exact p;
    for (int c = 0; c < 4; c++)
        p.v[c] = random_between(seed, 0, 255) / 255.0;
    if (kind < 2)
        p.v[3] = kind;
    else if (kind < 5)
        p.v[0] = p.v[1] = p.v[2] = kind == 4 ? p.v[0] : kind - 2;
    return p;
}

struct picture picture_random(enum pixel_format format, int width, int height, bool premultiplied,
                              uint64_t *seed)
{
    struct picture picture = picture_new(format, width, height);
    for (int i = 0, kind = 0, left = 0; i < width * height; i++, left--) {
        if (left == 0) {
            kind = random_between(seed, 0, 9);
            left = random_between(seed, 1, kind == 0 ? 40 : 6);
        }
        struct exact p = random_pixel(kind, seed);
        for (int c = 0; c < 3 && premultiplied; c++)
            p.v[c] *= p.v[3];
        picture_set(&picture, i % width, i / width, p);
    }
    return picture;
}

void span_from_picture(struct span *span, const struct picture *picture)
{
    ISA_CHOSEN(transfer_kernels)
        ->load(span, (struct run){.end = picture->width}, picture, 0, 0, TEXELS_AS_STORED);
}

void span_to_picture(const struct span *span, const struct picture *picture)
{
    ISA_CHOSEN(transfer_kernels)->pack(span, picture->width, picture, 0, 0, (struct packing){0});
}
