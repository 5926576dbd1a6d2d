#include "core/codec/palette/kernels.h"

#include "core/simd/bytes.h"
#include "core/simd/floats.h"

typedef uint8_t lane_bytes __attribute__((vector_size(LANES)));

static const uint32_t OPAQUE = 0xff000000;

INLINE uints premultiply(uints pixels)
{
    uints alpha = pixels >> 24;
    ushorts factor = (ushorts)(alpha | alpha << 16);
    ushorts red_blue = (ushorts)(pixels & 0xff00ff) * factor + 128,
            green = (ushorts)(pixels >> 8 & 0xff) * factor + 128;
    return (uints)((red_blue + (red_blue >> 8)) >> 8) | (uints)((green + (green >> 8)) >> 8) << 8 |
           alpha << 24;
}

INLINE uints load_pixels(const struct picture *picture, int x, int y, bool binary_alpha)
{
    uints pixels = (uints)load_bytes(picture_row(picture, y) + 4L * x);
    return binary_alpha ? (pixels | OPAQUE) & (uints)((ints)pixels >> 31) : pixels;
}

static bool load_row(const struct palette_source *given, int y, bool as_points, uint32_t *to)
{
    const struct palette_source source = *given;
    int width = rect_width(source.area);
    ints clear = {0};
    for (int x = 0; x < width; x += LANES) {
        uints pixels =
            load_pixels(source.picture, source.area.left + x, source.area.top + y, source.binary_alpha);
        if (as_points && !source.premultiplied && any(pixels < OPAQUE))
            pixels = premultiply(pixels);
        ints inside = lane_numbers() < width - x;
        clear |= inside & (pixels == 0);
        store_bytes(to + x, (ubytes)(pixels & (uints)inside));
    }
    return any(clear);
}

/* Points in a codebook's channels. */
struct colours {
    floats channels[4];
};

INLINE struct colours colours_of(uints points)
{
    ints bits = (ints)(points ^ OPAQUE);
    return (struct colours){{to_floats(bits & 255), to_floats(bits >> 8 & 255), to_floats(bits >> 16 & 255),
                             to_floats(bits >> 24 & 255)}};
}

/* The squared distance from x to an entry e is |x|^2 - 2 x.e + |e|^2. */
struct candidate {
    float weights[4], bias;
    int index;
};

static void list_entries(const struct codebook *codebook, struct candidate *entries)
{
    for (int i = 0; i < codebook->count; i++) {
        entries[i] = (struct candidate){.bias = 1, .index = i};
        for (int channel = 0; channel < 4; channel++) {
            float value = codebook->channels[channel][i];
            entries[i].weights[channel] = -2 * value;
            entries[i].bias += value * value;
        }
    }
}

INLINE floats squared_distance(struct colours a, struct colours b)
{
    floats sum = {0};
#pragma GCC unroll 4
    for (int channel = 0; channel < 4; channel++)
        sum += (a.channels[channel] - b.channels[channel]) * (a.channels[channel] - b.channels[channel]);
    return sum;
}

/* An entry's index rides in the lowest bits of its distance, which the bias keeps above 0. */
INLINE floats score(const struct candidate *entry, floats start, const struct colours *wanted, int channels)
{
    floats sum = splat(entry->bias);
#pragma GCC unroll 4
    for (int channel = 0; channel < channels; channel++)
        sum += wanted->channels[channel] * entry->weights[channel];
    return (floats)(((ints)(sum + start) & ~255) | entry->index);
}

/* `channels` is a constant: 3 if all are opaque. Lanes in `opaque` take an opaque entry if there is one. */
INLINE ints nearest(const struct candidate *entries, int count, struct colours wanted, ints opaque,
                    int channels)
{
    static const float FAR_PAST_OPAQUE = -1e6f;
    floats start = squared_distance(wanted, (struct colours){0}), even = splat(0x1p100f), odd = even;
    wanted.channels[3] = choose(opaque, splat(FAR_PAST_OPAQUE), wanted.channels[3]);
    for (int i = 0; i + 1 < count; i += 2) {
        even = min(score(&entries[i], start, &wanted, channels), even);
        odd = min(score(&entries[i + 1], start, &wanted, channels), odd);
    }
    if (count % 2)
        even = min(score(&entries[count - 1], start, &wanted, channels), even);
    return (ints)min(even, odd) & 255;
}

static void find_nearest(const struct codebook *codebook, const uint32_t *points, int count, uint8_t *indices)
{
    struct candidate entries[MAX_PALETTE_COLOURS];
    list_entries(codebook, entries);
    for (int i = 0; i < count; i += LANES) {
        ints best =
            nearest(entries, codebook->count, colours_of((uints)load_bytes(points + i)), (ints){0}, 4);
        lane_bytes narrow = __builtin_convertvector(best, lane_bytes);
        memcpy(indices + i, &narrow, sizeof narrow);
    }
}

/*
 * Floyd and Steinberg's error diffusion, with a row in each lane. A pixel needs the errors of the three above
 * it, so each row runs two pixels behind the one before. A band's rows are stored with that lag, and are
 * taken a tile at a time.
 */
enum { LAG = 2, TILE_STEPS = 256 / LANES };

struct dithered_band {
    const struct dithering *dithering;
    size_t stride;
    uint32_t *points;         /* In the end, the indices. */
    float *gains;             /* How much of its neighbours' error each pixel takes. */
    uint32_t *rows;           /* The latest two, by the lowest bit of their number. */
    float *carried;           /* For each channel, the errors that the band above left for this one. */
    struct colours errors[3]; /* Of the last three steps, the latest first. */
    struct candidate entries[MAX_PALETTE_COLOURS];
    uint8_t channels[4][MAX_PALETTE_COLOURS]; /* The codebook's. */
};

INLINE floats contrast(ubytes a, ubytes b)
{
    uints differences = (uints)(excess(a, b) | excess(b, a));
    uints pairs = (differences & 0xff00ff) + (differences >> 8 & 0xff00ff);
    return to_floats((ints)((pairs & 0xffff) + (pairs >> 16)));
}

/* Edges and texture hide a palette's steps by themselves. Dithering them would only add noise and bytes. */
static void load_lane_row(const struct dithered_band *band, int lane, int y)
{
    const struct dithering *dithering = band->dithering;
    uint32_t *row = band->rows + y % 2 * band->stride + 1,
             *above = band->rows + (y + 1) % 2 * band->stride + 1;
    load_row(dithering->source, y, true, row);
    size_t start = lane * (band->stride + LAG);
    for (int x = 0, width = rect_width(dithering->source->area); x < width; x += LANES) {
        ubytes points = load_bytes(row + x);
        floats edge =
            max(contrast(points, load_bytes(row + x - 1)), contrast(points, load_bytes(above + x))) *
            (1 / dithering->edge_contrast);
        store_bytes(band->points + start + x, points);
        store_floats(band->gains + start + x, dithering->strength / (1 + edge * edge));
    }
}

/* The box that a tile's points lie in, in a codebook's channels. It is inside out if they are all clear. */
struct colour_box {
    float low[4], high[4];
};

INLINE struct colour_box box_around(const ubytes points[TILE_STEPS])
{
    ubytes low = ~(ubytes){0}, high = {0};
    for (int step = 0; step < TILE_STEPS; step++) {
        ubytes values = (ubytes)((uints)points[step] ^ OPAQUE), clear = (ubytes)((uints)points[step] == 0);
        low = min_bytes(low, values | clear);
        high = max_bytes(high, values & ~clear);
    }
    uint8_t least[4] = {255, 255, 255, 255}, most[4] = {0};
    for (int lane = 0; lane < LANES; lane++) {
#pragma GCC unroll 4
        for (int channel = 0; channel < 4; channel++) {
            least[channel] = MIN(least[channel], low[4 * lane + channel]);
            most[channel] = MAX(most[channel], high[4 * lane + channel]);
        }
    }
    return (struct colour_box){{least[0], least[1], least[2], least[3]},
                               {most[0], most[1], most[2], most[3]}};
}

/* The entries within `reach` of a tile's box, which nearly always include the nearest. */
struct shortlist {
    int count;
    bool opaque; /* So are the tile and the entries. */
    struct candidate entries[MAX_PALETTE_COLOURS];
};

INLINE void make_shortlist(const struct dithered_band *band, struct colour_box box, struct shortlist *list)
{
    const struct codebook *codebook = band->dithering->codebook;
    float reach = band->dithering->reach;
    int count = 0;
    list->opaque = box.high[3] == 0;
    for (int first = 0; first < codebook->count; first += LANES) {
        floats squares = {0};
#pragma GCC unroll 4
        for (int channel = 0; channel < 4; channel++) {
            floats value = load_floats(codebook->channels[channel] + first);
            floats gap = max(max(box.low[channel] - value, value - box.high[channel]), splat(0));
            squares += gap * gap;
        }
        ints listed = (squares <= reach * reach) & (lane_numbers() < codebook->count - first);
        if (list->opaque)
            listed &= load_floats(codebook->channels[3] + first) == 0;
        for (uint64_t bits = equal_bits((ubytes)listed, repeat_lane(0x010101ff)); bits; bits &= bits - 1)
            list->entries[count++] = band->entries[first + __builtin_ctzll(bits) / 4];
    }
    list->count = count;
}

/* The next step waits for this, and a gather takes several times as long as a look-up in registers. */
INLINE struct colours colours_at(const struct dithered_band *band, ints indices)
{
#ifdef __AVX512F__
    ubytes found[4];
    look_up_256(band->channels, 4, (ubytes)indices, found);
    return (struct colours){{to_floats((ints)found[0] & 255), to_floats((ints)found[1] & 255),
                             to_floats((ints)found[2] & 255), to_floats((ints)found[3] & 255)}};
#else
    return colours_of((uints)gather(band->dithering->codebook->points, indices));
#endif
}

/* The nearest entries to `wanted`, which are the points with some error added; and those entries' colours. */
INLINE ints match_points(const struct dithered_band *band, const struct shortlist *list, uints points,
                         struct colours wanted, struct colours *got)
{
    const struct codebook *codebook = band->dithering->codebook;
    ints opaque = points >= OPAQUE, shown = points != 0;
    ints best = list->opaque ? nearest(list->entries, list->count, wanted, opaque, 3)
                             : nearest(list->entries, list->count, wanted, opaque, 4);
    *got = colours_at(band, best);

    /* No entry off the list is nearer, if the way from the point by `wanted` to this one is within reach. */
    floats way = square_root(squared_distance(colours_of(points), wanted)) +
                 square_root(squared_distance(wanted, *got));
    if (any(shown & ((way > band->dithering->reach) | (opaque & (got->channels[3] > 0))))) {
        best = nearest(band->entries, codebook->count, wanted, opaque, 4);
        *got = colours_at(band, best);
    }
    return best & shown;
}

/* What this step's pixels get from their left and from the row above. */
INLINE floats incoming_error(struct dithered_band *band, int channel, long step)
{
    const struct colours *errors = band->errors;
    float *carried = band->carried + channel * band->stride;
    floats down = errors[0].channels[channel] * (3.0f / 16) + errors[1].channels[channel] * (5.0f / 16) +
                  errors[2].channels[channel] * (1.0f / 16);
    if (step >= LAG * LANES)
        carried[step - LAG * LANES] = down[LANES - 1];
    return (floats)SHIFT_LANES(down, splat(carried[step]), 1) + errors[0].channels[channel] * (7.0f / 16);
}

INLINE ints dither_step(struct dithered_band *band, const struct shortlist *list, long step, uints points,
                        floats gain)
{
    /* A step of a code or so does not show, and hiding it would cost many bytes. */
    static const float UNSEEN_ERROR = 0.6f;
    float most = band->dithering->most_error;
    ints shown = points != 0, translucent = shown & (points < OPAQUE);
    struct colours wanted = colours_of(points), got;
#pragma GCC unroll 4
    for (int channel = 0; channel < 4; channel++) {
        floats error = clamp(incoming_error(band, channel, step) * gain, -most, most);
        wanted.channels[channel] += choose(channel == 3 ? translucent : shown, error, splat(0));
    }
    ints best = match_points(band, list, points, wanted, &got);

    band->errors[2] = band->errors[1];
    band->errors[1] = band->errors[0];
#pragma GCC unroll 4
    for (int channel = 0; channel < 4; channel++) {
        floats error = choose(shown, wanted.channels[channel] - got.channels[channel], splat(0));
        band->errors[0].channels[channel] = error - clamp(error, -UNSEEN_ERROR, UNSEEN_ERROR);
    }
    return best;
}

/* Vector i of the tile is step i of every row. */
INLINE void load_tile(const void *rows, size_t stride, ubytes tile[TILE_STEPS])
{
    for (int step = 0; step < TILE_STEPS; step += LANES) {
        for (int lane = 0; lane < LANES; lane++)
            tile[step + lane] = load_bytes((const uint32_t *)rows + lane * stride + step);
        transpose_lanes(tile + step);
    }
}

static void dither_tile(struct dithered_band *band, long first)
{
    ubytes tile[TILE_STEPS], gains[TILE_STEPS];
    load_tile(band->points + first, band->stride, tile);
    load_tile(band->gains + first, band->stride, gains);
    struct shortlist list;
    make_shortlist(band, box_around(tile), &list);
    for (int step = 0; step < TILE_STEPS; step++)
        tile[step] = (ubytes)dither_step(band, &list, first + step, (uints)tile[step], (floats)gains[step]);
    for (int step = 0; step < TILE_STEPS; step += LANES) {
        transpose_lanes(tile + step);
        for (int lane = 0; lane < LANES; lane++)
            store_bytes(band->points + lane * band->stride + first + step, tile[step + lane]);
    }
}

/* Clear points get the index 0, so the margins of the band are still clear for the next one. */
static int dither_band(const struct dithering *dithering, int top)
{
    int width = rect_width(dithering->source->area),
        rows = MIN(LANES, rect_height(dithering->source->area) - top);
    struct dithered_band band = {dithering, band_stride(width), .points = dithering->scratch};
    band.gains = (float *)(band.points + MAX_BAND_ROWS * band.stride);
    band.rows = band.points + 2L * MAX_BAND_ROWS * band.stride;
    band.carried = (float *)(band.rows + 2 * band.stride);
    list_entries(dithering->codebook, band.entries);
    for (int channel = 0; channel < 4; channel++)
        for (int i = 0; i < dithering->codebook->count; i++)
            band.channels[channel][i] = (uint8_t)(int)dithering->codebook->channels[channel][i];

    for (int lane = 0; lane < rows; lane++)
        load_lane_row(&band, lane, top + lane);
    memset(band.points + rows * band.stride, 0, (LANES - rows) * band.stride * sizeof *band.points);
    for (long first = 0; first < width + LAG * LANES; first += TILE_STEPS)
        dither_tile(&band, first);
    for (int lane = 0; lane < rows && top >= dithering->first_row; lane++) {
        const uint32_t *restrict from = band.points + lane * (band.stride + LAG);
        uint8_t *restrict to = dithering->indices + (size_t)(top + lane) * width;
        for (int x = 0; x < width; x++)
            to[x] = (uint8_t)from[x];
    }
    return rows;
}

const struct palette_kernels ISA_NAMED(palette_kernels) = {load_row, find_nearest, dither_band};
