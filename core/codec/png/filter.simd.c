#include "core/codec/png/filter.h"

#include "core/codec/png/paeth.h"

/* The pixels to the left of the vector at `x`; before the first there is 0. */
INLINE ubytes load_left(const uint8_t *row, long x, bool wide)
{
    if (x > 0)
        return load_bytes(row + x - (wide ? 8 : 4));
    return wide ? SHIFT_LANES(load_bytes(row), (ubytes){0}, 2) : SHIFT_LANES(load_bytes(row), (ubytes){0}, 1);
}

INLINE ubytes predict(enum row_filter filter, const uint8_t *row, const uint8_t *above, long x, bool wide)
{
    switch (filter) {
    case ROW_SUB:
        return load_left(row, x, wide);
    case ROW_UP:
        return load_bytes(above + x);
    case ROW_AVERAGE:
        return mean_rounded_down(load_left(row, x, wide), load_bytes(above + x));
    case ROW_PAETH:
        return paeth(load_left(row, x, wide), load_bytes(above + x), load_left(above, x, wide));
    default:
        return (ubytes){0};
    }
}

/* Filters treat each byte of a pixel apart, so bytes can be dropped and swapped afterwards. */
INLINE void store_pixels(uint8_t *to, ubytes pixels, int pixel_nbytes)
{
    if (pixel_nbytes > 4)
        pixels = (ubytes)((ushorts)pixels << 8 | (ushorts)pixels >> 8);
    if (pixel_nbytes == 3)
        store_triples(to, pixels);
    else if (pixel_nbytes == 6)
        for (long i = 0; i < VECTOR_NBYTES / 8; i++)
            memcpy(to + 6 * i, (const uint8_t *)&pixels + 8 * i, 8);
    else
        store_bytes(to, pixels);
}

INLINE void filter_pixels(enum row_filter filter, const uint8_t *row, const uint8_t *above, int width,
                          int pixel_nbytes, uint8_t *to)
{
    bool wide = pixel_nbytes > 4;
    long nbytes = width * (wide ? 8L : 4L);
    store_pixels(to, load_bytes(row) - predict(filter, row, above, 0, wide), pixel_nbytes);
    for (long x = VECTOR_NBYTES; x < nbytes; x += VECTOR_NBYTES) {
        to += pixel_nbytes % 3 == 0 ? VECTOR_NBYTES / 4 * 3 : VECTOR_NBYTES;
        store_pixels(to, load_bytes(row + x) - predict(filter, row, above, x, wide), pixel_nbytes);
    }
}

INLINE void filter_row(enum row_filter filter, const uint8_t *row, const uint8_t *above, int width,
                       int pixel_nbytes, uint8_t *to)
{
    if (pixel_nbytes == 3)
        filter_pixels(filter, row, above, width, 3, to);
    else if (pixel_nbytes == 4)
        filter_pixels(filter, row, above, width, 4, to);
    else
        filter_pixels(filter, row, above, width, pixel_nbytes, to);
}

static void filter_rows(const struct picture *picture, int top, enum row_filter filter,
                        const struct scanlines *to)
{
    for (size_t offset = 0; offset < to->nbytes; offset += to->row_nbytes, top++) {
        const uint8_t *row = picture_row(picture, top), *above = picture_row(picture, MAX(top - 1, 0));
        uint8_t *line = to->bytes + offset;
        line[0] = top == 0 && filter != ROW_NONE ? ROW_SUB : filter;
        /* The commonest get loops of their own. */
        if (line[0] == ROW_PAETH)
            filter_row(ROW_PAETH, row, above, picture->width, to->pixel_nbytes, line + 1);
        else if (line[0] == ROW_NONE)
            filter_row(ROW_NONE, row, above, picture->width, to->pixel_nbytes, line + 1);
        else
            filter_row(line[0], row, above, picture->width, to->pixel_nbytes, line + 1);
    }
    /* Searches read on into this, and the file must not depend on what was there. */
    memset(to->bytes + to->nbytes, 0, SCANLINES_SLACK_NBYTES);
}

static uint64_t roughness(const uint8_t *bytes, size_t nbytes)
{
    enum { MOST_STEPS = UINT16_MAX / 256 };
    uint64_t total = 0;
    size_t i = 0;
    while (i + VECTOR_NBYTES <= nbytes) {
        ushorts sums = {0};
        for (int step = 0; step < MOST_STEPS && i + VECTOR_NBYTES <= nbytes; step++, i += VECTOR_NBYTES) {
            ushorts pairs = (ushorts)min_bytes(load_bytes(bytes + i), -load_bytes(bytes + i));
            sums += (pairs & 0xff) + (pairs >> 8);
        }
        for (int lane = 0; lane < VECTOR_NBYTES / 2; lane++)
            total += sums[lane];
    }
    for (; i < nbytes; i++)
        total += MIN(bytes[i], 256 - bytes[i]);
    return total;
}

const struct filter_kernels ISA_NAMED(row_filter_kernels) = {filter_rows, roughness};
