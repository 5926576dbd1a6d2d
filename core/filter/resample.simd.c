/*
 * A band of LANES result rows is filtered down the source, one vector of columns at a time, and transposed.
 * Each vector then holds one column of the band, so filtering across is the same sum of whole vectors.
 */
#include "core/filter/resample.h"

#include <float.h>

#include "core/simd/pixels.h"

enum {
    MAX_CHANNELS = 5,
    MAX_GROUP = 4,
    /* Source rows converted to float at once; they must stay in the first cache. */
    CONVERTED_ROWS = 4096 / VECTOR_NBYTES * 3 / 2,
    PREFETCH_NBYTES = 128,
};

struct band {
    const struct resampler *resampler;
    const struct picture *from, *to;
    int top, rows;
    floats *columns; /* Channel by channel for each source column from the first that is read. */
    const struct weights *down;
};

/* Adds `count` weighted pixels to `sums`. Two chains of additions keep the multipliers busy. */
INLINE void accumulate(int channels, floats *sums, const floats *pixels, const float *weights, int count)
{
    floats others[MAX_CHANNELS] = {0};
    int tap = 0;
    for (; tap + 1 < count; tap += 2) {
        UP_TO (c, channels) {
            sums[c] += pixels[tap * channels + c] * weights[tap];
            others[c] += pixels[(tap + 1) * channels + c] * weights[tap + 1];
        }
    }
    UP_TO (c, channels)
        sums[c] += tap < count ? others[c] + pixels[tap * channels + c] * weights[tap] : others[c];
}

/* How many results are made at once: enough sums to keep the multipliers busy, and no more than the registers
 * hold. */
INLINE int group_size(int channels)
{
    return channels <= 2 ? MAX_GROUP : 2;
}

/* Makes a group of results from `first` on; any from `end` on repeat the last. `pixels` start at source
 * `origin`. */
INLINE void filter_group(int channels, const floats *pixels, int origin, const struct weights *weights,
                         int first, int end, floats *results)
{
    const floats *sources[MAX_GROUP];
    const float *values[MAX_GROUP];
    floats sums[MAX_GROUP][MAX_CHANNELS];
    UP_TO (i, group_size(channels)) {
        size_t result = MIN(first + i, end - 1);
        sources[i] = pixels + (weights->firsts[result] - origin) * channels;
        values[i] = weights->values + result * weights->reach;
        UP_TO (c, channels)
            sums[i][c] = sources[i][c] * values[i][0];
    }
    for (long tap = 1; tap < weights->reach; tap++)
        UP_TO (i, group_size(channels))
            UP_TO (c, channels)
                sums[i][c] += sources[i][tap * channels + c] * values[i][tap];
    UP_TO (i, group_size(channels))
        UP_TO (c, channels)
            results[i * channels + c] = sums[i][c];
}

INLINE void convert_rows(enum pixel_format format, int channels, const struct band *band, int x, int top,
                         int bottom, floats *to)
{
    const struct picture from = *band->from;
    enum texels texels = band->resampler->how.texels;
    for (int y = top; y < bottom; y++, to += channels) {
        const uint8_t *row = picture_row(&from, y);
        /* No processor follows this many rows by itself. */
        __builtin_prefetch(row + (size_t)x * (format == PIXELS_RGBA16 ? 8 : 4) + PREFETCH_NBYTES);
        struct pixels p = interpreted(row_get(format, row, from.stride, x), texels);
        const floats values[MAX_CHANNELS] = {channels == 1 ? p.a : p.r, p.g, p.b, p.a,
                                             max(brightest(p) - p.a, splat(0))};
        UP_TO (c, channels)
            to[c] = values[c];
    }
}

/* Four vectors of one plane's bytes. Read as RGBA, channel c of lane i is the sample 4 i + c. */
INLINE void convert_plane_rows(const struct band *band, int x, int top, int bottom, floats *to)
{
    const struct picture from = *band->from;
    for (int y = top; y < bottom; y++, to += 4) {
        const uint8_t *samples = picture_row(&from, y) + x;
        __builtin_prefetch(samples + PREFETCH_NBYTES);
        struct pixels p = from_rgba8((uints)load_bytes(samples));
        to[0] = p.r;
        to[1] = p.g;
        to[2] = p.b;
        to[3] = p.a;
    }
}

/* Adds what the source's rows from `top` up to `bottom` give to each of the band's. */
INLINE void add_rows(int channels, const struct band *band, const floats *converted, int top, int bottom,
                     floats *rows)
{
    const struct weights down = *band->down;
    const int *firsts = down.firsts + band->top;
    for (int row = 0; row < band->rows && firsts[row] < bottom; row++) {
        int first = MAX(firsts[row], top), count = MIN(firsts[row] + down.reach, bottom) - first;
        if (count <= 0)
            continue;
        floats sums[MAX_CHANNELS];
        UP_TO (c, channels)
            sums[c] = first == firsts[row] ? splat(0) : rows[row * channels + c];
        accumulate(channels, sums, converted + (first - top) * channels,
                   down.values + (size_t)(band->top + row) * down.reach + (first - firsts[row]), count);
        UP_TO (c, channels)
            rows[row * channels + c] = sums[c];
    }
}

/* `planes` is how many take turns in `columns`, or 0 for a picture that is not planar. */
INLINE void filter_down(int channels, int planes, const struct band *band, int x, floats *columns)
{
    const struct weights down = *band->down;
    int first = down.firsts[band->top], end = down.firsts[band->top + band->rows - 1] + down.reach;
    floats converted[CONVERTED_ROWS * MAX_CHANNELS], rows[LANES * MAX_CHANNELS];
    for (int i = band->rows * channels; i < LANES * channels; i++)
        rows[i] = splat(0);

    for (int top = first; top < end; top += CONVERTED_ROWS) {
        int bottom = MIN(top + CONVERTED_ROWS, end);
        if (planes)
            convert_plane_rows(band, x, top, bottom, converted);
        else
            WITH_FORMAT(band->from->format, convert_rows, channels, band, x, top, bottom, converted);
        if (end - first > CONVERTED_ROWS)
            add_rows(channels, band, converted, top, bottom, rows);
        else
            for (int row = 0; row < band->rows; row += group_size(channels))
                filter_group(channels, converted, top, &down, band->top + row, band->top + band->rows,
                             rows + row * channels);
    }
    for (int c = 0; c < channels; c++)
        transpose(rows + c, channels, columns + c * MAX(planes, 1), channels * MAX(planes, 1));
}

/* Takes back what a filter's negative lobes overshoot, so that ringing never becomes glow. */
INLINE void hold_overshoot(int channels, floats *sums, enum channels kind, float brightest_stored)
{
    if (channels < 4 || kind == CHANNELS_INDEPENDENT) {
        UP_TO (c, MIN(channels, 4))
            sums[c] = clamp(sums[c], 0, c == 3 || channels == 1 ? 1 : brightest_stored);
        return;
    }
    floats alpha = clamp(sums[3], 0, 1);
    floats limit = channels == 5 ? min(alpha + max(sums[4], splat(0)), splat(brightest_stored)) : alpha;
    UP_TO (c, 3)
        sums[c] = min(max(sums[c], splat(0)), limit);
    sums[3] = alpha;
}

INLINE void store_tile(int channels, const struct band *band, int x, const floats *tile)
{
    const struct picture to = *band->to;
    floats rows[LANES];
    for (int plane = 0; plane < 4; plane++) {
        if (plane < channels)
            transpose(tile + plane * LANES, 1, rows, 1);
        bool opaque = channels == 3 && plane == 3;
        for (int row = 0; row < band->rows; row++)
            store_floats((float *)(picture_row(&to, band->top + row) + plane * (to.stride / 4)) + x,
                         opaque ? splat(1) : rows[row]);
    }
}

INLINE void filter_across(int channels, const struct band *band, int x)
{
    const struct weights across = band->resampler->across;
    enum channels kind = band->resampler->how.channels;
    float brightest_stored = band->from->format == PIXELS_FLOAT ? FLT_MAX : 1;
    floats tile[4 * LANES];
    for (int first = 0; first < LANES; first += group_size(channels)) {
        floats sums[MAX_GROUP * MAX_CHANNELS];
        filter_group(channels, band->columns, across.firsts[0], &across, x + first, band->to->width, sums);
        UP_TO (i, group_size(channels)) {
            hold_overshoot(channels, sums + i * channels, kind, brightest_stored);
            UP_TO (c, MIN(channels, 4))
                tile[c * LANES + first + i] = sums[i * channels + c];
        }
    }
    store_tile(channels, band, x, tile);
}

/* The two passes take turns, so that columns are used while they are warm. */
INLINE void filter_band(int channels, const struct band *band)
{
    const struct weights *across = &band->resampler->across;
    int left = across->firsts[0], filtered = left, width = band->to->width;
    for (int x = 0; x < width; x += LANES) {
        for (; filtered < across->firsts[MIN(x + LANES, width) - 1] + across->reach; filtered += LANES)
            filter_down(channels, 0, band, filtered, band->columns + (filtered - left) * channels);
        filter_across(channels, band, x);
    }
}

/* Filters one or two planes down, as far as the result's columns up to `end` need. */
INLINE void filter_planes_down(int planes, const struct band *bands, const struct weights *across, int end,
                               int *filtered)
{
    for (; *filtered < across->firsts[end - 1] + across->reach; *filtered += 4 * LANES)
        for (int i = 0; i < planes; i++)
            filter_down(4, planes, &bands[i], *filtered,
                        bands->columns + (*filtered - across->firsts[0]) * planes + i);
}

/* JFIF's conversion. */
INLINE void store_converted(const struct band *bands, int x)
{
    const struct weights across = bands->resampler->across, chroma_across = bands->resampler->chroma_across;
    floats tile[3 * LANES];
    for (int first = 0, width = bands->to->width; first < LANES; first += MAX_GROUP) {
        floats luma[MAX_GROUP], chroma[2 * MAX_GROUP];
        filter_group(1, bands[0].columns, across.firsts[0], &across, x + first, width, luma);
        filter_group(2, bands[1].columns, chroma_across.firsts[0], &chroma_across, x + first, width, chroma);
        UP_TO (i, MAX_GROUP) {
            floats blue = chroma[2 * i] - 128 / 255.0f, red = chroma[2 * i + 1] - 128 / 255.0f;
            tile[first + i] = clamp(luma[i] + red * 1.402f, 0, 1);
            tile[LANES + first + i] = clamp(luma[i] - blue * 0.344136f - red * 0.714136f, 0, 1);
            tile[2 * LANES + first + i] = clamp(luma[i] + blue * 1.772f, 0, 1);
        }
    }
    store_tile(3, bands, x, tile);
}

/* Each plane is filtered at its own resolution, and only the result is turned into RGB. */
static void filter_planar_band(const struct band *band)
{
    const struct resampler *resampler = band->resampler;
    struct picture planes[3];
    struct band bands[3] = {*band, *band, *band};
    for (int i = 0; i < 3; i++) {
        planes[i] = picture_plane(*band->from, i);
        bands[i].from = &planes[i];
        bands[i].down = i ? &resampler->chroma_down : &resampler->down;
        bands[i].columns += i ? resample_scratch_columns(&resampler->how) : 0;
    }
    int luma_filtered = resampler->across.firsts[0], chroma_filtered = resampler->chroma_across.firsts[0];
    for (int x = 0, width = band->to->width; x < width; x += LANES) {
        filter_planes_down(1, &bands[0], &resampler->across, MIN(x + LANES, width), &luma_filtered);
        filter_planes_down(2, &bands[1], &resampler->chroma_across, MIN(x + LANES, width), &chroma_filtered);
        store_converted(bands, x);
    }
}

static void resample(const struct resampler *resampler, const struct picture *from, const struct picture *to,
                     int top, int bottom, void *scratch)
{
    for (; top < bottom; top += LANES) {
        struct band band = {resampler, from, to, top, MIN(LANES, bottom - top), scratch, &resampler->down};
        if (is_planar(from->format)) {
            filter_planar_band(&band);
            continue;
        }
        switch (channel_count(resampler->how.channels)) {
        case 1:
            filter_band(1, &band);
            break;
        case 3:
            filter_band(3, &band);
            break;
        case 4:
            filter_band(4, &band);
            break;
        default:
            filter_band(5, &band);
        }
    }
}

const struct resample_kernels ISA_NAMED(resample_kernels) = {.resample = resample};
