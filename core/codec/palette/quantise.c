#include <math.h>
#include <string.h>

#include "core/codec/palette/cluster.h"
#include "core/codec/palette/exact.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"
#include "core/runtime/parallel.h"

/* A large area is dithered in strips, which threads can share. */
enum { STRIP_PIXELS = 512 << 10, FEWEST_STRIP_ROWS = 128 };

static int strip_rows(int width, int height)
{
    int count = (int)DIVIDE_UP((size_t)width * height, STRIP_PIXELS);
    return ROUND_UP(MAX(DIVIDE_UP(height, count), FEWEST_STRIP_ROWS), MAX_BAND_ROWS);
}

size_t quantise_nbytes(int width, int height)
{
    int at_once = MIN(DIVIDE_UP(height, strip_rows(width, height)), MAX_PARALLEL_TURNS);
    return buffer_footprint((size_t)width * height) + buffer_footprint(histogram_nbytes(width, height)) +
           at_once * buffer_footprint(dithering_nbytes(width));
}

double quantise_seconds(int width, int height)
{
    /* The first pixels are all clustered, and the rest only mapped. A narrow band still costs its lag. */
    double pixels = (double)width * height;
    return COST_PALETTE + fmin(pixels, 32e3) * COST_PALETTE_SAMPLE +
           ((double)width + 2 * MAX_BAND_LAG) * (height + MAX_BAND_ROWS) * COST_DITHERED_PIXEL;
}

static uint32_t pixel_of(uint32_t point, bool premultiplied)
{
    int alpha = channel_of(point, 3);
    uint32_t pixel = point & 0xff000000;
    for (int channel = 0; channel < 3 && alpha > 0; channel++)
        pixel |= (uint32_t)MIN((channel_of(point, channel) * 255 + alpha / 2) / alpha, 255) << 8 * channel;
    return premultiplied ? point : pixel;
}

/* Opaque pixels take only opaque entries, so there has to be one. */
static void make_one_opaque(struct codebook *codebook, bool premultiplied)
{
    uint32_t *most_opaque = codebook->points;
    for (uint32_t *point = codebook->points; point < codebook->points + codebook->count; point++)
        most_opaque = *point > *most_opaque ? point : most_opaque;
    *most_opaque = pixel_of(*most_opaque, premultiplied) | 0xff000000;
}

/* Returns how far the histogram's points are from the palette's, as a root mean square. */
static double choose_palette(struct histogram *histogram, int most_colours, bool premultiplied,
                             struct codebook *codebook, struct palette *palette)
{
    double distance =
        histogram->count > 0 ? cluster_points(histogram, most_colours - histogram->has_clear, codebook) : 0;
    if (histogram->has_opaque)
        make_one_opaque(codebook, premultiplied);
    *palette = (struct palette){.count = codebook->count + histogram->has_clear};
    memcpy(palette->colours, codebook->points, codebook->count * sizeof *palette->colours);
    palette_sort(palette, (uint8_t[MAX_PALETTE_COLOURS]){0});
    codebook->count = palette->count;
    for (int i = 0; i < palette->count; i++) {
        codebook_set(codebook, i, palette->colours[i]);
        palette->colours[i] = pixel_of(palette->colours[i], premultiplied);
    }
    return distance;
}

struct mapping {
    struct dithering dithering;
    const struct deadline *deadline;
    int width, height, strip_rows;
};

/* It starts a band early, so that its first row has errors to take and no seam shows. */
static bool map_strip(void *context, int index, struct error *error)
{
    const struct mapping *mapping = context;
    struct dithering dithering = mapping->dithering;
    dithering.first_row = index * mapping->strip_rows;
    dithering.scratch = buffer_acquire(dithering_nbytes(mapping->width));
    if (!dithering.scratch)
        return fail_memory(error);
    memset(dithering.scratch, 0, dithering_nbytes(mapping->width));
    int top = MAX(dithering.first_row - MAX_BAND_ROWS, 0),
        bottom = MIN(dithering.first_row + mapping->strip_rows, mapping->height);
    while (top < bottom && deadline_check(mapping->deadline, error))
        top += ISA_CHOSEN(palette_kernels)->dither_band(&dithering, top);
    buffer_release(dithering.scratch);
    return top >= bottom;
}

static bool approximate(const struct palette_source *source, int most_colours, double dither, void *scratch,
                        const struct deadline *deadline, struct indexed_picture *result, struct error *error)
{
    struct histogram histogram;
    struct codebook codebook = {0};
    if (!histogram_take(source, scratch, deadline, &histogram, error))
        return false;
    double distance =
        choose_palette(&histogram, most_colours, source->premultiplied, &codebook, &result->palette);
    /*
     * Error that the palette cannot make up for would pile up, and come out as specks of a far colour. So a
     * little is always lost, and it is held to the size of the palette's own steps.
     */
    struct dithering dithering = {source,
                                  &codebook,
                                  .strength = (float)(dither * 0.95),
                                  .most_error = dither > 0 ? (float)(2 + 2 * distance) : 0,
                                  .edge_contrast = (float)(4 + 3 * distance),
                                  .reach = (float)(3 + 6 * distance),
                                  .indices = result->indices};
    struct mapping mapping = {dithering, deadline, result->width, result->height,
                              strip_rows(result->width, result->height)};
    return parallel_for(source->pool, DIVIDE_UP(mapping.height, mapping.strip_rows), map_strip, &mapping,
                        error);
}

bool quantise(const struct palette_source *source, int most_colours, double dither,
              const struct deadline *deadline, struct indexed_picture *result, struct error *error)
{
    int width = rect_width(source->area), height = rect_height(source->area);
    *result = (struct indexed_picture){
        .width = width, .height = height, .indices = buffer_acquire((size_t)width * height)};
    void *scratch = buffer_acquire(histogram_nbytes(width, height));
    bool ok = result->indices && scratch
                  ? index_exactly(source, most_colours, scratch, deadline, result) ||
                        approximate(source, most_colours, dither, scratch, deadline, result, error)
                  : fail_memory(error);
    buffer_release(scratch);
    if (!ok)
        buffer_release(result->indices);
    return ok;
}
