#include "core/codec/png/expand.h"

static const uint32_t OPAQUE_8 = 0xffU << 24;
static const uint64_t OPAQUE_16 = 0xffffULL << 48;

static void prepare_palette(struct expansion *expansion, const struct contents *contents)
{
    struct chunk palette = contents->palette, alphas = contents->transparency;
    /* An index past the palette is opaque black. */
    for (size_t i = 0; i < 1U << contents->depth; i++) {
        uint8_t colour[4] = {0, 0, 0, alphas.data && i < alphas.nbytes ? alphas.data[i] : 0xff};
        if (i < palette.nbytes / 3)
            memcpy(colour, palette.data + 3 * i, 3);
        memcpy(&expansion->colours[i], colour, sizeof colour);
    }
}

static void prepare_greys(struct expansion *expansion, const struct contents *contents)
{
    uint32_t white = (1U << contents->depth) - 1, step = 0xffffff / white;
    for (uint32_t i = 0; i <= white; i++)
        expansion->colours[i] = i * step | OPAQUE_8;
    if (contents->transparency.data)
        expansion->colours[contents->transparency.data[1]] &= ~OPAQUE_8;
}

static uint64_t clear_colour(const struct contents *contents)
{
    uint64_t colour = contents->depth == 16 ? OPAQUE_16 : OPAQUE_8;
    for (int channel = 0; channel < 3; channel++) {
        const uint8_t *sample = contents->transparency.data + channel % contents->channels * 2;
        colour |= (uint64_t)(sample[0] << 8 | sample[1]) << channel * contents->depth;
    }
    return colour;
}

void expansion_prepare(struct expansion *expansion, const struct contents *contents)
{
    expansion->contents = contents;
    expansion->indexed = contents->channels == 1 && contents->depth <= 8;
    expansion->clear_colour = contents->transparency.data && !expansion->indexed ? clear_colour(contents) : 0;
    if (contents->type == TYPE_PALETTE)
        prepare_palette(expansion, contents);
    else if (expansion->indexed)
        prepare_greys(expansion, contents);
}

/* Inlined for each depth, which makes its shifts constant. */
static inline __attribute__((always_inline)) void
look_up(const uint32_t *colours, int depth, const uint32_t *lanes, int width, uint32_t *to, long step)
{
    const int per_lane = 8 / depth, mask = (1 << depth) - 1;
    for (; width >= per_lane; width -= per_lane) {
        uint32_t indices = *lanes++;
#pragma GCC unroll 8
        for (int i = 1; i <= per_lane; i++, to += step)
            *to = colours[indices >> (8 - i * depth) & mask];
    }
    for (int i = 1; i <= width; i++, to += step)
        *to = colours[*lanes >> (8 - i * depth) & mask];
}

static void expand_indices(const struct expansion *expansion, const uint32_t *lanes, int width, uint32_t *to,
                           long step)
{
    int depth = expansion->contents->depth;
    if (depth == 8)
        look_up(expansion->colours, 8, lanes, width, to, step);
    else if (depth == 4)
        look_up(expansion->colours, 4, lanes, width, to, step);
    else if (depth == 2)
        look_up(expansion->colours, 2, lanes, width, to, step);
    else
        look_up(expansion->colours, 1, lanes, width, to, step);
}

static void expand_8(const struct expansion *expansion, const uint32_t *lanes, int width, uint32_t *to,
                     long step)
{
    uint32_t clear = expansion->clear_colour;
    for (long x = 0; x < width; x++)
        to[x * step] = lanes[x] == clear ? clear & ~OPAQUE_8 : lanes[x];
}

static void expand_16(const struct expansion *expansion, const uint32_t *lanes, const uint32_t *second_lanes,
                      int width, uint64_t *to, long step)
{
    int channels = expansion->contents->channels;
    uint64_t clear = expansion->clear_colour, alpha = channels % 2 ? OPAQUE_16 : 0;
    for (long x = 0; x < width; x++) {
        /* Two bytes were spread as grey and alpha, and so lie in the lane's upper half. */
        uint64_t lane = channels == 1 ? lanes[x] >> 16 : lanes[x];
        uint64_t stored =
            channels > 2 ? lane | (uint64_t)second_lanes[x] << 32 : (lane & 0xffff) * 0x10001 | lane << 32;
        uint64_t pixel = (stored >> 8 & 0x00ff00ff00ff00ff) | (stored << 8 & 0xff00ff00ff00ff00) | alpha;
        to[x * step] = pixel == clear ? clear & ~OPAQUE_16 : pixel;
    }
}

void expand_row(const struct expansion *expansion, const uint32_t *lanes, const uint32_t *second_lanes,
                int width, void *to, int step)
{
    if (expansion->indexed)
        expand_indices(expansion, lanes, width, to, step);
    else if (expansion->contents->depth == 8)
        expand_8(expansion, lanes, width, to, step);
    else
        expand_16(expansion, lanes, second_lanes, width, to, step);
}
