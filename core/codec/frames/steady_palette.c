#include "core/codec/frames/steady_palette.h"

#include <math.h>

#include "core/codec/frames/kernels.h"
#include "core/runtime/buffer.h"

enum { MOST_SAMPLES = SAMPLES_SIDE * SAMPLES_SIDE, BATCH_PIXELS = 256 };

/* The first frame has all that stands still, and so gets half. Golden steps never fall in with a pattern. */
void steady_palette_sample(struct steady_palette *palette, const struct patch *patch, int frame_count)
{
    enum { TRIES_PER_SAMPLE = 8 };
    const struct picture *picture = &patch->picture;
    int share = MAX(MOST_SAMPLES / 2 / (patch->index == 0 ? 1 : frame_count), 1);
    int end = MIN(palette->sample_count + share, MOST_SAMPLES);
    uint64_t count = (uint64_t)picture->width * picture->height;
    for (uint32_t i = 0; i < (uint32_t)share * TRIES_PER_SAMPLE && palette->sample_count < end; i++) {
        uint32_t at = (uint32_t)((uint32_t)(i * 0x9e3779b9U) * count >> 32);
        uint32_t pixel = *pixel_at(picture, (int)(at % picture->width), (int)(at / picture->width));
        if (pixel)
            palette->samples[palette->sample_count++] = pixel;
    }
}

bool steady_palette_choose(struct steady_palette *palette, const struct file_options *options,
                           const struct deadline *deadline, struct error *error)
{
    /* One sample is left clear, so that the count of colours includes that entry. */
    for (int i = palette->sample_count; i < MOST_SAMPLES; i++)
        palette->samples[i] =
            palette->sample_count ? palette->samples[i - palette->sample_count] : FULL_ALPHA_BITS;
    palette->samples[MOST_SAMPLES - 1] = 0;
    struct picture picture = {PIXELS_RGBA8, SAMPLES_SIDE,       SAMPLES_SIDE,
                              ALL_ROWS,     4UL * SAMPLES_SIDE, (uint8_t *)palette->samples};
    struct indexed_picture indexed;
    if (!quantise(&(struct palette_source){&picture, picture_area(&picture), .binary_alpha = true},
                  options->colours > 0 ? options->colours : MAX_PALETTE_COLOURS, 0, deadline, &indexed,
                  error))
        return false;
    buffer_release(indexed.indices);
    for (int i = indexed.palette.translucent_count; i < indexed.palette.count; i++)
        codebook_set(&palette->codebook, palette->codebook.count++, indexed.palette.colours[i]);
    /* About the step between the colours of a palette that is fitted to one picture. */
    palette->dither = options->dither * 64 / cbrt(palette->codebook.count);
    return true;
}

static uint32_t nudged(uint32_t pixel, int offset)
{
    uint32_t result = FULL_ALPHA_BITS;
    for (int channel = 0; channel < 3; channel++)
        result |= (uint32_t)CLAMP(channel_of(pixel, channel) + offset, 0, 255) << 8 * channel;
    return result;
}

static void map_batch(const struct steady_palette *palette, uint32_t *pixels, int count, int left, int y)
{
    static const uint8_t bayer[4][4] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
    int offsets[4];
    for (int i = 0; i < 4; i++)
        offsets[i] = (int)lround((bayer[y % 4][(left + i) % 4] - 7.5) / 16 * palette->dither);
    uint32_t points[BATCH_PIXELS + POINTS_SLACK] = {0};
    uint8_t indices[BATCH_PIXELS + POINTS_SLACK];
    for (int x = 0; x < count; x++)
        points[x] = nudged(pixels[x], offsets[x % 4]);
    ISA_CHOSEN(palette_kernels)->find_nearest(&palette->codebook, points, count, indices);
    for (int x = 0; x < count; x++)
        pixels[x] = pixels[x] >> 31 ? palette->codebook.points[indices[x]] : 0;
}

void steady_palette_apply(const struct steady_palette *palette, const struct picture *picture,
                          struct rect area)
{
    for (int y = 0; y < picture->height; y++)
        for (int x = 0; x < picture->width; x += BATCH_PIXELS)
            map_batch(palette, pixel_at(picture, x, y), MIN(BATCH_PIXELS, picture->width - x), area.left + x,
                      area.top + y);
}
