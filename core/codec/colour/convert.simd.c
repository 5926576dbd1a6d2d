#include "core/codec/colour/tables.h"
#include "core/simd/shuffles.h"
#include "core/simd/srgb.h"

/* Samples as the picture has them. */
struct samples {
    ints channels[4];
};

INLINE struct samples load_samples(const uint8_t *from, bool wide)
{
    if (!wide) {
        ints pixels = (ints)load_bytes(from);
        return (struct samples){{pixels & 255, pixels >> 8 & 255, pixels >> 16 & 255, pixels >> 24 & 255}};
    }
    ints low = (ints)load_bytes(from), high = (ints)load_bytes(from + VECTOR_NBYTES);
    ints red_green = SHUFFLE(low, high, EVENS), blue_alpha = SHUFFLE(low, high, ODDS);
    return (struct samples){
        {red_green & 65535, red_green >> 16 & 65535, blue_alpha & 65535, blue_alpha >> 16 & 65535}};
}

INLINE void store_pixels(uint8_t *to, const floats colour[3], ints alpha, bool wide)
{
    float full = wide ? 65535 : 255;
    uints red = (uints)to_nearest(colour[0] * full), green = (uints)to_nearest(colour[1] * full),
          blue = (uints)to_nearest(colour[2] * full);
    if (!wide) {
        store_bytes(to, (ubytes)(red | green << 8 | blue << 16 | (uints)alpha << 24));
        return;
    }
    uints red_green = red | green << 16, blue_alpha = blue | (uints)alpha << 16;
    store_bytes(to, (ubytes)SHUFFLE(red_green, blue_alpha, ZIP_LOW));
    store_bytes(to + VECTOR_NBYTES, (ubytes)SHUFFLE(red_green, blue_alpha, ZIP_HIGH));
}

INLINE floats along_curve(const float *curve, ints sample, bool wide)
{
    if (!wide)
        return (floats)gather(curve, sample);
    floats position = to_floats(sample) * (CURVE_STEPS_16 / 65535.0f);
    ints step = __builtin_convertvector(position, ints);
    ints low, high;
    gather_pairs((const uint8_t *)curve, step, &low, &high);
    return mix((floats)low, (floats)high, position - to_floats(step));
}

/* BT.2100 raises luminance, not each channel, to HLG's system gamma of 1.2, so that hues stay as they are. */
INLINE floats system_gamma_gain(const floats colour[3])
{
    floats luminance = max(colour[0] * 0.2126f + colour[1] * 0.7152f + colour[2] * 0.0722f, splat(0));
    /* The power 1/5 is 3/16 + 3/256 + 3/4096, to within 0.00005. */
    floats root = luminance, product = splat(1);
    for (int term = 0; term < 3; term++) {
        root = square_root(square_root(square_root(square_root(root))));
        product *= root;
    }
    return product * product * product;
}

INLINE void by_matrix(const struct colour_tables *tables, const uint8_t *from, uint8_t *to, bool wide)
{
    struct samples samples = load_samples(from, wide);
    floats red = along_curve(tables->curves[0], samples.channels[0], wide);
    floats green = along_curve(tables->curves[1], samples.channels[1], wide);
    floats blue = along_curve(tables->curves[2], samples.channels[2], wide);
    floats colour[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        const float *row = tables->matrix[i];
        colour[i] = red * row[0] + green * row[1] + blue * row[2];
    }
    floats gain = tables->scene_referred ? system_gamma_gain(colour) : splat(1);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        colour[i] = linear_to_srgb(clamp(colour[i] * gain, 0, 1));
    store_pixels(to, colour, samples.channels[3], wide);
}

/* Where a sample lies between two of a grid's points. */
struct between {
    ints offset; /* Of the lower, in nodes. */
    floats fraction;
};

INLINE struct between locate(ints sample, int points, int stride, bool wide)
{
    floats position = to_floats(sample) * ((float)(points - 1) / (wide ? 65535.0f : 255.0f));
    ints lower = __builtin_convertvector(min(position, splat((float)points - 2)), ints);
    return (struct between){lower * stride, position - to_floats(lower)};
}

/* The four nodes round a point in a cube, walking from its near corner along the largest fraction first. */
struct tetrahedron {
    ints offsets[4];
    floats weights[4];
};

INLINE ints stride_where(floats fraction, floats x, floats y, int points)
{
    ints is_x = fraction == x, is_y = (fraction == y) & ~is_x;
    return (is_x & 1) | (is_y & points) | (~is_x & ~is_y & points * points);
}

INLINE struct tetrahedron surround(const struct samples *samples, int points, bool wide)
{
    struct between x = locate(samples->channels[0], points, 1, wide);
    struct between y = locate(samples->channels[1], points, points, wide);
    struct between z = locate(samples->channels[2], points, points * points, wide);
    floats most = max(max(x.fraction, y.fraction), z.fraction),
           least = min(min(x.fraction, y.fraction), z.fraction);
    floats middle = x.fraction + y.fraction + z.fraction - most - least;
    ints near = x.offset + y.offset + z.offset, far = near + (1 + points + points * points);
    /* Where fractions tie, the doubtful node has no weight. */
    return (struct tetrahedron){{near, near + stride_where(most, x.fraction, y.fraction, points),
                                 far - stride_where(least, x.fraction, y.fraction, points), far},
                                {1 - most, most - middle, middle - least, least}};
}

INLINE void add_nodes(floats colour[3], const uint32_t *nodes, const struct tetrahedron *around, ints offset,
                      floats share)
{
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        ints node = gather(nodes, around->offsets[i] + offset);
        floats weight = around->weights[i] * share;
        colour[0] += to_floats(node & NODE_RED_GREEN_MAX) * weight;
        colour[1] += to_floats(node >> 11 & NODE_RED_GREEN_MAX) * weight;
        colour[2] += to_floats(node >> 22 & NODE_BLUE_MAX) * weight;
    }
}

INLINE void store_node_sums(uint8_t *to, const floats sums[3], ints alpha, bool wide)
{
    floats colour[3] = {sums[0] * (1.0f / NODE_RED_GREEN_MAX), sums[1] * (1.0f / NODE_RED_GREEN_MAX),
                        sums[2] * (1.0f / NODE_BLUE_MAX)};
    store_pixels(to, colour, alpha, wide);
}

INLINE void rgb_by_grid(const struct colour_tables *tables, const uint8_t *from, uint8_t *to, bool wide)
{
    struct samples samples = load_samples(from, wide);
    struct tetrahedron around = surround(&samples, RGB_GRID_POINTS, wide);
    floats sums[3] = {0};
    add_nodes(sums, tables->nodes, &around, (ints){0}, splat(1));
    store_node_sums(to, sums, samples.channels[3], wide);
}

INLINE void cmyk_by_grid(const struct colour_tables *tables, const uint8_t *from, uint8_t *to, bool wide)
{
    enum { CUBE = CMYK_GRID_POINTS * CMYK_GRID_POINTS * CMYK_GRID_POINTS };
    struct samples samples = load_samples(from, wide);
    struct tetrahedron around = surround(&samples, CMYK_GRID_POINTS, wide);
    struct between black = locate(samples.channels[3], CMYK_GRID_POINTS, CUBE, wide);
    floats sums[3] = {0};
    add_nodes(sums, tables->nodes, &around, black.offset, 1 - black.fraction);
    add_nodes(sums, tables->nodes + CUBE, &around, black.offset, black.fraction);
    store_node_sums(to, sums, (ints){0} + (wide ? 65535 : 255), wide);
}

/* A row's slack holds whole vectors of either depth. */
#define DEFINE_ROW(name, step) \
    static void name(const struct colour_tables *tables, const uint8_t *from, uint8_t *to, int width) \
    { \
        if (tables->format == PIXELS_RGBA16) { \
            for (size_t x = 0; x < (size_t)width; x += LANES) \
                step(tables, from + 8 * x, to + 8 * x, true); \
        } else { \
            for (size_t x = 0; x < (size_t)width; x += LANES) \
                step(tables, from + 4 * x, to + 4 * x, false); \
        } \
    }

DEFINE_ROW(row_by_matrix, by_matrix)
DEFINE_ROW(rgb_row_by_grid, rgb_by_grid)
DEFINE_ROW(cmyk_row_by_grid, cmyk_by_grid)

const struct colour_kernels ISA_NAMED(colour_kernels) = {{
    [CONVERT_BY_MATRIX] = row_by_matrix,
    [CONVERT_RGB_BY_GRID] = rgb_row_by_grid,
    [CONVERT_CMYK_BY_GRID] = cmyk_row_by_grid,
}};
