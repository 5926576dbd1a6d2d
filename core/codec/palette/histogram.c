#include "core/codec/palette/histogram.h"

#include <string.h>

/* A large area is sampled at one pixel in SAMPLED_SHARE, within these bounds. */
enum { FEWEST_SAMPLES = 32 << 10, MOST_SAMPLES = 256 << 10, SAMPLED_SHARE = 24 };

static size_t wanted_samples(size_t pixels)
{
    return MIN(pixels, CLAMP(pixels / SAMPLED_SHARE, FEWEST_SAMPLES, MOST_SAMPLES));
}

/* The table stays at most half full. */
static int slot_bits(int width, int height)
{
    return 65 - __builtin_clzll(wanted_samples((size_t)width * height));
}

size_t histogram_nbytes(int width, int height)
{
    size_t slots = ((size_t)1 << slot_bits(width, height)) + POINTS_SLACK;
    return slots * (2 * sizeof(uint32_t) + 1) + ((size_t)width + POINTS_SLACK) * sizeof(uint32_t);
}

struct histogram_sampler {
    struct histogram *histogram; /* For now a hash table, in which 0 marks a free slot. */
    int bits;
    size_t spacing;       /* One pixel is taken from each stretch of this many. */
    size_t stretch, next; /* Where the next stretch starts, and its pixel; both from the start of the row. */
    uint64_t seed;
};

static void count_point(struct histogram_sampler *sampler, uint32_t point)
{
    struct histogram *histogram = sampler->histogram;
    uint32_t slot = hash_point(point, sampler->bits), mask = (1U << sampler->bits) - 1;
    /* A file can be made to collide, and a sample may well go uncounted. */
    for (int tries = 0; tries < 16; tries++, slot = (slot + 1) & mask) {
        if (histogram->points[slot] == 0 || histogram->points[slot] == point) {
            histogram->points[slot] = point;
            histogram->weights[slot]++;
            return;
        }
    }
}

/* The place within each stretch varies, so that no stripe or grid in the picture is missed. */
static void sample_row(struct histogram_sampler *sampler, const uint32_t *row, size_t width)
{
    while (sampler->next < width) {
        count_point(sampler, row[sampler->next]);
        sampler->seed = sampler->seed * 6364136223846793005 + 1442695040888963407;
        sampler->stretch += sampler->spacing;
        sampler->next = sampler->stretch + ((sampler->seed >> 32) * sampler->spacing >> 32);
    }
    sampler->stretch -= width;
    sampler->next -= width;
}

/* Moves the pixels that are not clear to the front, and returns how many they are. */
static size_t drop_clear(uint32_t *row, size_t width)
{
    size_t count = 0;
    for (size_t x = 0; x < width; x++) {
        row[count] = row[x];
        count += row[x] != 0;
    }
    return count;
}

/* Only pixels that show are sampled, since a sprite or a frame's changes may be a small part of the area. */
static size_t count_shown(const struct palette_source *source, uint32_t *row, struct histogram *histogram,
                          int y)
{
    size_t width = rect_width(source->area);
    bool has_clear = ISA_CHOSEN(palette_kernels)->load_row(source, y, true, row);
    histogram->has_clear |= has_clear;
    for (size_t x = 0; x < width && !histogram->has_opaque; x++)
        histogram->has_opaque = channel_of(row[x], 3) == 255;
    return has_clear ? drop_clear(row, width) : width;
}

static void close_gaps(struct histogram *histogram, size_t slots)
{
    int count = 0;
    for (size_t slot = 0; slot < slots; slot++) {
        histogram->points[count] = histogram->points[slot];
        histogram->weights[count] = histogram->weights[slot];
        count += histogram->points[slot] != 0;
    }
    histogram->count = count;
}

bool histogram_take(const struct palette_source *source, void *room, const struct deadline *deadline,
                    struct histogram *histogram, struct error *error)
{
    int width = rect_width(source->area), height = rect_height(source->area);
    struct histogram_sampler sampler = {histogram, .bits = slot_bits(width, height)};
    size_t slots = ((size_t)1 << sampler.bits) + POINTS_SLACK,
           shown = source->opaque ? (size_t)width * height : 0;
    uint32_t *points = memset(room, 0, 2 * slots * sizeof *points), *row = points + 2 * slots;
    *histogram = (struct histogram){
        .points = points, .weights = points + slots, .clusters = (uint8_t *)(row + width + POINTS_SLACK)};
    for (int y = 0; y < height && !source->opaque; y++) {
        if (!deadline_check(deadline, error))
            return false;
        shown += count_shown(source, row, histogram, y);
    }
    sampler.spacing = shown > 0 ? DIVIDE_UP(shown, wanted_samples(shown)) : 1;
    for (int y = 0; y < height; y++) {
        if (!deadline_check(deadline, error))
            return false;
        sample_row(&sampler, row, count_shown(source, row, histogram, y));
    }
    close_gaps(histogram, slots);
    return true;
}
