#include "core/codec/png/unfilter.h"

#include "core/codec/png/format.h"
#include "core/codec/png/paeth.h"
#include "core/runtime/numbers.h"

INLINE void spread_narrow(const uint8_t *from, int step, uint8_t *to, int width)
{
    for (long x = 0; x < width; x += LANES) {
        uints lanes = load_spread(from + x * step, step), grey = lanes & 0xff;
        lanes = step == 3 ? lanes & 0xffffff : grey | grey << 8 | (step == 2 ? lanes : grey) << 16;
        store_bytes(to + x * 4, (ubytes)lanes);
    }
}

static void spread(const uint8_t *from, int step, uint8_t *to, int width)
{
    if (step == 1)
        spread_narrow(from, 1, to, width);
    else if (step == 2)
        spread_narrow(from, 2, to, width);
    else if (step == 3)
        spread_narrow(from, 3, to, width);
    else
        for (long x = 0; x < width; x++)
            memcpy(to + x * 4, from + x * step, 4);
}

INLINE ubytes running_sum(ubytes lanes)
{
    const ubytes zero = {0};
    lanes += SHIFT_LANES(lanes, zero, 1);
    lanes += SHIFT_LANES(lanes, zero, 2);
#if LANES > 4
    lanes += SHIFT_LANES(lanes, zero, 4);
#endif
#if LANES > 8
    lanes += SHIFT_LANES(lanes, zero, 8);
#endif
    return lanes;
}

/* For the filters that can take a whole vector of one row at once: None, Sub and Up. */
static void unfilter_row(const struct filtered_rows *rows, int y, const uint8_t *above)
{
    const uint8_t *from = rows->from + y * rows->from_stride;
    uint8_t *to = rows->to + y * rows->to_stride;
    ubytes set_bits = repeat_lane(rows->set_bits), left = {0};
    long nbytes = rows->width * 4L;
    if (rows->filters[y] == ROW_SUB) {
        for (long x = 0; x < nbytes; x += VECTOR_NBYTES) {
            ubytes sums = running_sum(load_bytes(from + x));
            store_bytes(to + x, (left + sums) | set_bits);
            left += repeat_lane(((uints)sums)[LANES - 1]);
        }
    } else {
        ubytes uses_above = repeat_lane(rows->filters[y] == ROW_UP ? UINT32_MAX : 0);
        for (long x = 0; x < nbytes; x += VECTOR_NBYTES)
            store_bytes(to + x, (load_bytes(from + x) + (load_bytes(above + x) & uses_above)) | set_bits);
    }
}

/*
 * With Average and Paeth a pixel needs its left neighbour, so a row alone goes a pixel at a time. Instead
 * each lane takes a row, one pixel behind the row above it, and this slanted front moves through all of them
 * at once.
 */
struct front {
    ubytes left, corner;
    /* Paeth with some neighbours zeroed is None, Sub or Up. */
    ubytes uses_left, uses_above, uses_corner, uses_mean;
};

INLINE struct front front_for(const uint8_t *filters, int count)
{
    uints filter = {0};
    for (int y = 0; y < count; y++)
        filter[y] = filters[y];
    return (struct front){.uses_left = (ubytes)((filter == ROW_SUB) | (filter == ROW_PAETH)),
                          .uses_above = (ubytes)((filter == ROW_UP) | (filter == ROW_PAETH)),
                          .uses_corner = (ubytes)(filter == ROW_PAETH),
                          .uses_mean = (ubytes)(filter == ROW_AVERAGE)};
}

/* `top` is the pixel above that of the first lane. */
INLINE ubytes advance(struct front *front, ubytes residues, uint32_t top)
{
    ubytes above = SHIFT_LANES(front->left, repeat_lane(top), 1);
    residues += mean_rounded_down(front->left, above) & front->uses_mean;
    front->left = residues + paeth(front->left & front->uses_left, above & front->uses_above,
                                   front->corner & front->uses_corner);
    front->corner = above;
    return front->left;
}

/* Whether each row merely goes on in its colour, as most of flat art and of transparent layers does. */
INLINE bool stands_still(const struct front *front, const ubytes residues[LANES], ubytes tops)
{
    ubytes changes = tops ^ repeat_lane(((uints)tops)[0]);
#pragma GCC unroll 16
    for (int y = 0; y < LANES; y++)
        changes |= residues[y];
    if (any_bit(changes))
        return false;
    struct front next = *front;
    advance(&next, (ubytes){0}, ((uints)tops)[0]);
    return !any_bit((next.left ^ front->left) | (next.corner ^ front->corner));
}

/* Moves the front on by LANES pixels. At an edge, some lie outside the rows, or rows are missing. */
INLINE void unfilter_tile(const struct filtered_rows *rows, struct front *front, int x, bool at_edge)
{
    ubytes tile[LANES],
        tops = at_edge ? load_lanes_within(rows->above, x, rows->width) : load_bytes(rows->above + x * 4L);
    const uint8_t *from = rows->from;
#pragma GCC unroll 16
    for (int y = 0; y < LANES; y++) {
        tile[y] = !at_edge          ? load_bytes(from + (x - y) * 4L)
                  : y < rows->count ? load_lanes_within(from, x - y, rows->width)
                                    : (ubytes){0};
        from += rows->from_stride;
    }

    if (!at_edge && stands_still(front, tile, tops)) {
        uints colours = (uints)front->left | rows->set_bits;
        uint8_t *to = rows->to + x * 4L;
        for (int y = 0; y < LANES; y++, to += rows->to_stride - 4)
            store_bytes(to, repeat_lane(colours[y]));
        return;
    }

    transpose_lanes(tile);
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
        tile[i] =
            advance(front, tile[i], at_edge ? ((uints)tops)[i] : load_lane(rows->above + (x + i) * 4L)) |
            repeat_lane(rows->set_bits);
    transpose_lanes(tile);

    uint8_t *to = rows->to;
#pragma GCC unroll 16
    for (int y = 0; y < LANES; y++) {
        if (!at_edge)
            store_bytes(to + (x - y) * 4L, tile[y]);
        else if (y < rows->count)
            store_lanes_within(to, x - y, rows->width, tile[y]);
        to += rows->to_stride;
    }
}

static void unfilter_together(struct filtered_rows rows, const uint8_t *filters)
{
    struct front front = front_for(filters, rows.count);
    for (int x = 0; x - rows.count + 1 < rows.width; x += LANES) {
        if (x == 0 || x >= rows.width || rows.count < LANES)
            unfilter_tile(&rows, &front, x, true);
        else
            unfilter_tile(&rows, &front, x, false);
    }
}

static void unfilter(const struct filtered_rows *rows)
{
    for (int top = 0; top < rows->count; top += LANES) {
        struct filtered_rows part = *rows;
        part.count = MIN(rows->count - top, LANES);
        part.from += top * rows->from_stride;
        part.to += top * rows->to_stride;
        part.above = top > 0 ? part.to - rows->to_stride : rows->above;

        bool needs_front = false;
        for (int y = top; y < top + part.count; y++)
            needs_front |= rows->filters[y] >= ROW_AVERAGE;
        if (needs_front)
            unfilter_together(part, rows->filters + top);
        else
            for (int y = top; y < top + part.count; y++)
                unfilter_row(rows, y, y > 0 ? rows->to + (y - 1) * rows->to_stride : rows->above);
    }
}

const struct unfilter_kernels ISA_NAMED(unfilter_kernels) = {spread, unfilter};
